"""`shkobba train`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import AsJson

ConfigSource = Annotated[
    str,
    typer.Argument(
        metavar="CONFIG",
        help="A YAML file, a run folder, or a shipped config: quickstart, quickstart-2v2, "
        "mcts, hard, hard-2v2, hard-lookahead, hard-2v2-lookahead, observations, imitation.",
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


def train(
    config: ConfigSource,
    overrides: Overrides = None,
    out: RunFolder = None,
    resume: Resume = False,
    accept_changes: AcceptChanges = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    from shkobba_app.terminal.training import follow_if_launched, print_standing, train_in_view
    from shkobba_env.inputs import path_of
    from shkobba_train.config.reading import find_config, load_config

    follow_if_launched()
    source = find_config(_run_meant(config, out) if resume else config)
    is_folder = source.parent == path_of(config)
    if is_folder and resume:
        out = out or source.parent
    name = source.parent.resolve().name if is_folder else source.stem
    settings = load_config(source, overrides or [])
    with redirect_stdout(sys.stderr if as_json else sys.stdout):  # A user's code may print.
        run = train_in_view(settings, out, name, resume=resume, accept_changes=accept_changes)
    if as_json:
        print(json.dumps(run.to_dict(), indent=2))
    else:
        print_standing(settings, run)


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
