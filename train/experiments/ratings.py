"""Whether one run is still improving: a round robin among its snapshots.

A `Tournament` would also time single moves and solve last deals, which takes several times as long.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.specs import load_agent
from shkobba_env.machine import usable_cores
from shkobba_eval.duels import score_of
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import GROUPS, Score
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.ratings import rate
from shkobba_eval.tournament.workers import InProcess, Processes
from shkobba_train.evaluation.agent import spec_of
from shkobba_train.experiments.stored_runs import StoredRun
from shkobba_train.storage.run_folder import SNAPSHOTS, numbered_checkpoints, step_of

MOST_RATED = 12
"""Of more snapshots than this, so many are rated, evenly spaced."""


@dataclass(frozen=True)
class Rung:
    """One snapshot. `behind_latest` is the latest one's margin over it, in their own games."""

    step: int
    rating: Estimate
    behind_latest: Estimate | None


@dataclass(frozen=True)
class Ladder:
    """Ratings on the Elo scale, from `rounds` duplicate rounds for each pair. They average zero."""

    rounds: int
    ratings: list[Rung]


class _Pairings:
    """Plays two snapshots, the later as A. Each worker process has a copy."""

    seconds_to_close = 0.0

    def __init__(self, specs: Sequence[str], schedule: Schedule) -> None:
        self._specs, self._schedule = specs, schedule

    @cached_property
    def _agents(self) -> list[Agent]:
        return list(map(load_agent, self._specs))

    def run(self, job: tuple[int, int]) -> Score:
        earlier, later = job
        teams = [self._agents[later]], [self._agents[earlier]]
        return score_of(teams, self._schedule, [self._specs[later], self._specs[earlier]])

    def close(self) -> None:
        pass


def rate_snapshots(
    run: StoredRun,
    rounds: int,
    notes: list[str],
    on_progress: Callable[[int, int], object],
    *,
    trust: bool,
    workers: int | None,
) -> Ladder | None:
    """The run's ladder, or None with the reason in `notes`. Progress is counted in pairings."""
    schedule = Schedule.of(run.config.rules.build(), rounds, None, seed=0)
    files = _weights_to_rate(run, notes)
    if len(files) < 2:
        return None
    if run.config.network.needs_trust and not trust:
        code = run.config.network.code
        notes.append(
            f'Rating the snapshots would run the code at "{code}". If you trust it, add --trust.'
        )
        return None
    worker = _Pairings([spec_of(run.config, file) for file in files], schedule)
    pairs, latest = list(combinations(range(len(files)), 2)), len(files) - 1
    size = min(len(pairs), workers or len(usable_cores()))
    wins, leads, waiting = np.zeros((len(files), len(files), GROUPS)), {}, pairs[::-1]
    with closing(Processes(worker, size) if size > 1 else InProcess(worker)) as pool:
        for done in range(len(pairs)):
            on_progress(done, len(pairs))
            while waiting and pool.has_room():
                pool.submit(waiting.pop())
            (earlier, later), score = pool.collect()
            wins[later, earlier], wins[earlier, later] = score.half_wins / 2
            leads[later, earlier] = score.sample.margin()
    rated = enumerate(zip(files, rate(wins, schedule.seed), strict=True))
    return Ladder(rounds, [Rung(step_of(f), elo, leads.get((latest, n))) for n, (f, elo) in rated])


def _weights_to_rate(run: StoredRun, notes: list[str]) -> list[Path]:
    """The snapshots, oldest first, or for want of them the checkpoints."""
    files = numbered_checkpoints(run.folder, SNAPSHOTS)[::-1]
    if len(files) < 2 and run.config.checkpoints.every:
        notes.append("The run has not kept two snapshots yet.")
    elif len(files) < 2:
        advice = f"To keep some, train with checkpoints.every={max(1, run.config.steps // 10)}."
        files = numbered_checkpoints(run.folder)[::-1]
        notes.append(
            f"The run has no snapshots to rate. {advice}"
            if len(files) < 2
            else "The run has no snapshots, so its last checkpoints are rated. Some of those were "
            f"kept for a lucky evaluation, and they show little of the training. {advice}"
        )
    if len(files) > MOST_RATED:
        notes.append(f"{MOST_RATED} of the {len(files):,} snapshots are rated, evenly spaced.")
        files = [files[round(place)] for place in np.linspace(0, len(files) - 1, MOST_RATED)]
    return files
