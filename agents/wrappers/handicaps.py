"""Ways to play worse as a person would."""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.candidates import Assessment, take
from shkobba_env.engine.cards import NO_CARD, OF_VALUE, PLAIN
from shkobba_env.engine.clues import clear_clues
from shkobba_env.engine.compiler import count, kernel, local
from shkobba_env.engine.random import RANDOM, below, start_stream, uniform
from shkobba_env.engine.records import UNDECIDED, UNKNOWN, Ints, Records, Seeds
from shkobba_env.engine.views import unseen_by
from shkobba_env.formats.view_records import as_views

FORGETTABLE = PLAIN & ~int(OF_VALUE[7])
"""The cards that a weak player may lose count of: all but the diamonds and the sevens."""


class Forgetful(Agent):
    """An agent that is shown no history."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent

    def act(self, views: Records) -> Ints:
        return self._agent.act(_without_history(as_views(views)))

    def assess(self, views: Records) -> Assessment:
        return self._agent.assess(_without_history(as_views(views)))

    def reseed(self, seed: int | None) -> None:
        self._agent.reseed(seed)

    def close(self) -> None:
        self._agent.close()


class Casual(SearchAgent):
    """Keeps no history, mixes up which cards have gone, and plays any move that seems near enough.

    `forgets` is the chance that a captured card is mixed up with an unseen one, and `slack` is how
    many points below the best a move's value may be.
    """

    def __init__(self, agent: SearchAgent, forgets: float, slack: float) -> None:
        super().__init__()
        self._agent, self._forgets, self._slack = agent, forgets, slack

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        chances, everyone = np.full(len(views), self._forgets), np.ones(len(views), dtype=np.bool_)
        remembered = misremembered(views, seeds, chances, everyone)
        candidates, _, values = self._agent.search(remembered, seeds)
        near = values >= values[candidates.best(values)][candidates.turns] - self._slack
        evenly = candidates.softmax(np.where(near, 0, -np.inf).astype(np.float32))
        probabilities = np.zeros_like(values)
        probabilities[candidates.sample(evenly, seeds)] = 1
        return Assessment(candidates, probabilities, values)


def misremembered(
    views: Records, seeds: Seeds, chances: NDArray[np.float64], chosen: NDArray[np.bool_]
) -> Records:
    """Copies of the views. The chosen have no history, and each card mixed up by their chance."""
    copies = take(views, np.arange(len(views)))
    forget_history(copies, chosen)
    _mix_up(copies, seeds, chances * chosen)
    return copies


def _without_history(views: Records) -> Records:
    copies = take(views, np.arange(len(views)))
    forget_history(copies, np.ones(len(views), dtype=np.bool_))
    return copies


@kernel
def forget_history(views: Records, chosen: NDArray[np.bool_]) -> None:
    """Make the chosen views what an app that keeps no history would send."""
    for row in range(len(views)):
        state = views[row].state
        if chosen[row] and state.cut_choice != UNDECIDED:
            views[row].history.size = 0
            clear_clues(state.clues)
            state.cut_card, state.cut_choice = NO_CARD, UNKNOWN


@kernel
def _mix_up(views: Records, seeds: Seeds, chances: NDArray[np.float64]) -> None:
    random = local(RANDOM)
    for row in range(len(views)):
        state = views[row].state
        start_stream(random, seeds[row], 0)
        for side in range(2):
            captured = state.piles[side] & FORGETTABLE
            while captured:
                card = captured & -captured
                captured ^= card
                unseen = unseen_by(state, state.turn) & FORGETTABLE
                if unseen and uniform(random) < chances[row]:
                    for _ in range(below(random, count(unseen))):
                        unseen &= unseen - 1
                    state.piles[side] ^= card | unseen & -unseen
