"""Flat Monte Carlo: try every move in the same sampled worlds, and play each to the round's end.

shkobba eval py:examples/flat_monte_carlo.py:FlatMonteCarlo greedy --rounds 200
"""

from typing import Any

import numpy as np

from shkobba_env import BatchEnv, action_of


class FlatMonteCarlo:
    def __init__(self, worlds: int = 256, seed: int | None = None) -> None:
        self.worlds = worlds
        self.generator = np.random.default_rng(seed)

    def choose(self, view: dict[str, Any]) -> str:
        moves = {action_of(move): move for move in view["legal"]}  # one move for each action
        actions = list(moves)
        if len(actions) == 1:
            return moves[actions[0]]

        seed = int(self.generator.integers(2**63))
        worlds = BatchEnv.from_views([view], worlds=self.worlds, seed=seed, compact=True)
        batch = worlds.copy(np.tile(np.arange(self.worlds), len(actions)))
        batch.step(np.repeat(actions, self.worlds))
        margins = batch.play_out()[:, view["seat"] % 2]  # at random; or pass any agent
        return moves[actions[margins.reshape(len(actions), self.worlds).mean(axis=1).argmax()]]
