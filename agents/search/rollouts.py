"""Rollouts: every move is played out by the model in the same believed worlds."""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates, states_of, take
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Goal
from shkobba_agents.search.beliefs import Worlds, guessed_worlds, sample_worlds, thin_worlds
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.guided import GuidedSearch, Roots
from shkobba_agents.search.playouts import play_out
from shkobba_env.engine.records import Floats, Ints, Seeds

_WEIGHED_A_WORLD = 2
"""How many more worlds are weighed by the moves seen than are played out."""

_WORLDS_AT_ONCE = 4096

_FIRST_WORLDS = 24
"""How many worlds a move gets before it may be given up a second time."""

_NARROWING = 0.4
"""What is left of `within` after those."""


class RolloutSearch(GuidedSearch):
    """Values each move by its mean result in playouts. Its budget counts worlds.

    With `within`, it searches only the moves that are so many points from the best, first by the
    critic and then by a few worlds. With `guesses`, the model's guess at the hands weighs the
    worlds, in place of its policy.
    """

    def __init__(
        self,
        model: Model,
        budget: Budget,
        anchor: float,
        goal: Goal | None = None,
        within: float | None = None,
        guesses: bool = False,
    ) -> None:
        super().__init__(model, budget, anchor, goal)
        self._within, self._guesses = within, guesses

    def evaluate(self, roots: Roots) -> Floats:
        totals, done = np.zeros_like(roots.values), 0
        for size in self.budget.portions(first=16, most=_WORLDS_AT_ONCE):
            worlds = self._worlds(roots, roots.seeds + np.uint64(done), size)
            totals += size * self._means(roots, worlds)
            done += size
        return totals / np.float32(done)

    def _worlds(self, roots: Roots, seeds: Seeds, size: int) -> Worlds:
        if self._guesses:
            factors = self.model.guess_hands(states_of(roots.views))
            return guessed_worlds(roots.views, seeds, size, factors)
        weighed = sample_worlds(roots.views, seeds, _WEIGHED_A_WORLD * size, self.model)
        return thin_worlds(weighed, seeds, size)

    def _means(self, roots: Roots, worlds: Worlds) -> Floats:
        candidates, views = roots.candidates, worlds.views
        tries, rows = candidates.of_turns(views)  # One for each world and move.
        owners = tries.turns
        if self._within is None:
            return self._sums(roots, worlds, owners, rows)

        # Likely worlds are drawn early, so the first few are taken from all over.
        places, sizes = np.arange(len(views)) - worlds.starts[views], np.diff(worlds.starts)[views]
        is_first = places * _FIRST_WORLDS % sizes < _FIRST_WORLDS
        values, hopeful = roots.values, np.ones(len(candidates.moves), dtype=np.bool_)
        sums, weights = np.zeros((2, len(values)), dtype=np.float32)
        for stage, margin in ((is_first, self._within), (~is_first, _NARROWING * self._within)):
            scores = values + self._anchor * roots.logits
            hopeful, leaders = _close_calls(candidates, np.where(hopeful, scores, -np.inf), margin)
            if len(wanted := np.flatnonzero(stage[owners] & hopeful[rows])):
                sums += self._sums(roots, worlds, owners[wanted], rows[wanted])
                weights += np.bincount(rows[wanted], worlds.weights[owners[wanted]], len(weights))
                means = np.divide(sums, weights, out=values.copy(), where=hopeful)
                # A move that was given up stays as far behind the leader as it was.
                values = np.where(hopeful, means, values + (means - values)[leaders])
        return values

    def _sums(self, roots: Roots, worlds: Worlds, owners: Ints, rows: Ints) -> Floats:
        """Play each move of `rows` out in its world of `owners`, and add up the weighed results."""
        states, turns = take(worlds.states, owners), worlds.views[owners]
        weights = worlds.weights[owners] * (1 - 2 * (states["turn"] & 1))
        first = (roots.candidates.moves[rows], roots.values[rows])
        histories = roots.histories_of(turns)
        results = play_out(self.model, states, first, roots.payoffs, turns, histories=histories)
        return np.bincount(rows, weights * results, len(roots.values)).astype(np.float32)


def _close_calls(
    candidates: Candidates, scores: Floats, margin: float
) -> tuple[NDArray[np.bool_], Ints]:
    """By row: whether it is one of several near its turn's best score, and which row has that."""
    leaders = candidates.best(scores).repeat(candidates.sizes)
    near = (scores >= scores[leaders] - margin) & np.isfinite(scores)
    return near & (candidates.total(near.astype(np.float32)) > 1).repeat(candidates.sizes), leaders
