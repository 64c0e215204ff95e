"""A tournament's results in the terminal."""

from collections.abc import Callable, Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_app.terminal.console import printable, table
from shkobba_eval.reports.wording import (
    CATEGORY_NAMES,
    conclusion,
    conditions,
    duration,
    interval,
    number,
    plus_minus,
)
from shkobba_eval.tournament.summary import Standing, Summary

_AGENTS_ABREAST = 6  # As many as fit in 80 columns.

_BREAKDOWN: dict[str, Callable[[Standing], str]] = {
    "shkobbas given away": lambda each: number(each.points_against["shkobbas"], ".3f"),
    "margin, starting": lambda each: number(each.margin_starting, "+.3f"),
    "margin, following": lambda each: number(each.margin_following, "+.3f"),
    "cuts kept": lambda each: number(each.cut_keep_rate, ".0%"),
    "last deal, mistakes": lambda each: number(each.last_deal_mistake_rate, ".1%"),
    "last deal, points lost": lambda each: number(each.last_deal_points_lost, ".3f"),
    "a move, median": lambda each: duration(each.seconds_median),
    "a move, 99th percentile": lambda each: duration(each.seconds_p99),
}


def results(summary: Summary) -> Iterator[RenderableType]:
    if summary.partial:
        yield Text("PARTIAL RESULTS: stopped before all the games were played.", "bold yellow")
    yield Text(conditions(summary), "dim")
    yield _ranking(summary)
    if len(summary.setup.agents) == 2:
        yield _breakdown(summary, summary.standings, named=True)
        yield _duel(summary)
    else:
        starts = range(0, len(summary.standings), _AGENTS_ABREAST)
        blocks = [summary.standings[start : start + _AGENTS_ABREAST] for start in starts]
        yield from (_cross_table(summary, columns) for columns in blocks)
        yield from (_breakdown(summary, columns, named=False) for columns in blocks)
    if len(summary.setup.agents) == 2 or summary.setup.sprt:
        for pairing in summary.pairings:
            yield Text(printable(conclusion(pairing, summary)), "bold")


def _ranking(summary: Summary) -> Table:
    rows = table("#", "agent", "Elo", "95% interval", "wins", "margin", summary.unit, left=2)
    for each in summary.standings:
        rows.add_row(
            str(each.rank),
            printable(each.name),
            Text(number(each.rating.mean, "+.0f"), "bold"),
            interval(each.rating, "+.0f"),
            number(each.win_rate, ".1%"),
            number(each.margin, "+.2f"),
            f"{each.games:,}",
        )
    return rows


def _duel(summary: Summary) -> Table:
    (pairing,) = summary.pairings
    rows = table(f"{pairing.a} against {pairing.b}", "", "95% interval")
    for name, estimate, spec in (
        ("margin, points a round", pairing.margin, "+.3f"),
        (f"{summary.unit} won", pairing.win_rate, ".1%"),
    ):
        rows.add_row(name, Text(number(estimate.mean, spec), "bold"), interval(estimate, spec))
    return rows


def _cross_table(summary: Summary, columns: list[Standing]) -> Table:
    rows = table("margin against", *(f"#{each.rank}" for each in columns))
    for row in summary.standings:
        cells = [Text() for _ in columns]
        for cell, column in zip(cells, columns, strict=True):
            if met := summary.between(row.name, column.name):
                margin = met[0]
                colour = "green" if margin.low > 0 else "red" if margin.high < 0 else ""
                cell.append(number(margin.mean, "+.2f"), colour)
                cell.append(f"\n{plus_minus(margin)}", "dim")
        rows.add_row(f"#{row.rank} {printable(row.name)}", *cells)
    return rows


def _breakdown(summary: Summary, standings: list[Standing], *, named: bool) -> Table:
    rows = table("a round", *(each.name if named else f"#{each.rank}" for each in standings))
    for category, name in CATEGORY_NAMES.items():
        rows.add_row(name, *(number(each.points_for[category], ".3f") for each in standings))
    for name, cell in _BREAKDOWN.items():
        if summary.setup.rules.players == 2 or not name.startswith("last deal"):
            rows.add_row(name, *map(cell, standings))
    return rows
