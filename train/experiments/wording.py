"""A comparison in words, the same in the terminal and on the page."""

from math import isnan

from shkobba_eval.display.numbers import interval, number
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.experiments.findings import Difference, Findings, Group, difference
from shkobba_train.experiments.games import Ladder


def headline(comparison: Findings) -> str:
    """The best group against the next, by their own difference."""
    if comparison.snapshots:
        return _trend(comparison.snapshots)
    exploited = [group for group in comparison.groups if group.exploitability]
    if len(exploited) > 1:
        return _least_exploitable(exploited)
    measured = [group for group in comparison.groups if not isnan(group.margin.mean)]
    if not measured:
        return f"No finished run has a margin against {comparison.opponent} yet."
    best, *others = sorted(measured, key=lambda group: -group.margin.mean)
    if not others:
        runs = "The run scores" if best.seeds == 1 else f"Over {best.seeds} seeds, the runs score"
        margin = number(best.margin.mean, "+.3f")
        return f"{runs} {margin} points a round against {comparison.opponent}."
    lead = difference(best, others[0])
    if lead.clear:
        place = ", the next best" * (len(others) > 1)
        return (
            f"{lead.a} scores {lead.difference.mean:.3f} points a round more than {lead.b}{place} "
            f"(95% interval {interval(lead.difference, '.3f')})."
        )
    if best.seeds > 1 and _are_alike(best, others[0]):
        return f"{lead.a} and {lead.b} give the very same margins."
    place = ", the two best" * (len(others) > 1)
    return f"The seeds are too few to tell {lead.a} from {lead.b}{place}."


def _least_exploitable(groups: list[Group]) -> str:
    best, second, *_ = sorted(
        groups, key=lambda g: g.exploitability.mean if g.exploitability else 0
    )
    gap = difference(second, best).exploitability_difference
    if gap is None or gap.low <= 0:
        return (
            f"The seeds are too few to tell if {best.name} is less exploitable than {second.name}."
        )
    return (
        f"{best.name} is less exploitable than {second.name}, by {gap.mean:.4f} points a round "
        f"(95% interval {interval(gap, '.4f')})."
    )


def _are_alike(a: Group, b: Group) -> bool:
    return [(run.seed, run.margin) for run in a.runs] == [(run.seed, run.margin) for run in b.runs]


def _trend(ladder: Ladder) -> str:
    """The latest snapshot against the one half-way to it. That choice does not look at results."""
    *earlier, latest = ladder.ratings
    middle = min(earlier, key=lambda rung: abs(rung.step - latest.step / 2))
    lead = middle.behind_latest
    assert lead is not None
    stretch = f"From {middle.step:,} to {latest.step:,} moves"
    if lead.low <= 0 <= lead.high:
        return f"{stretch}, these rounds show no clear change."
    verb = "gained" if lead.mean > 0 else "lost"
    return f"{stretch}, the run {verb} {abs(lead.mean):.2f} points a round."


def conditions(comparison: Findings) -> str:
    runs = sum(group.seeds for group in comparison.groups)
    groups = f" in {len(comparison.groups):,} groups" * (len(comparison.groups) > 1)
    where = " and ".join(f'"{name}"' for name in comparison.positions)
    game = f" Each run plays only the fifth deal, from one position: {where}." * bool(where)
    return (
        f"{runs:,} finished run{'s' * (runs != 1)}{groups}.{game} "
        f"A margin is in points a round against {comparison.opponent}."
    )


def exploitability(comparison: Findings) -> str:
    if comparison.exploit == "exact":
        where = "from this position" if comparison.positions else "in the fifth deal"
        return f"Exploitability is what a best response wins {where}, in points. Lower is better."
    return (
        "Exploitability is what a search wins, in points a round. The truth is at least that. "
        "Lower is better."
    )


def from_baseline(comparison: Findings) -> dict[str, Difference]:
    """By its name, each group's difference from the baseline."""
    return {each.a: each for each in comparison.differences if each.b == comparison.groups[0].name}


def verdict(lead: Estimate, *, lower_is_better: bool = False) -> str:
    if lead.low <= 0 <= lead.high:
        return "too few seeds to tell"
    if lower_is_better:
        return "higher, so worse" if lead.mean > 0 else "lower, so better"
    return "higher" if lead.mean > 0 else "lower"


def compact(count: float) -> str:
    """A count for an axis, such as 250k or 1.5M."""
    sizes = ((1e9, "B"), (1e6, "M"), (1e3, "k"))
    size, letter = next((each for each in sizes if abs(count) >= each[0]), (1, ""))
    return f"{count / size:.4g}{letter}"
