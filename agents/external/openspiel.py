"""A policy of OpenSpiel as an agent."""

from typing import Any

import numpy as np

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_env.engine.records import Records, Seeds
from shkobba_env.errors import ShkobbaError


class OpenSpielAgent(SearchAgent):
    temperature = 1.0

    def __init__(self, policy: Any, game: Any, seed: int | None) -> None:
        super().__init__(seed)
        self._policy, self._game = policy, game

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        candidates = list_candidates(states_of(views))
        chances = np.ones(len(candidates.moves), dtype=np.float32)
        for turn in np.flatnonzero(candidates.sizes > 1):
            rows = slice(*candidates.starts[turn : turn + 2])
            stated = self._policy.action_probabilities(self._game.state_for(views[turn]))
            chances[rows] = [stated.get(action, 0) for action in candidates.actions(rows).tolist()]
            if not abs(chances[rows].sum() - 1) < 1e-3:
                raise ShkobbaError(f"the policy's chances for the legal actions are {stated}.")
        return Assessment(candidates, chances, np.full_like(chances, np.nan))


def openspiel_agent(policy: Any, game: Any = None, seed: int | None = None) -> Agent:
    """An agent that draws its moves by a policy of `python_shkobba` or `python_shkobba_endgame`.

    A policy from OpenSpiel's C++ solvers does not know its `game`, so that must be given too.
    """
    game = getattr(policy, "game", None) if game is None else game
    if not (hasattr(game, "state_for") and hasattr(policy, "action_probabilities")):
        raise ShkobbaError(
            "expected an OpenSpiel policy of python_shkobba or python_shkobba_endgame. "
            "If it has no attribute `game`, give that as the second argument."
        )
    return OpenSpielAgent(policy, game, seed)
