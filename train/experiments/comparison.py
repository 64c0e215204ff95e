"""Runs grouped by the settings that differ, with intervals across their seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import isnan, nan
from pathlib import Path
from typing import Any

import numpy as np

from shkobba_env.errors import ShkobbaError
from shkobba_eval.plain_data import plain
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.config.schema import PAST
from shkobba_train.experiments.games import Games, Ladder
from shkobba_train.experiments.grouping import Grouped
from shkobba_train.experiments.seeds import contrast, mean_of
from shkobba_train.experiments.stored_runs import Curve, StoredRun

COMPARISON_VERSION = 1

MOST_PAIRED = 30
"""Of more groups than this, only the differences from the baseline are listed."""

_MOST_NAMED = 3


@dataclass(frozen=True)
class Point:
    """The mean margin after so many moves, or seconds of training."""

    at: float
    margin: Estimate
    exploitability: Estimate | None = None  # if the runs logged it


@dataclass(frozen=True)
class RunMargin:
    """One run's margin. Its interval is over the run's own games."""

    folder: str
    seed: int
    steps: int
    margin: Estimate
    source: str  # "final duel", "last evaluation" or "duel played now"
    exploitability: float | None


@dataclass(frozen=True)
class Group:
    """The runs that differ in nothing but their seeds. `seeds` counts those that have a margin."""

    name: str
    settings: dict[str, Any]
    seeds: int
    margin: Estimate
    exploitability: Estimate | None
    runs: list[RunMargin]
    by_moves: list[Point]
    by_time: list[Point]
    label: str | None


@dataclass(frozen=True)
class Difference:
    """The margin of the group named `a` less that of the group named `b`."""

    a: str
    b: str
    difference: Estimate
    paired: bool
    clear: bool
    """Whether the interval leaves out zero. If not, the seeds are too few to tell the two apart."""
    exploitability_difference: Estimate | None


@dataclass(frozen=True)
class Comparison:
    """The first group is the baseline. Every margin is in points a round against `opponent`."""

    opponent: str
    groups: list[Group]
    differences: list[Difference]
    notes: list[str]
    snapshots: Ladder | None = None
    exploit: str | None = None
    """How the exploitability was found, if it was: "exact" or "search"."""

    def to_dict(self) -> dict[str, Any]:
        return {"version": COMPARISON_VERSION} | plain(self)


def compare_groups(
    grouped: Sequence[Grouped],
    against: str | None,
    exploit: str | None,
    games: Games,
    notes: list[str],
) -> Comparison:
    """The first group is the baseline. `games` plays what the runs have not measured themselves."""
    runs = [run for each in grouped for run in each.runs]
    finished, opponent = [run for run in runs if run.is_finished], against or _opponent(runs)
    margins = {run.folder: (run.margin(opponent), _source(run, opponent)) for run in finished}
    if against and (lacking := [run for run in finished if not run.margin(against)]):
        played = zip(lacking, games.margins(lacking, against), strict=True)
        margins |= {run.folder: (margin, "duel played now") for run, margin in played}
    exploited = games.exploitabilities(finished, exploit) if exploit else [None] * len(finished)
    results = {
        run.folder: RunMargin(str(run.folder), run.config.seed, run.steps, margin, source, gain)
        for run, (margin, source), gain in zip(finished, margins.values(), exploited, strict=True)
        if margin
    }
    groups = [_group(each, opponent, results, is_alone=len(runs) == 1) for each in grouped]
    measured = [group for group in groups if group.seeds]
    pairs: Iterator[tuple[Group, Group]] = combinations(measured, 2)
    if len(measured) > MOST_PAIRED:
        pairs = ((measured[0], other) for other in measured[1:])
    differences = [difference(later, earlier) for earlier, later in pairs]
    notes += _notes_on_runs(runs, opponent, results)
    notes += _notes_on_groups(groups) if len(runs) > 1 else []
    ladder = games.ladder(runs[0], notes) if len(runs) == 1 else None
    return Comparison(opponent, groups, differences, notes, ladder, exploit)


def difference(a: Group, b: Group) -> Difference:
    """`a` less `b`. Both must have a margin."""
    lead, paired = contrast(*({run.seed: run.margin.mean for run in g.runs} for g in (a, b)))
    gains = None
    if a.exploitability and b.exploitability:
        gains, _ = contrast(*({r.seed: r.exploitability or 0 for r in g.runs} for g in (a, b)))
    return Difference(a.name, b.name, lead, paired, not lead.low <= 0 <= lead.high, gains)


def _opponent(runs: Sequence[StoredRun]) -> str:
    """The last opponent that all the runs have met, if possible while training."""
    met = [names for run in runs if (names := run.opponents())]
    if not met:
        raise ShkobbaError(f"{runs[0].folder} has not saved an evaluation yet.")
    common = [name for name in met[0] if all(name in names for names in met)]
    # A run's past self is another agent for each run.
    common = [name for name in common if name != PAST] or common * (len(runs) == 1)
    if not common:
        raise ShkobbaError("these runs have no opponent in common. Name one with --against.")
    order = [*runs[0].config.evaluation.final_opponents, *runs[0].config.evaluation.opponents]
    places = {name: place for place, name in enumerate(order)}
    return max(common, key=lambda name: places.get(name, -1))


def _group(
    grouped: Grouped, opponent: str, results: Mapping[Path, RunMargin], *, is_alone: bool
) -> Group:
    runs = [results[run.folder] for run in grouped.runs if run.folder in results]
    # A run that is still training would cut the curve short, so it is drawn only if all are.
    drawn = [run for run in grouped.runs if run.is_finished] or grouped.runs
    curves = [curve for run in drawn if (curve := run.curve(opponent))]
    by_moves, by_time = (_mean_curve(curves, axis, is_alone) for axis in ("moves", "seconds"))
    margin = mean_of([each.margin.mean for each in runs])
    gains = [each.exploitability for each in runs if each.exploitability is not None]
    exploitability = mean_of(gains) if gains else None
    return Group(
        *grouped[:2], len(runs), margin, exploitability, runs, by_moves, by_time, grouped.label
    )


def _source(run: StoredRun, opponent: str) -> str:
    return "final duel" if opponent in (run.duels or ()) else "last evaluation"


def _mean_curve(curves: Sequence[Curve], axis: str, is_alone: bool) -> list[Point]:
    """The mean over the stretch that every curve covers, so that each point has all the seeds.

    Where the runs were not evaluated at the same steps, and in time, each is interpolated linearly.
    """
    if not curves:
        return []
    tables = [  # each (place, margin, exploitability) by evaluation
        np.array([(row[axis], m.mean, row.get("exploitability", nan)) for row, m in curve]).T
        for curve in curves
    ]
    start, stop = max(each[0, 0] for each in tables), min(each[0, -1] for each in tables)
    if axis == "moves" and len({tuple(row["step"] for row, _ in curve) for curve in curves}) == 1:
        aligned = np.array(tables)
    elif start > stop:  # They have one point each.
        aligned = np.array([each[:, -1:] for each in tables])
    else:
        shortest = min(tables, key=lambda each: each[0, -1])[0]
        places = np.union1d([start], shortest[shortest > start])
        aligned = np.array([[np.interp(places, each[0], row) for row in each] for each in tables])
    points = [
        Point(float(np.mean(at)), mean_of(margins), None if isnan(sum(gains)) else mean_of(gains))
        for at, margins, gains in aligned.T.tolist()
    ]
    if is_alone:  # Its intervals are then those of each evaluation's rounds.
        return [replace(p, margin=m) for p, (_, m) in zip(points, curves[0], strict=False)]
    return points


def _notes_on_runs(
    runs: Sequence[StoredRun], opponent: str, results: Mapping[Path, RunMargin]
) -> Iterator[str]:
    finished = [run for run in runs if run.is_finished]
    remarks = {
        "Unfinished, and so without a final margin": [run for run in runs if not run.is_finished],
        f"Without a margin against {opponent}": [r for r in finished if r.folder not in results],
        "Without a final duel, so the margin is that of the last evaluation, on fewer rounds": [
            run
            for run in finished
            if run.margin(opponent)
            and opponent not in (run.duels or ())
            and not run.config.play.position
        ],
        f"Never evaluated against {opponent} in training, and so in no curve": [
            run for run in finished if not run.curve(opponent)
        ],
    }
    for remark, those in remarks.items():
        if those:
            yield f"{remark}: {_some([str(run.folder) for run in those])}."
    if len({run.config.rules for run in runs}) > 1:
        yield "The rules differ between the groups, so their margins are of different games."
    if len({run.precision for run in runs if run.config.precision == "auto"} - {None}) > 1:
        yield '"precision: auto" chose bfloat16 for some of these runs, and float32 for others.'


def _notes_on_groups(groups: Sequence[Group]) -> Iterator[str]:
    remarks = {
        "One seed is too few for an interval, or to tell a setting from luck": 1,
        "Two seeds are too few to tell any but a very large difference": 2,
    }
    for remark, seeds in remarks.items():
        if names := [group.name for group in groups if group.seeds == seeds]:
            yield f"{remark}." if len(names) == len(groups) else f"{remark}: {_some(names)}."
    if sum(group.seeds > 1 for group in groups) > 2:
        yield "Each interval holds on its own: of twenty pairs of equals, one will seem to differ."


def _some(names: Sequence[str]) -> str:
    others = len(names) - _MOST_NAMED
    return "; ".join(names[:_MOST_NAMED]) + (f"; and {others} more" if others > 0 else "")
