"""`shkobba bench`."""

import json
from typing import TYPE_CHECKING, Annotated

import typer

from shkobba_app.bench.rows import NAMES
from shkobba_app.options import AsJson

if TYPE_CHECKING:
    from shkobba_app.bench.results import Result

FORMAT_VERSION = 1


def bench(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ROW]...", help=f"Only these rows: {', '.join(NAMES)}."),
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(metavar="S", help="How long to time each speed; training, 4 times that."),
    ] = 3.0,
    as_json: AsJson = False,
) -> None:
    """Measure speed and memory beside other libraries. It takes a few minutes."""
    from shkobba_app.bench.results import chosen_rows, machine, results_of
    from shkobba_app.terminal.console import console
    from shkobba_env.errors import ShkobbaError

    if not 0 < seconds <= 600:
        raise ShkobbaError(f"--seconds must be above 0 and at most 600, not {seconds:g}.")
    results = results_of(chosen_rows(names or []), seconds, console(stderr=True).print)
    if as_json:
        rows = [result.to_dict() for result in results]
        print(json.dumps({"version": FORMAT_VERSION, "machine": machine(), "rows": rows}, indent=2))
    else:
        _print_table(results, machine())


def _print_table(results: list["Result"], machine: dict[str, str]) -> None:
    from shkobba_app.terminal.console import console, table

    rows = table("Work", "Figure", "Ratio", "Target", "Met")
    for result in results:
        row = result.row
        target = f"{'≥' if row.at_least else '≤'} {row.target:g}{'×' if row.peer else ''}"
        ratio = "" if result.ratio is None else f"{result.ratio:.2f}×"
        met = {True: "yes", False: "NO", None: ""}[result.met]
        rows.add_row(f"{row.ours.label}, {row.unit}", _number(result.ours), ratio, target, met)
        if row.peer:
            rows.add_row(f"  {row.peer.label}", _number(result.peer), style="dim")
    out = console()
    out.print(rows)
    for result in results:
        if result.note:
            out.print(f"{result.row.name}: {result.note}")
    out.print(", ".join(f"{name} {value}" for name, value in machine.items()))


def _number(figure: float | None) -> str:
    if figure is None:
        return "none"
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.2f}"
