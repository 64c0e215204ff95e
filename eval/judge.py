"""The one judge of moves, behind `rate`, `replay --agent` and the review in `play`.

It searches twice. The first search names the best move, and the second, in fresh worlds, says what
another move loses against it. One search alone would count its own noise as the player's errors.
So a single loss may be negative, and a mean of losses is not inflated.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.bot import BotAgent, build
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.search.solver import Solver, is_solvable
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_env.engine.records import Floats, Ints, Records


class Judgement(NamedTuple):
    """Losses are in points, in the actions' shape: 0 if forced, NaN if there are no values."""

    best: Ints
    """The judge's move at each turn."""
    is_best: NDArray[np.bool_]
    """Whether the action is that move's."""
    suspected: Floats
    """What it seemed to lose in the worlds that chose the best move."""
    losses: Floats
    """What it loses in fresh worlds."""


class Judge:
    """Judges by an agent's values, from the mover's view. The last deal of two is solved instead.

    A level or a network judges for the round, unless it is told otherwise, and searches every move.
    """

    def __init__(self, agent: Agent) -> None:
        if isinstance(agent, BotAgent):
            thorough = replace(agent.bot, goal=agent.bot.goal or "round", within=None, breadth=None)
            agent = build(replace(thorough, sensible=False), agent.networks)
        self.agent = agent
        self._search = SplitAgent(agent, Solver(), is_solvable)

    def judge(self, views: Records, actions: Ints, seed: int) -> Judgement:
        """Judge a legal action for each view record, `(turns,)`, or several, `(players, turns)`."""
        self._search.reseed(seed)
        candidates = list_candidates(states_of(views))
        played = np.array(list(map(candidates.rows_of_actions, np.atleast_2d(actions))))

        def search(wanted: NDArray[np.bool_]) -> Floats:
            """The probabilities and the values of all the candidates: 0 outside these turns."""
            found, turns = np.zeros((2, len(candidates.moves)), np.float32), np.flatnonzero(wanted)
            found[:, candidates.of_turns(turns)[1]] = self._search.assess(take(views, turns))[1:]
            return found

        probabilities, first = search(candidates.sizes > 1)
        best = candidates.best(probabilities)
        _, second = search((played != best).any(axis=0))
        rows = played.reshape(actions.shape)
        suspected, losses = (values[best] - values[rows] for values in (first, second))
        losses[np.isnan(suspected)] = np.nan
        return Judgement(candidates.moves[best], rows == best, suspected, losses)
