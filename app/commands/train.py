"""`shkobba train`."""

from pathlib import Path
from typing import Annotated

import typer

from shkobba_app.options import AsJson, Players, RuleSettings, Target, given_rules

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
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="In imitation, skip records that are not valid.")
    ] = False,
    trust: Trust = False,
    as_json: AsJson = False,
) -> None:
    """Train an agent by self-play."""
    import shkobba_train
    from shkobba_app.terminal.results import show
    from shkobba_app.terminal.training import train_in_view

    run = train_in_view(
        lambda **hooks: shkobba_train.train(
            config,
            out,
            overrides=overrides or [],
            rules=given_rules(players, target, rule),
            keep_going=keep_going,
            resume=resume,
            accept_changes=accept_changes,
            trust=trust,
            **hooks,
        )
    )
    show(run, as_json=as_json)
