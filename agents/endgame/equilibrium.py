"""The agent that plays the fifth deal by its equilibrium."""

from functools import lru_cache, partial

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.tabular import Lookup, TabularAgent
from shkobba_agents.payoffs import MatchOdds
from shkobba_env.endgame.last_deal import LAST_DEAL
from shkobba_env.endgame.positions import in_fifth_deal
from shkobba_env.engine.records import GAME, Records


class EquilibriumAgent(TabularAgent):
    """Draws its moves from the equilibrium: for the match if it has odds, else for the round."""

    def __init__(self, seed: int | None = None, odds: MatchOdds | None = None) -> None:
        super().__init__(partial(_solved, odds=odds), seed)


def knows_fifth_deal(views: Records) -> NDArray[np.bool_]:
    """Which views are in the fifth deal of two players, and have all its moves so far."""
    made = LAST_DEAL - views["state"]["in_hands"]
    return in_fifth_deal(views) & (views["history"]["size"] >= made)


@lru_cache(maxsize=64)
def _solved(opening: bytes, odds: MatchOdds | None) -> Lookup:
    """Each takes about 1 MB."""
    deal = FifthDeal(np.frombuffer(bytearray(opening), dtype=GAME), odds)
    return Lookup(*deal.first_rows, deal.equilibrium.astype(np.float32))
