"""`shkobba compare`: which setting is better over its seeds, or whether one run still improves."""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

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
        Option(metavar="AGENT", help="Take margins against this agent, playing it if needed."),
    ] = None,
    exploit: Annotated[
        Literal["exact", "search"] | None,
        Option(help="Add each group's exploitability, as shkobba exploit finds it."),
    ] = None,
    baseline: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="The group that differences are taken from. Repeatable."),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        Option(metavar="KEY", help="Pool runs that differ only in this setting. Repeatable."),
    ] = None,
    label: Annotated[
        list[str] | None,
        Option(metavar="NAME=KEY=VALUE", help="Name the group that has this setting. Repeatable."),
    ] = None,
    rounds: Annotated[
        int | None, count_option(least=4, help="The rounds of each duel that it plays itself.")
    ] = None,
    workers: Annotated[
        int | None, count_option(least=1, help="Processes to play in. [default: one a core]")
    ] = None,
    trust: Annotated[
        bool, Option("--trust", help="Run the code that the runs' weights name, to play them.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare settings across their seeds, or rate one run's snapshots."""
    from shkobba_app.terminal.comparison_tables import tables
    from shkobba_app.terminal.console import console, pasteable
    from shkobba_app.terminal.progress import Progress
    from shkobba_env.errors import ShkobbaError
    from shkobba_env.inputs import path_of
    from shkobba_env.system.output import prints_to_stderr
    from shkobba_train.experiments.comparison import compare_groups
    from shkobba_train.experiments.games import Games
    from shkobba_train.experiments.grouping import arranged, grouped_runs
    from shkobba_train.experiments.report import prepare_comparison, write_comparison

    def show(what: str, done: int, total: int) -> None:
        progress.update(f"{done} of {total} {what}", done, total)

    notes: list[str] = []
    groups = grouped_runs(list(map(path_of, runs)), ignore or [], notes)
    groups = arranged(groups, baseline or [], label or [])
    is_one_run = sum(len(group.runs) for group in groups) == 1
    if against == "past" and not is_one_run:
        raise ShkobbaError('"past" is another agent for each run. Give --against one for all.')
    if report := report and path_of(report):
        prepare_comparison(report, overwrite=overwrite)
    plays = against or exploit or is_one_run
    with prints_to_stderr(), Progress("Playing", quiet=not plays) as progress:
        games = Games(rounds, workers, trust, show)
        comparison = compare_groups(groups, against, exploit, games, notes)
    try:
        page = write_comparison(comparison, report) if report else None
    finally:
        if as_json:
            print(json.dumps(comparison.to_dict(), indent=2))
        else:
            console().print(*tables(comparison), sep="\n")
    if page:
        print(f"Report: {pasteable(page)}", file=sys.stderr)
