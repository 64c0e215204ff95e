"""The games that a comparison plays itself: missing duels, best responses, and snapshots.

A `Tournament` would also time single moves and solve last deals, which takes several times as long.
"""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shkobba_agents.models.weights import read_header
from shkobba_agents.specs import load_agent
from shkobba_env.errors import ShkobbaError
from shkobba_eval.duels import score_of
from shkobba_eval.parallel import Worker, imap
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import GROUPS, Score
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.ratings import rate
from shkobba_eval.yardsticks.exact import exploit_exactly, usual_positions
from shkobba_eval.yardsticks.exploiting import DEFAULT_ROUNDS, DEFAULT_WORLDS, exploit_by_search
from shkobba_eval.yardsticks.subject import Subject
from shkobba_train.endgame import position_of
from shkobba_train.evaluation.agent import held_out_seed, spec_of
from shkobba_train.experiments.stored_runs import StoredRun
from shkobba_train.storage.run_folder import SNAPSHOTS, numbered_checkpoints, step_of

SNAPSHOT_ROUNDS = 2000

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


class _Duel(NamedTuple):
    a: str
    b: str
    schedule: Schedule


class _Duels(Worker[_Duel, Score]):
    def run(self, job: _Duel) -> Score:
        with closing(load_agent(job.a)) as a, closing(load_agent(job.b)) as b:
            return score_of(([a], [b]), job.schedule, job[:2])


@dataclass(frozen=True)
class Games:
    """How to play. `on_progress` is told what is played, how many are done, and of how many."""

    rounds: int | None = None
    workers: int | None = None
    trust: bool = False
    on_progress: Callable[[str, int, int], object] = lambda *_: None

    def margins(self, runs: Sequence[StoredRun], opponent: str) -> list[Estimate]:
        """Each run's margin, on the shuffles of its own final duels."""
        duels = []
        for run in runs:
            rules, rounds = run.config.rules.build(), run.config.evaluation.final_rounds
            schedule = Schedule.of(rules, self.rounds or rounds, None, held_out_seed(run.config, 1))
            duels.append(_Duel(self._spec(run, run.folder), opponent, schedule))
        return [score.sample.margin() for score in self._play(duels, f"duels with {opponent}")]

    def exploitabilities(self, runs: Sequence[StoredRun], method: str) -> list[float]:
        """What a best response wins against each run. All meet the same cards."""
        gains: list[float] = []
        for run in runs:
            self.on_progress("runs exploited", len(gains), len(runs))
            subject, rules = Subject(self._spec(run, run.folder)), run.config.rules.build()
            if method == "exact":
                positions = [own] if (own := position_of(run.config)) else usual_positions(rules)
                *_, solved = exploit_exactly(subject, positions, self.workers)
                gains.append(solved.exploitability.mean)
            else:
                schedule = Schedule.of(rules, self.rounds or DEFAULT_ROUNDS[rules.players], None, 0)
                worlds = DEFAULT_WORLDS[rules.players]
                *_, found = exploit_by_search(subject, schedule, worlds, self.workers)
                gains.append(found.margin.mean)
        return gains

    def ladder(self, run: StoredRun, notes: list[str]) -> Ladder | None:
        """The ratings of a run's snapshots, or None with the reason in `notes`."""
        rounds, files = self.rounds or SNAPSHOT_ROUNDS, _weights_to_rate(run, notes)
        schedule = Schedule.of(run.config.rules.build(), rounds, None, seed=0)
        if len(files) < 2:
            return None
        try:
            specs = [self._spec(run, file) for file in files]
        except ShkobbaError as error:
            notes.append(f"The snapshots are not rated: {error}")
            return None
        pairs, latest = list(combinations(range(len(files)), 2)), len(files) - 1
        duels = [_Duel(specs[later], specs[earlier], schedule) for earlier, later in pairs]
        wins, leads = np.zeros((len(files), len(files), GROUPS)), {}
        for (earlier, later), score in zip(
            pairs, self._play(duels, "pairs of snapshots"), strict=True
        ):
            wins[later, earlier], wins[earlier, later] = score.half_wins / 2
            leads[later, earlier] = score.sample.margin()
        steps = [read_header(file).get("steps", step_of(file)) for file in files]
        rated = enumerate(zip(steps, rate(wins, schedule.seed), strict=True))
        return Ladder(rounds, [Rung(step, elo, leads.get((latest, n))) for n, (step, elo) in rated])

    def _spec(self, run: StoredRun, weights: Path) -> str:
        if run.config.network.needs_trust and not self.trust:
            raise ShkobbaError(
                f'playing {run.folder} would run the code at "{run.config.network.code}". '
                "If you trust it, add --trust."
            )
        return spec_of(run.config, weights)

    def _play(self, duels: Sequence[_Duel], what: str) -> list[Score]:
        scores: list[Score] = []
        with closing(imap(_Duels(), duels, self.workers)) as outcomes:
            for _, score in outcomes:
                scores.append(score)
                self.on_progress(what, len(scores), len(duels))
        return scores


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
