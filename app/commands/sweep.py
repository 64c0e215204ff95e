"""`shkobba sweep`: train a grid of settings, each with several seeds."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from shkobba_app.commands.train import AcceptChanges, ConfigSource, Trust, check_trust
from shkobba_app.options import count_option
from shkobba_app.terminal.failures import FAILED, INTERRUPTED, termination_as_interrupt
from shkobba_app.terminal.streams import tell

if TYPE_CHECKING:
    from shkobba_train.experiments.sweep import Sweep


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
    from shkobba_app.terminal.console import pasteable
    from shkobba_env.inputs import path_of
    from shkobba_env.system.output import prints_to_stderr
    from shkobba_train.config.reading import as_begun, find_config, shipped_configs
    from shkobba_train.experiments.grid import plan_runs
    from shkobba_train.experiments.stored_runs import find_runs
    from shkobba_train.experiments.sweep import Sweep
    from shkobba_train.storage.run_folder import unmistakable

    source, out = find_config(config), path_of(out)
    with prints_to_stderr():
        begun = find_runs(out, depth=2) if out.is_dir() else ()
        planned = plan_runs(source, as_begun(source, overrides or [], begun), seeds, out)
        for run in planned[: len(planned) // seeds]:
            check_trust(config, run.config, list(run.overrides), trust)
        runs = Sweep(planned, out, accept_changes=accept_changes)
        if print_commands:
            runs.check_for_elsewhere()
    if print_commands:
        name = config if source == shipped_configs().get(config) else unmistakable(source)
        flags = ["--resume", *["--accept-changes"] * accept_changes]
        for run in runs.runs:
            folder = unmistakable(run.folder)
            print(pasteable("shkobba", "train", name, *run.overrides, "--out", folder, *flags))
        return

    _train(runs, jobs)
    print(f"{len(runs.finished):,} of {len(runs.runs):,} runs are finished.")
    if runs.failures:
        print("The same command tries the others again.")
    if runs.finished:
        print(f"To compare them: {pasteable('shkobba', 'compare', out)}")
    if runs.failures:
        raise typer.Exit(FAILED)


def _train(runs: "Sweep", jobs: int | None) -> None:
    from shkobba_app.terminal.progress import Progress

    told = set[int]()

    def show() -> None:
        for number in sorted(runs.failures.keys() - told):
            told.add(number)
            tell(f"{runs.runs[number].folder} failed: {runs.failures[number]}")
        if runs.is_checked:
            failed = f", {len(runs.failures):,} failed" * bool(runs.failures)
            text = f"{len(runs.finished):,} of {len(runs.runs):,} runs finished{failed}"
            progress.update(text, runs.share_done, 1)

    try:
        with termination_as_interrupt(), Progress(f"Checking {len(runs.runs):,} runs") as progress:
            runs.train(jobs, show)
    except KeyboardInterrupt:
        tell(
            f"Stopped with {len(runs.finished):,} of {len(runs.runs):,} runs finished. "
            "The same command goes on from here."
        )
        raise typer.Exit(INTERRUPTED) from None
