"""Keeping the score of a batch, in sums whose size doesn't grow with the number of games."""

# ruff: noqa: RUF009 (`counts` makes a field, not a shared default)

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.payoffs import Doubles
from shkobba_env.engine.records import NOBODY, Ints
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS
from shkobba_eval.batches import DuelBatch, Turn
from shkobba_eval.stats.intervals import HALF_WINS_A_SHUFFLE, Sample

CATEGORIES = ("karta", "dinari", "hayya", "barmila", "shkobbas", "ten_diamonds")

GROUPS = 512
"""Shuffle n is in group `n % GROUPS`. The ratings' bootstrap resamples these groups."""


def counts(*shape: int) -> Any:
    """A dataclass field that starts as an array of zeros."""
    return field(default_factory=lambda: np.zeros(shape, dtype=np.int64))


@dataclass(eq=False)
class Sums:
    """Figures that add up field by field."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


@dataclass(eq=False)
class Score(Sums):
    """How team A did against team B."""

    sample: Sample = field(default_factory=Sample)
    points: Ints = counts(2, len(CATEGORIES))  # by team
    half_wins: Ints = counts(2, GROUPS)  # by team
    started: Ints = counts(2)  # by team, the rounds that its side started
    lead_when_starting: Ints = counts(2)  # by team, its points less the other's in those rounds


class Scorer:
    """Keeps the score of a batch. Show it every turn."""

    def __init__(self, batch: DuelBatch) -> None:
        self._batch = batch
        self._score = Score()
        self._leads, self._rounds = np.zeros((2, len(batch.games)), dtype=np.int64)

    def watch(self, turn: Turn) -> None:
        if self._batch.schedule.endgame or not turn.ended.any():
            return
        rows = turn.rows[turn.ended]
        results, side_of_a = self._batch.games["result"][rows], rows & 1
        each = np.arange(len(rows))
        lead = results["points"][each, side_of_a].astype(np.int64)
        lead -= results["points"][each, 1 - side_of_a]
        self._leads[rows] += lead
        self._rounds[rows] += 1

        scored = results["ten_diamonds"] == NOBODY
        starting_side = turn.views["state"]["starter"][turn.ended] & 1
        for team, own_lead in enumerate((lead, -lead)):
            side = side_of_a ^ team
            self._score.points[team] += [
                *((results[name] == side).sum() for name in CATEGORIES[:4]),
                results["shkobbas"][each, side][scored].sum(),
                TEN_DIAMONDS_POINTS * (results["ten_diamonds"] == side).sum(),
            ]
            self._score.started[team] += (starting_side == side).sum()
            self._score.lead_when_starting[team] += own_lead[starting_side == side].sum()

    def watch_all(self) -> Self:
        """Play the batch to its end."""
        for turn in self._batch.turns():
            self.watch(turn)
        return self

    def leads(self) -> Doubles:
        """A's points less B's on each shuffle, once the batch is over."""
        games, endgame = self._batch.games, self._batch.schedule.endgame
        if endgame:
            return _for_a(endgame.payoffs(games, np.arange(len(games))))
        return _by_shuffle(self._leads)

    def score(self, luck: Doubles | None = None) -> Score:
        """The score, once the batch is over. Side 0's `luck` in each game comes off the margin."""
        batch, leads, rounds = self._batch, self.leads(), _by_shuffle(self._rounds)
        if batch.schedule.whole_match:
            half_wins = _by_shuffle(2 * (batch.games["winner"] == np.arange(len(batch.games)) & 1))
        elif batch.schedule.endgame:  # The position, not the play, would decide a single game.
            half_wins, rounds = 2 + 2 * np.sign(leads.round(4)), np.full(len(leads), 2)
        else:
            half_wins = _by_shuffle(1 + np.sign(self._leads))
        earned = leads if luck is None else leads - _for_a(luck)
        self._score.sample = Sample.of(earned, rounds, half_wins)
        groups = np.array(batch.chunk) % GROUPS
        for team, won in enumerate((half_wins, HALF_WINS_A_SHUFFLE - half_wins)):
            self._score.half_wins[team] = np.bincount(groups, won, GROUPS)
        return self._score


def _by_shuffle(by_game: NDArray[Any]) -> NDArray[Any]:
    return by_game[::2] + by_game[1::2]


def _for_a(of_side_0: NDArray[Any]) -> Doubles:
    """By shuffle, A's total of a figure that is given for side 0 of each game."""
    return of_side_0[::2].astype(np.float64) - of_side_0[1::2]
