"""`shkobba train`."""

from pathlib import Path
from typing import Annotated

import typer

Overrides = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Changes to the config, such as steps=1e7."),
]
RunFolder = Annotated[
    Path | None,
    typer.Option("--out", metavar="DIR", help="The run's folder. [default: a new one in runs/]"),
]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the run's last checkpoint.")]


def train(
    config: Annotated[
        str,
        typer.Argument(
            metavar="CONFIG",
            help="A YAML file, a run folder, or a shipped config: quickstart, quickstart-2v2, "
            "mcts, hard, hard-2v2.",
        ),
    ],
    overrides: Overrides = None,
    out: RunFolder = None,
    resume: Resume = False,
) -> None:
    """Train an agent by self-play."""
    from shkobba_app.terminal.training import print_standing, train_in_view
    from shkobba_train.config.reading import find_config, load_config

    source = find_config(config)
    is_run = source.parent == Path(config).expanduser()
    if is_run and resume:
        out = out or source.parent
    name = source.parent.resolve().name if is_run else source.stem
    settings = load_config(source, overrides or [])
    if run := train_in_view(settings, out, name, resume=resume):
        print_standing(settings, run)
