"""`shkobba train`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shkobba_app.options import AsJson, Players, RuleSettings, Target, rules_from

if TYPE_CHECKING:
    from shkobba_train.config.schema import Config

ConfigSource = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG",
        help="A YAML file, a run folder, or a shipped config: quickstart, quickstart-2v2, "
        "finetune, endgame, observations, mcts, imitation, hard, hard-2v2.",
    ),
]
Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Changes to the config, such as steps=1e7."),
]
RunFolder = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The run's folder. [default: a new one in runs/]"),
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the run's last checkpoint.")]
AcceptChanges = Annotated[
    bool,
    typer.Option(
        "--accept-changes", help="Resume although an opponent, code or data has since changed."
    ),
]
Trust = Annotated[
    bool, typer.Option("--trust", help="Run the code that a run folder's config names.")
]


def train(
    config: ConfigSource,
    overrides: Overrides = None,
    out: RunFolder = None,
    players: Players = None,
    target: Target = None,
    rule: RuleSettings = None,
    resume: Resume = False,
    accept_changes: AcceptChanges = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    from shkobba_app.terminal.training import follow_if_launched, print_standing, train_in_view
    from shkobba_env.inputs import path_of
    from shkobba_train.config.reading import as_begun, find_config, load_config
    from shkobba_train.storage.run_folder import latest_folder

    rules = rules_from(players, target, rule).to_dict()
    given = {each.partition("=")[0].strip().lower().replace("-", "_") for each in rule or []}
    given |= {key for key, value in (("players", players), ("target", target)) if value}
    changes = [*(f"rules.{key}={json.dumps(rules[key])}" for key in given), *(overrides or [])]

    def read(source: str | Path = config) -> "Config":
        settings = load_config(source, changes)
        check_trust(source, settings, changes, trust)
        return settings

    follow_if_launched(read, trust=trust)
    meant = _run_meant(config, out) if resume else config
    source = find_config(meant)
    is_folder = source.parent == path_of(config)
    if is_folder and resume:
        out = out or source.parent
    name = source.parent.resolve().name if is_folder else source.stem
    if resume and (begun := out or latest_folder(name)):
        changes = as_begun(source, changes, [path_of(begun)])
    settings = read(meant)
    run = train_in_view(settings, out, name, resume=resume, accept_changes=accept_changes)
    if as_json:
        print(json.dumps(run.to_dict(), indent=2))
    else:
        print_standing(settings, run)


def check_trust(source: str | Path, config: "Config", overrides: list[str], trust: bool) -> None:
    """A run folder may come from anyone, so the code in its config needs `--trust`."""
    from shkobba_agents.external.trust import require_trust
    from shkobba_env.inputs import path_of
    from shkobba_train.config.reading import find_config
    from shkobba_train.storage.sources import code_named

    if (file := find_config(source)).parent == path_of(source):
        stored = code_named(config, but=[each.partition("=")[0].strip() for each in overrides])
        require_trust(stored, [], str(file), trust=trust)


def _run_meant(config: str, out: Path | None) -> str | Path:
    """On resuming, a run folder here comes before a shipped config of the same name."""
    from shkobba_app.terminal.console import pasteable
    from shkobba_env.errors import ShkobbaError
    from shkobba_train.config.reading import shipped_configs
    from shkobba_train.storage.run_folder import is_run, latest_folder

    if config not in shipped_configs() or out or not is_run(Path(config)):
        return config
    if other := latest_folder(config):
        raise ShkobbaError(
            f'"{config}" may mean two runs. Write ./{config} or {pasteable(other)} in its place.'
        )
    return Path(config)
