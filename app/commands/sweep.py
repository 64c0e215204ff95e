"""`shkobba sweep`: train a grid of settings, each with several seeds."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from shkobba_app.commands.train import AcceptChanges, ConfigSource, Trust
from shkobba_app.options import count_option
from shkobba_app.terminal.failures import FAILED


def sweep(
    config: ConfigSource,
    out: Annotated[
        Path, Option(metavar="DIR", help="The folder for the runs. Unfinished ones are resumed.")
    ],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[KEY=A,B]...",
            help="Changes to the config. Every combination of the values is trained.",
        ),
    ] = None,
    seeds: Annotated[int, count_option(least=1, help="Runs of each combination.")] = 5,
    jobs: Annotated[
        int | None,
        count_option(least=1, help="Runs at a time. [default: as many as the cores allow]"),
    ] = None,
    print_commands: Annotated[
        bool, Option("--print", help="Train nothing, and print one command a run for a scheduler.")
    ] = False,
    accept_changes: AcceptChanges = False,
    trust: Trust = False,
) -> None:
    """Train every combination of some settings, each with several seeds."""
    import shkobba_train
    from shkobba_app.terminal.results import measure_and_show

    done = measure_and_show(
        lambda: shkobba_train.sweep(
            config,
            overrides or [],
            out=out,
            seeds=seeds,
            jobs=jobs,
            print_commands=print_commands,
            accept_changes=accept_changes,
            trust=trust,
        )
    )
    if done.failures:
        raise typer.Exit(FAILED)
