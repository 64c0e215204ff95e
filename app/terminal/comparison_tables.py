"""A comparison of runs in the terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from shkobba_app.terminal.console import printable, table
from shkobba_eval.reports.wording import number
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.experiments.comparison import Comparison
from shkobba_train.experiments.games import Ladder
from shkobba_train.experiments.wording import (
    across_seeds,
    conditions,
    exploitability,
    from_baseline,
    headline,
    verdict,
)


def tables(comparison: Comparison) -> Iterator[RenderableType]:
    yield Text(printable(conditions(comparison)), "dim")
    if len(comparison.groups) > 1 or comparison.groups[0].seeds > 1:
        yield _margins(comparison)
    elif comparison.groups[0].runs:
        yield _run(comparison)
    if from_baseline(comparison):
        yield _differences(comparison)
    if comparison.exploit:
        yield from (Text(exploitability(comparison), "dim"), _exploitabilities(comparison))
    if comparison.snapshots:
        yield _ladder(comparison.snapshots)
    yield Text(printable(headline(comparison)), "bold")
    for note in comparison.notes:
        yield Text(printable(note), "yellow")


def _margins(comparison: Comparison) -> Table:
    rows = table("settings", "seeds", "margin", "95% interval")
    for group in comparison.groups:
        rows.add_row(printable(group.name), str(group.seeds), *_cells(group.margin))
    return rows


def _run(comparison: Comparison) -> Table:
    (run,), rows = comparison.groups[0].runs, table("run", "moves", "margin", "95% interval")
    rows.add_row(printable(run.folder), f"{run.steps:,}", *_cells(run.margin))
    return rows


def _differences(comparison: Comparison) -> Table:
    rows = table(f"less {comparison.groups[0].name}", "difference", "95% interval", "")
    for name, lead in from_baseline(comparison).items():
        rows.add_row(printable(name), *_cells(lead.difference), verdict(lead.difference))
    return rows


def _exploitabilities(comparison: Comparison) -> Table:
    rows = table("settings", "exploitability", "95% interval", "against the baseline")
    leads = {name: d.exploitability_difference for name, d in from_baseline(comparison).items()}
    for group in comparison.groups:
        if group.exploitability:
            words = verdict(lead) if (lead := leads.get(group.name)) else ""
            rows.add_row(printable(group.name), *_cells(group.exploitability, ".4f"), words)
    return rows


def _cells(estimate: Estimate, form: str = "+.3f") -> tuple[Text, str]:
    return Text(number(estimate.mean, form), "bold"), across_seeds(estimate, form)


def _ladder(ladder: Ladder) -> Table:
    rows = table("snapshot", "Elo", "95% interval", "the latest leads by", "95% interval")
    for rung in ladder.ratings:
        behind = _cells(rung.behind_latest, "+.2f") if rung.behind_latest else ("", "")
        rows.add_row(f"{rung.step:,}", *_cells(rung.rating, "+.0f"), *behind)
    return rows
