"""`shkobba compare`: which setting is better over its seeds, or whether one run still improves."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from shkobba_app.options import AsJson, count_option


def compare(
    runs: Annotated[
        list[Path], typer.Argument(metavar="DIR_OR_RUN...", help="Runs, or folders that hold runs.")
    ],
    report: Annotated[
        Path | None,
        Option(metavar="DIR", help="Write a page, with figures, a LaTeX table, CSV and JSON."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier report.")] = False,
    against: Annotated[
        str | None,
        Option(metavar="AGENT", help="Whom the margins are against. [default: the runs' last]"),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="The group that differences are taken from. Repeatable."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="A setting that makes no group, such as workers. Repeatable."),
    ] = None,
    rounds: Annotated[
        int, count_option(least=4, help="For one run: the rounds between two of its snapshots.")
    ] = 2000,
    workers: Annotated[
        int | None,
        count_option(least=1, help="For one run: processes to play in. [default: one a core]"),
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="For one run: run the code that its weights name.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare settings across their seeds, or rate one run's snapshots."""
    from shkobba_app.terminal.comparison_tables import tables
    from shkobba_app.terminal.console import console, pasteable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.inputs import path_of
    from shkobba_train.experiments.comparison import compare_runs
    from shkobba_train.experiments.ratings import rate_snapshots
    from shkobba_train.experiments.report import prepare_comparison, write_comparison

    comparison, only_run = compare_runs(
        list(map(path_of, runs)), against=against, baseline=baseline or [], ignored=ignore or []
    )
    if report := report and path_of(report):
        prepare_comparison(report, overwrite=overwrite)
    if only_run:

        def show(done: int, pairings: int) -> None:
            progress.update(f"{done} of {pairings} pairs of snapshots", done, pairings)

        with redirect_stdout(sys.stderr), Progress("Rating the snapshots") as progress:
            ladder = rate_snapshots(
                only_run, rounds, comparison.notes, show, trust=trust, workers=workers
            )
        comparison = replace(comparison, snapshots=ladder)
    try:
        page = write_comparison(comparison, report) if report else None
    finally:
        if as_json:
            print(json.dumps(comparison.to_dict(), indent=2))
        else:
            console().print(*tables(comparison), sep="\n")
    if page:
        print(f"Report: {pasteable(page)}", file=sys.stderr)
