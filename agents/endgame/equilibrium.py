"""The agent that plays the fifth deal by its equilibrium."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.endgame.fifth_deal import FifthDeal, in_fifth_deal
from shkobba_agents.endgame.last_deal import LAST_DEAL
from shkobba_agents.endgame.tree import key_of_turn, path_after
from shkobba_agents.payoffs import MatchOdds
from shkobba_env.engine.cards import NO_CARD
from shkobba_env.engine.clues import rewind_deal
from shkobba_env.engine.compiler import assign, kernel
from shkobba_env.engine.records import GAME, UNKNOWN, Floats, GameRecord, Ints, Records, Seeds, View


class EquilibriumAgent(SearchAgent):
    """Draws its moves from the equilibrium: for the match if it has odds, else for the round."""

    temperature = 1.0

    def __init__(self, seed: int | None = None, odds: MatchOdds | None = None) -> None:
        super().__init__(seed)
        self._odds = odds

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        candidates = list_candidates(states_of(views))
        probabilities = np.ones(len(candidates.moves), dtype=np.float32)
        for turn in np.flatnonzero(candidates.sizes > 1):
            opening = np.zeros(1, dtype=GAME)
            key = _rewind(views[turn], opening[0])
            keys, starts, strategy = _solved(opening.tobytes(), self._odds)
            start, rows = starts[keys.searchsorted(key)], slice(*candidates.starts[turn : turn + 2])
            probabilities[rows] = strategy[start : start + rows.stop - rows.start]
        return Assessment(candidates, probabilities, np.full_like(probabilities, np.nan))


def knows_fifth_deal(views: Records) -> NDArray[np.bool_]:
    """Which views are in the fifth deal of two players, and have all its moves so far."""
    made = LAST_DEAL - views["state"]["in_hands"]
    return in_fifth_deal(views) & (views["history"]["size"] >= made)


@lru_cache(maxsize=64)
def _solved(opening: bytes, odds: MatchOdds | None) -> tuple[Ints, Ints, Floats]:
    """The turns' keys in order, the first row of each, and the equilibrium. About 1 MB."""
    deal = FifthDeal(np.frombuffer(bytearray(opening), dtype=GAME), odds)
    turns = deal.tree.turns[np.argsort(deal.tree.turns["key"])]
    return turns["key"].copy(), turns["start"].copy(), deal.equilibrium.astype(np.float32)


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
