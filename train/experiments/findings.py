"""What a comparison finds: each group's figures and curves, with intervals across its seeds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from math import isnan, nan
from typing import Any, NamedTuple

import numpy as np

from shkobba_env.errors import ShkobbaError
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.config.schema import EQUILIBRIUM, PAST
from shkobba_train.experiments.games import Ladder
from shkobba_train.experiments.grouping import METHOD_SECTIONS, Grouped
from shkobba_train.experiments.seeds import contrast, mean_of
from shkobba_train.experiments.stored_runs import Curve, MeasuredRun, StoredRun

MOST_PAIRED = 30
"""Of more groups than this, only the differences from the baseline are listed."""

_MOST_NAMED = 3
_AXES = ("moves", "seconds", "simulated_moves")


class Opponent(NamedTuple):
    name: str
    identity: str  # as a `MeasuredRun` knows it


@dataclass(frozen=True)
class Point:
    """The mean margin after so many moves, or seconds of training."""

    at: float
    margin: Estimate
    exploitability: Estimate | None = None  # if the runs logged it


@dataclass(frozen=True)
class RunMargin:
    """One run's margin. Its interval is over the run's own games, and has no width if exact."""

    folder: str
    seed: int
    steps: int
    margin: Estimate
    source: str  # "final duel", "last evaluation" or "duel played now"
    exploitability: float | None


@dataclass(frozen=True)
class Group:
    """The runs that differ in nothing but their seeds. `seeds` counts those that have a result."""

    name: str
    settings: dict[str, Any]
    seeds: int
    margin: Estimate
    exploitability: Estimate | None
    runs: list[RunMargin]
    by_moves: list[Point]
    by_time: list[Point]
    by_simulated_moves: list[Point]
    label: str | None
    naming: list[str] = field(repr=False)
    is_outside: bool = field(repr=False)
    """Whether another program made its runs, so that its seeds have nothing to do with ours."""

    def curves(self) -> dict[str, list[Point]]:
        """By the column of a run's curves that each goes along."""
        return dict(zip(_AXES, (self.by_moves, self.by_time, self.by_simulated_moves), strict=True))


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


@dataclass(frozen=True, repr=False)
class Findings:
    """The first group is the baseline. Every margin is in points a round against `opponent`."""

    opponent: str
    groups: list[Group]
    differences: list[Difference]
    notes: list[str]
    snapshots: Ladder | None
    exploit: str | None
    """How the exploitability was found, if it was: "exact" or "search"."""
    positions: list[str]
    """The names of the positions that the runs trained on, if they are of the endgame."""
    opponent_fingerprint: str | None


def findings(
    grouped: Sequence[Grouped],
    opponent: Opponent,
    results: Mapping[int, RunMargin],
    notes: Sequence[str],
    ladder: Ladder | None,
    exploit: str | None,
) -> Findings:
    """`results` has each finished run's, by its `id`. The first group is the baseline."""
    runs = [run for each in grouped for run in each.runs]
    groups = [_group(each, opponent, results, is_alone=len(runs) == 1) for each in grouped]
    measured = [group for group in groups if group.seeds]
    pairs: Iterator[tuple[Group, Group]] = combinations(measured, 2)
    if len(measured) > MOST_PAIRED:
        pairs = ((measured[0], other) for other in measured[1:])
    differences = [difference(later, earlier) for earlier, later in pairs]
    ours = [run for run in runs if isinstance(run, StoredRun)]
    notes = [*notes, *_notes_on_runs(ours, opponent, results)]
    notes += _notes_on_groups(groups) if len(runs) > 1 else []
    positions = list(dict.fromkeys(filter(None, (run.config.play.position for run in ours))))
    known = None if opponent.identity == opponent.name else opponent.identity
    return Findings(opponent.name, groups, differences, notes, ladder, exploit, positions, known)


def difference(a: Group, b: Group) -> Difference:
    """`a` less `b`. Both must have a result."""
    may_pair = not (a.is_outside or b.is_outside)
    lead, paired = contrast(_margins(a.runs), _margins(b.runs), may_pair=may_pair)
    gains = None
    if a.exploitability and b.exploitability:
        gains, _ = contrast(_gains(a.runs), _gains(b.runs), may_pair=may_pair)
    return Difference(a.name, b.name, lead, paired, not lead.low <= 0 <= lead.high, gains)


def common_opponent(runs: Sequence[MeasuredRun], wanted: object = None) -> Opponent:
    """The last opponent that all the runs have met, if possible while training."""
    met = [names for run in runs if (names := run.opponents())]
    if not met and any(run.curves for run in runs):
        return Opponent(EQUILIBRIUM, EQUILIBRIUM)
    if not met:
        raise ShkobbaError(f"{runs[0].folder} has not saved an evaluation yet.")
    common = [Opponent(name, each) for each, name in met[0].items() if all(each in m for m in met)]
    # A run's past self is another agent for each run.
    common = [each for each in common if each.name != PAST or len(runs) == 1]
    if not (common := [each for each in common if wanted in (None, each.name)]):
        raise ShkobbaError(
            "these runs have no opponent in common, or it has changed between them. "
            "Name one with `against`."
        )
    first = next((run.config.evaluation for run in runs if isinstance(run, StoredRun)), None)
    order = [PAST, *first.final_opponents, *first.opponents] if first else []
    places = {name: place for place, name in enumerate(order)}
    return max(common, key=lambda each: places.get(each.name, 0.5))


