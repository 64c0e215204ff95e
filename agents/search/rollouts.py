"""Rollouts: every move is played out by the model in the same believed worlds."""

import numpy as np

from shkobba_agents.candidates import take
from shkobba_agents.search.beliefs import sample_worlds, thin_worlds
from shkobba_agents.search.guided import GuidedSearch, Roots
from shkobba_agents.search.playouts import play_out
from shkobba_env.engine.records import Floats, Seeds

_WEIGHED_A_WORLD = 2
"""How many more worlds are weighed by the moves seen than are played out."""

_WORLDS_AT_ONCE = 4096


class RolloutSearch(GuidedSearch):
    """Values each move by its mean result in playouts. Its budget counts worlds."""

    def evaluate(self, roots: Roots) -> Floats:
        totals, done = np.zeros_like(roots.values), 0
        for size in self.budget.portions(first=16, most=_WORLDS_AT_ONCE):
            totals += size * self._means(roots, roots.seeds + np.uint64(done), size)
            done += size
        return totals / np.float32(done)

    def _means(self, roots: Roots, seeds: Seeds, size: int) -> Floats:
        weighed = sample_worlds(roots.views, seeds, _WEIGHED_A_WORLD * size, self.model)
        worlds = thin_worlds(weighed, seeds, size)
        tries, rows = roots.candidates.of_turns(worlds.views)  # One for each world and move.
        owners = tries.turns
        states = take(worlds.states, owners)
        weights = worlds.weights[owners] * (1 - 2 * (states["turn"] & 1))
        first = (tries.moves, roots.values[rows])
        turns = worlds.views[owners]
        histories = roots.histories_of(turns)
        results = play_out(self.model, states, first, roots.payoffs, turns, histories=histories)
        return np.bincount(rows, weights * results).astype(np.float32)
