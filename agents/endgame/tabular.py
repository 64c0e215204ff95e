"""Agents that look their chances up in a strategy of the fifth deal's tree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.tree import key_of_turn, path_after
from shkobba_env.engine.cards import NO_CARD
from shkobba_env.engine.clues import rewind_deal
from shkobba_env.engine.compiler import assign, kernel
from shkobba_env.engine.records import GAME, UNKNOWN, Floats, GameRecord, Ints, Records, Seeds, View


class Lookup(NamedTuple):
    keys: Ints  # of the turns, in rising order
    starts: Ints  # the first row of each
    strategy: Floats


class TabularAgent(SearchAgent):
    """`lookup_for` gets the bytes of a GAME record with what is public of the deal's opening."""

    temperature = 1.0

    def __init__(self, lookup_for: Callable[[bytes], Lookup], seed: int | None = None) -> None:
        super().__init__(seed)
        self._lookup_for = lookup_for

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        candidates = list_candidates(states_of(views))
        probabilities = (1 / candidates.sizes[candidates.turns]).astype(np.float32)
        for turn in np.flatnonzero(candidates.sizes > 1):
            opening = np.zeros(1, dtype=GAME)
            key = _rewind(views[turn], opening[0])
            keys, starts, strategy = self._lookup_for(opening.tobytes())
            start, rows = starts[keys.searchsorted(key)], slice(*candidates.starts[turn : turn + 2])
            if (chances := strategy[start : start + rows.stop - rows.start]).any():
                probabilities[rows] = chances
        return Assessment(candidates, probabilities, np.full_like(probabilities, np.nan))


def tabulated(agent: Agent, opening: Records) -> Agent:
    """What `FifthDeal.strategy_of` makes of an agent, to play from this one opening.

    It states its chances, even for a mixture. Where the agent never gets, they are even.
    """
    deal = FifthDeal(opening)
    lookup = Lookup(*deal.first_rows, deal.strategy_of(agent).astype(np.float32))
    return TabularAgent(lambda _: lookup)


@kernel
def _rewind(view: View, opening: GameRecord) -> int:
    """Write what is public of the deal's opening, and return the key of the view's turn.

    Every turn of a deal must give the same opening, so that all follow one equilibrium.
    """
    state, path = opening.state, 0
    assign(state, view.state)
    for past in range(rewind_deal(state, view.history), view.history.size):
        path = path_after(path, view.history.moves[past])
    state.hands[0] = state.hands[1] = 0
    state.cut_card, state.cut_choice = NO_CARD, UNKNOWN
    state.last_capturer = 0  # It cannot matter: of twelve cards, one must capture.
    return key_of_turn(path, view.state.hands[view.seat])