def unnamed_differences(groups: Sequence[Group]) -> dict[str, list[Any]]:
    """Each group's value of the settings that differ, and that their names don't show.

    Methods keep their settings in different sections, so those are matched by their last names.
    """
    rows: dict[str, list[Any]] = {}
    for key in groups[0].settings:
        if key not in groups[0].naming or any(group.label for group in groups):
            section, _, name = key.partition(".")
            is_matched = section in METHOD_SECTIONS and "method" in groups[0].settings
            row = rows.setdefault(name if is_matched else key, [None] * len(groups))
            row[:] = (g.settings[key] if v is None else v for v, g in zip(row, groups, strict=True))
    ours = [place for place, group in enumerate(groups) if not group.is_outside]
    return {key: row for key, row in rows.items() if any(row[n] != row[ours[0]] for n in ours)}


def _margins(runs: Sequence[RunMargin]) -> dict[int, float]:
    return {run.seed: run.margin.mean for run in runs if not isnan(run.margin.mean)}


def _gains(runs: Sequence[RunMargin]) -> dict[int, float]:
    return {run.seed: run.exploitability for run in runs if run.exploitability is not None}


def _group(
    grouped: Grouped, opponent: Opponent, results: Mapping[int, RunMargin], *, is_alone: bool
) -> Group:
    finished = [results[id(run)] for run in grouped.runs if run.is_finished]
    runs = [run for run in finished if _margins([run]) or _gains([run])]
    # A run that is still training would cut the curve short, so it is drawn only if all are.
    drawn = [run for run in grouped.runs if run.is_finished] or grouped.runs
    curves = [curve for run in drawn if (curve := run.curve(opponent.identity))]
    by_moves, by_time, by_simulated_moves = (_mean_curve(curves, axis, is_alone) for axis in _AXES)
    return Group(
        grouped.name,
        grouped.settings,
        len(runs),
        mean_of(_margins(runs).values()),
        mean_of(gains.values()) if (gains := _gains(runs)) else None,
        runs,
        by_moves,
        by_time,
        by_simulated_moves,
        grouped.label,
        grouped.naming,
        is_outside=not isinstance(grouped.runs[0], StoredRun),
    )


def _mean_curve(curves: Sequence[Curve], axis: str, is_alone: bool) -> list[Point]:
    """The mean over the stretch that every curve covers, so that each point has all the seeds.

    Where the runs were not evaluated at the same steps, and in time, each is interpolated linearly.
    """
    if not curves or any(axis not in row for curve in curves for row, _ in curve):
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
    runs: Sequence[StoredRun], opponent: Opponent, results: Mapping[int, RunMargin]
) -> Iterator[str]:
    finished, name = [run for run in runs if run.is_finished], opponent.name
    lacking = [run for run in finished if not _margins([results[id(run)]])]
    remarks = {
        "Unfinished, and so without a final margin": [run for run in runs if not run.is_finished],
        f"Without a margin against {name}": lacking,
        f"{name} has changed since these met it, or may have, so those results are not used": [
            run
            for run in runs
            if name in (met := run.opponents()).values() and opponent.identity not in met
        ],
        "Without a final duel, so the margin is that of the last evaluation, on fewer rounds": [
            run
            for run in finished
            if results[id(run)].source == "last evaluation"
            and run not in lacking
            and not run.config.play.position
        ],
        f"Never evaluated against {name} in training, and so in no curve of margins": [
            run for run in finished if opponent.identity not in run.evaluated.values()
        ],
    }
    for remark, those in remarks.items():
        if those:
            yield f"{remark}: {_some([str(run.folder) for run in those])}."
    games = {(run.config.rules, run.digests.get(run.config.play.position or "")) for run in runs}
    if len(games) > 1:
        yield "The groups' rules or positions differ, so their figures are of different games."
    if len({run.mark.precision for run in runs if run.config.precision == "auto"} - {None}) > 1:
        yield '"precision: auto" chose bfloat16 for some of these runs, and float32 for others.'


def _notes_on_groups(groups: Sequence[Group]) -> Iterator[str]:
    unequal = [
        key
        for key, values in unnamed_differences(groups).items()
        if not any(each.partition(".")[2] == key for each in groups[0].naming)
        and key not in groups[0].naming
        and len({str(value) for value in values if value is not None}) > 1
    ]
    if unequal:
        yield f"The methods also differ in {', '.join(unequal)}, which may be the cause of any gap."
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
