"""OpenSpiel's information-set Monte Carlo tree search, as a bot. It needs the `openspiel` extra.

shkobba eval py:examples/openspiel_ismcts.py:Ismcts greedy --rounds 20
"""

from typing import Any

import numpy as np
from open_spiel.python.algorithms import ismcts, mcts

from shkobba_env import action_of
from shkobba_env.openspiel import state_from_view


class Ismcts:
    def __init__(self, simulations: int = 200, seed: int | None = None) -> None:
        self.simulations = simulations
        self.chance = np.random.RandomState(np.random.MT19937(seed))

    def choose(self, view: dict[str, Any]) -> str:
        state = state_from_view(view)  # The search draws its own worlds, so this one needs no seed.
        bot = ismcts.ISMCTSBot(
            state.get_game(),
            mcts.RandomRolloutEvaluator(random_state=self.chance),
            uct_c=4.0,
            max_simulations=self.simulations,
            random_state=self.chance,
        )
        bot.set_resampler(lambda root, seat: root.resample_from_infostate(seat, self.chance.rand))
        action = bot.step(state)
        return next(move for move in view["legal"] if action_of(move) == action)
