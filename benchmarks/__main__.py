"""make bench ARGS="[ROW ...] [--seconds S] [--json]": speed and memory, beside other libraries.

In place of the rows, ARGS may begin with one of these, which have their own --help:
  levels   the levels' dial, prizes, play at a lopsided score, and time a move
  review   a review's blunders and speed, and the strengths that it gives
  export   an export's size, speed and strength
  profile  where the time of a training update goes
"""

import argparse
import json
import runpy
import sys

from benchmarks.results import Result, chosen_rows, machine, results_of
from benchmarks.rows import NAMES
from shkobba_app.terminal.failures import explained
from shkobba_env.errors import ShkobbaError
from shkobba_eval.display.terminal import console, table

FORMAT_VERSION = 2
SCRIPTS = {"levels": "levels", "review": "review", "export": "export", "profile": "profiling"}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("make bench", usage=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(NAMES))
    how_long = "how long to time each speed; training is timed for four times that"
    parser.add_argument("--seconds", type=float, default=3.0, metavar="S", help=how_long)
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")
    options = parser.parse_intermixed_args(arguments)
    if not 0 < options.seconds <= 600:
        raise ShkobbaError(f"--seconds must be above 0 and at most 600, not {options.seconds:g}.")
    results = results_of(chosen_rows(options.rows), options.seconds, console(stderr=True).print)
    if options.json:
        rows = [result.to_dict() for result in results]
        print(json.dumps({"version": FORMAT_VERSION, "machine": machine(), "rows": rows}, indent=2))
    else:
        _print_table(results)


def _print_table(results: list[Result]) -> None:
    rows = table("Work", "Figure", "Ratio")
    for result in results:
        row, ratio = result.row, "" if result.ratio is None else f"{result.ratio:.2f}×"
        rows.add_row(f"{row.ours.label}, {row.unit}", _number(result.ours), ratio)
        if row.peer:
            rows.add_row(f"  {row.peer.label}", _number(result.peer), style="dim")
    out = console()
    out.print(rows)
    for result in results:
        if result.note:
            out.print(f"{result.row.name}: {result.note}")
    out.print(", ".join(f"{name} {value}" for name, value in machine().items()))


def _number(figure: float | None) -> str:
    if figure is None:
        return "none"
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.2f}"


if __name__ == "__main__":
    with explained():
        if sys.argv[1:] and sys.argv[1] in SCRIPTS:
            runpy.run_module(f"benchmarks.{SCRIPTS[sys.argv.pop(1)]}", run_name="__main__")
        else:
            main(sys.argv[1:])
