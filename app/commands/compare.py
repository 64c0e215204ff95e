"""`shkobba compare`: which setting is better over its seeds, or whether one run still improves."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Option

from shkobba_app.options import AsJson, as_flags, count_option


def compare(
    runs: Annotated[
        list[Path],
        typer.Argument(
            metavar="DIR_OR_RUN...",
            help="Runs, folders that hold runs, or other programs' CSV curves.",
        ),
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
    import shkobba_train
    from shkobba_app.terminal.results import measure_and_show
    from shkobba_eval.display.terminal import pasteable
    from shkobba_train.experiments.report import PAGE

    def compared() -> "shkobba_train.Comparison":
        found = shkobba_train.compare(
            runs,
            report=report,
            overwrite=overwrite,
            against=against,
            exploit=exploit,
            baseline=baseline or [],
            ignore=ignore or [],
            label=label or [],
            rounds=rounds,
            workers=workers,
            trust=trust,
        )
        found.notes[:] = map(as_flags, found.notes)
        return found

    measure_and_show(compared, as_json=as_json)
    if report:
        print(f"Report: {pasteable(report / PAGE)}", file=sys.stderr)
