"""Runs grouped by the settings that differ, with intervals across their seeds."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shkobba_env.errors import ShkobbaError
from shkobba_eval.plain_data import plain
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.experiments.grouping import Grouped, grouped_runs
from shkobba_train.experiments.ratings import Ladder
from shkobba_train.experiments.seeds import contrast, mean_of
from shkobba_train.experiments.stored_runs import StoredRun

COMPARISON_VERSION = 1

_PAST = "past"  # A run's own earlier self, which is another agent for each run.
_MOST_NAMED = 3


@dataclass(frozen=True)
class Point:
    """The mean margin after so many moves, or seconds of training."""

    at: float
    margin: Estimate


@dataclass(frozen=True)
class RunMargin:
    """One run's margin. Its interval is over the run's own games."""

    folder: str
    seed: int
    steps: int
    margin: Estimate
    source: str  # "final duel" or "last evaluation"


@dataclass(frozen=True)
class Group:
    """The runs that differ in nothing but their seeds. `seeds` counts those that have a margin."""

    name: str
    settings: dict[str, Any]
    seeds: int
    margin: Estimate
    runs: list[RunMargin]
    by_moves: list[Point]
    by_time: list[Point]


@dataclass(frozen=True)
class Difference:
    """The margin of the group named `a` less that of the group named `b`."""

    a: str
    b: str
    difference: Estimate
    paired: bool
    clear: bool
    """Whether the interval leaves out zero. If not, the seeds are too few to tell the two apart."""


@dataclass(frozen=True)
class Comparison:
    """The first group is the baseline. Every margin is in points a round against `opponent`."""

    opponent: str
    groups: list[Group]
    differences: list[Difference]
    notes: list[str]
    snapshots: Ladder | None = None

    def between(self, a: Group, b: Group) -> Difference | None:
        """The difference of `a` less `b`, if both have a margin."""
        for each in self.differences:
            if (each.a, each.b) == (a.name, b.name):
                return each
            if (each.a, each.b) == (b.name, a.name):
                return Difference(
                    a.name, b.name, each.difference.mirrored(), each.paired, each.clear
                )
        return None

    def to_dict(self) -> dict[str, Any]:
        return {"version": COMPARISON_VERSION} | plain(self)


class Compared(NamedTuple):
    comparison: Comparison
    only_run: StoredRun | None


def compare_runs(
    paths: Sequence[Path],
    *,
    against: str | None = None,
    baseline: Sequence[str] = (),
    ignored: Sequence[str] = (),
) -> Compared:
    """Compare the runs in these folders. `baseline` picks a group by `key=value` overrides."""
    notes: list[str] = []
    grouped = grouped_runs(paths, baseline, ignored, notes)
    runs = [run for each in grouped for run in each.runs]
    opponent = _opponent(runs, against)
    groups = [_group(each, opponent, is_alone=len(runs) == 1) for each in grouped]
    measured = [group for group in groups if group.seeds]
    differences = [_difference(later, earlier) for earlier, later in combinations(measured, 2)]
    notes += _notes_on_runs(runs, opponent)
    notes += _notes_on_groups(groups) if len(runs) > 1 else []
    comparison = Comparison(opponent, groups, differences, notes)
    return Compared(comparison, runs[0] if len(runs) == 1 else None)


def _opponent(runs: Sequence[StoredRun], wanted: str | None) -> str:
    """By default, the last opponent that all the runs have met, if possible while training."""
    met = [names for run in runs if (names := run.opponents())]
    if not met:
        raise ShkobbaError(f"{runs[0].folder} has not saved an evaluation yet.")
    common = [name for name in met[0] if all(name in names for names in met)]
    common = [name for name in common if name != _PAST] or common * (len(runs) == 1)
    if wanted in common:
        return wanted
    if not common:
        raise ShkobbaError(
            "these runs have no opponent in common, so their margins can't be compared. "
            "Let them play each other with shkobba eval."
        )
    if wanted is not None:
        raise ShkobbaError(
            f'not every run has a margin against "{wanted}". All have: {", ".join(common)}.'
        )
    order = [*runs[0].config.evaluation.final_opponents, *runs[0].config.evaluation.opponents]
    places = {name: place for place, name in enumerate(order)}
    return max(common, key=lambda name: places.get(name, -1))


def _group(grouped: Grouped, opponent: str, *, is_alone: bool) -> Group:
    margins = [
        RunMargin(str(run.folder), run.config.seed, run.steps, margin, _source(run, opponent))
        for run in grouped.runs
        if (margin := run.margin(opponent))
    ]
    # A run that is still training would cut the curve short, so it is drawn only if all are.
    drawn = [run for run in grouped.runs if run.is_finished] or grouped.runs
    curves = [curve for run in drawn if (curve := run.curve(opponent))]
    by_moves, by_time = (
        _mean_curve([[Point(row[axis], margin) for row, margin in curve] for curve in curves])
        if not is_alone
        else [Point(row[axis], margin) for curve in curves for row, margin in curve]
        for axis in ("step", "seconds")
    )
    margin = mean_of([each.margin.mean for each in margins])
    return Group(grouped.name, grouped.settings, len(margins), margin, margins, by_moves, by_time)


def _source(run: StoredRun, opponent: str) -> str:
    return "final duel" if opponent in (run.duels or ()) else "last evaluation"


def _mean_curve(curves: Sequence[Sequence[Point]]) -> list[Point]:
    """The mean over the stretch that every curve covers, so that each point has all the seeds.

    Where the curves' points don't coincide, as in time, each is interpolated linearly.
    """
    if not curves:
        return []
    start, stop = max(curve[0].at for curve in curves), min(curve[-1].at for curve in curves)
    if start > stop:  # They have one point each, as the first release's short runs do.
        ends = [curve[-1] for curve in curves]
        at = sum(end.at for end in ends) / len(ends)
        return [Point(at, mean_of([end.margin.mean for end in ends]))]
    shortest = min(curves, key=lambda curve: curve[-1].at)
    places = sorted({start, *(point.at for point in shortest if point.at > start)})
    margins = np.array(
        [
            np.interp(places, [each.at for each in curve], [each.margin.mean for each in curve])
            for curve in curves
        ]
    )
    return [Point(at, mean_of(seeds)) for at, seeds in zip(places, margins.T.tolist(), strict=True)]


def _difference(a: Group, b: Group) -> Difference:
    estimate, paired = contrast(
        *({run.seed: run.margin.mean for run in each.runs} for each in (a, b))
    )
    return Difference(a.name, b.name, estimate, paired, not estimate.low <= 0 <= estimate.high)


def _notes_on_runs(runs: Sequence[StoredRun], opponent: str) -> Iterator[str]:
    finished = [run for run in runs if run.is_finished]
    remarks = {
        "Unfinished, and so without a final margin": [run for run in runs if not run.is_finished],
        f"Without a margin against {opponent}": [
            run for run in finished if not run.margin(opponent)
        ],
        "Without a final duel, so the margin is that of the last evaluation, on fewer rounds": [
            run for run in finished if run.margin(opponent) and opponent not in (run.duels or ())
        ],
        f"Never evaluated against {opponent} in training, and so in no curve": [
            run for run in finished if not run.curve(opponent)
        ],
    }
    for remark, those in remarks.items():
        if those:
            yield f"{remark}: {_some([str(run.folder) for run in those])}."
    if len({json.dumps(run.config.rules.model_dump()) for run in runs}) > 1:
        yield "The rules differ between the groups, so their margins are of different games."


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
