"""A comparison of runs in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_app.terminal.console import printable, table
from shkobba_eval.reports.wording import interval, number
from shkobba_train.experiments.comparison import Comparison
from shkobba_train.experiments.ratings import Ladder
from shkobba_train.experiments.wording import across_seeds, conditions, headline, verdict


def tables(comparison: Comparison) -> Iterator[RenderableType]:
    yield Text(printable(conditions(comparison)), "dim")
    if len(comparison.groups) > 1 or comparison.groups[0].seeds > 1:
        yield _margins(comparison)
    elif comparison.groups[0].runs:
        yield _run(comparison)
    if comparison.differences and comparison.groups[0].seeds:
        yield _differences(comparison)
    if comparison.snapshots:
        yield _ladder(comparison.snapshots)
    yield Text(printable(headline(comparison)), "bold")
    for note in comparison.notes:
        yield Text(printable(note), "yellow")


def _margins(comparison: Comparison) -> Table:
    rows = table("settings", "seeds", "margin", "95% interval")
    for group in comparison.groups:
        margin = Text(number(group.margin.mean, "+.3f"), "bold")
        rows.add_row(printable(group.name), str(group.seeds), margin, across_seeds(group.margin))
    return rows


def _run(comparison: Comparison) -> Table:
    (run,), rows = comparison.groups[0].runs, table("run", "moves", "margin", "95% interval")
    margin = Text(number(run.margin.mean, "+.3f"), "bold")
    rows.add_row(printable(run.folder), f"{run.steps:,}", margin, across_seeds(run.margin))
    return rows


def _differences(comparison: Comparison) -> Table:
    baseline, *others = comparison.groups
    rows = table(f"less {baseline.name}", "difference", "95% interval", "")
    for lead in filter(None, (comparison.between(group, baseline) for group in others)):
        mean = Text(number(lead.difference.mean, "+.3f"), "bold")
        rows.add_row(printable(lead.a), mean, across_seeds(lead.difference), verdict(lead))
    return rows


def _ladder(ladder: Ladder) -> Table:
    rows = table("snapshot", "Elo", "95% interval", "the latest leads by", "95% interval")
    for rung in ladder.ratings:
        lead, rating = rung.behind_latest, Text(number(rung.rating.mean, "+.0f"), "bold")
        behind = (number(lead.mean, "+.2f"), interval(lead, "+.2f")) if lead else ("", "")
        rows.add_row(f"{rung.step:,}", rating, interval(rung.rating, "+.0f"), *behind)
    return rows
