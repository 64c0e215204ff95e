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
    headline,
    how_to_settle,
    interval,
    number,
    plus_minus,
    units,
)
from shkobba_eval.tournament.summary import Standing, Summary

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
    yield Text(units(summary), "dim")
    if len(summary.setup.agents) == 2:
        yield _breakdown(summary, named=True)
        yield _duel(summary)
    else:
        yield _cross_table(summary)
        yield _breakdown(summary, named=False)
    if len(summary.setup.agents) == 2 or summary.setup.sprt:
        for pairing in summary.pairings:
            yield Text(printable(conclusion(pairing, summary)), "bold")
    else:
        yield Text(printable(headline(summary)), "bold")
    if advice := how_to_settle(summary):
        yield Text(advice)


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


def _cross_table(summary: Summary) -> Table:
    columns = summary.standings
    by_wins = summary.unit == "matches"
    rows = table(
        "wins against" if by_wins else "margin against", *(f"#{each.rank}" for each in columns)
    )
    for row in summary.standings:
        cells = [Text() for _ in columns]
        for cell, column in zip(cells, columns, strict=True):
            if met := summary.between(row.name, column.name):
                colour = ("", "green", "red")[summary.clear_lead(row.name, column.name)]
                cell.append(number(met[by_wins].mean, ".1%" if by_wins else "+.2f"), colour)
                cell.append(f"\n{plus_minus(met[by_wins], '.1%' if by_wins else '.2f')}", "dim")
        rows.add_row(f"#{row.rank} {printable(row.name)}", *cells)
    return rows


def _breakdown(summary: Summary, *, named: bool) -> Table:
    standings, rules = summary.standings, summary.setup.rules
    rows = table("a round", *(each.name if named else f"#{each.rank}" for each in standings))
    for category, name in CATEGORY_NAMES.items():
        rows.add_row(name, *(number(each.points_for[category], ".3f") for each in standings))
    left_out = ("last deal",) * (rules.players != 2) + ("cuts",) * (not rules.cut)
    for name, cell in _BREAKDOWN.items():
        if not name.startswith(left_out):
            rows.add_row(name, *map(cell, standings))
    return rows
