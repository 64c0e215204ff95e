"""The games that a comparison plays itself: missing duels, best responses, and snapshots.

A `Tournament` would also time single moves and solve last deals, which takes several times as long.
"""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shkobba_agents.loading.recipes import Recipe
from shkobba_agents.models.weights import read_header
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import changed_options
from shkobba_eval.display.progress import Progress
from shkobba_eval.duels import score_of
from shkobba_eval.keywords import game_for
from shkobba_eval.parallel import Worker, imap
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import GROUPS, Score
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.ratings import rate
from shkobba_eval.yardsticks.best_response import exploit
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
    a: Recipe
    b: Recipe
    schedule: Schedule


class _Duels(Worker[_Duel, Score]):
    def run(self, job: _Duel) -> Score:
        with job.a.playing() as a, job.b.playing() as b:
            return score_of(([a], [b]), job.schedule, [job.a.name, job.b.name])


@dataclass(frozen=True)
class Games:
    """How to play, and where to show how far that is."""

    rounds: int | None
    workers: int | None
    trust: bool
    shown: Progress

    def margins(
        self, runs: Sequence[StoredRun], opponent: Recipe
    ) -> Iterator[tuple[StoredRun, Estimate]]:
        """Each run's margin, on the shuffles of its own final duels."""
        duels = []
        for run in runs:
            rounds = self.rounds or run.config.evaluation.final_rounds
            schedule = _schedule(run, rounds, held_out_seed(run.config, 1))
            duels.append(_Duel(self._agent(run, run.folder), opponent, schedule))
        for run, score in zip(runs, self._play(duels, f"duels with {opponent.name}"), strict=True):
            yield run, score.sample.margin()

    def exploitabilities(
        self, runs: Sequence[StoredRun], method: str
    ) -> Iterator[tuple[StoredRun, float]]:
        """What a best response wins against each run. All meet the same cards."""
        options: Any = {"workers": self.workers, "quiet": True}
        for done, run in enumerate(runs):
            self.shown.update(f"{done} of {len(runs)} runs exploited", done, len(runs))
            agent, rules = self._agent(run, run.folder), changed_options(run.config.rules.build())
            if method == "search":
                found = exploit(agent, method="search", rules=rules, rounds=self.rounds, **options)
                yield run, found.margin.mean
            else:
                episode: Any = "endgame" if run.config.play.position else "round"
                found = exploit(agent, method="exact", rules=rules, episode=episode, **options)
                yield run, found.exploitability.mean

    def ladder(self, run: StoredRun, notes: list[str]) -> Ladder | None:
        """The ratings of a run's snapshots, or None with the reason in `notes`."""
        rounds, files = self.rounds or SNAPSHOT_ROUNDS, _weights_to_rate(run, notes)
        if len(files) < 2:
            return None
        try:
            specs = [self._agent(run, file) for file in files]
            schedule = _schedule(run, rounds, seed=0)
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

    def _agent(self, run: StoredRun, weights: Path) -> Recipe:
        if run.config.network.needs_trust and not self.trust:
            raise ShkobbaError(
                f'playing {run.folder} would run the code at "{run.config.network.code}". '
                "If you trust it, add `trust=True`."
            )
        return Recipe.of(spec_of(run.config, weights))

    def _play(self, duels: Sequence[_Duel], what: str) -> Iterator[Score]:
        with closing(imap(_Duels(), duels, self.workers)) as outcomes:
            for done, (_, score) in enumerate(outcomes, 1):
                self.shown.update(f"{done} of {len(duels)} {what}", done, len(duels))
                yield score


def _schedule(run: StoredRun, rounds: int, seed: int) -> Schedule:
    """Of the game that the run trained on."""
    rules = changed_options(run.config.rules.build())
    return Schedule.of(game_for([Recipe.of(run.folder)], rules, None, None), rounds, None, seed)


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
