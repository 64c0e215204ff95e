"""The last deal, solved.

With two players the unseen cards are then the other hand, so play is perfect. With four, each
sampled world is solved, and the move with the best mean is played.
"""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, take
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.search.alphabeta import WHOLE_DEAL
from shkobba_agents.search.averaging import average_over_worlds
from shkobba_agents.search.budget import Budget
from shkobba_env.engine.records import Floats, Ints, Records, Seeds

WORLDS = 32
"""How many worlds are solved with four players. An export must afford them in a browser."""

Solving: TypeAlias = bool | Literal["exact"]
"""Whether the solver plays the last deal. "exact" is for two players only."""


class Solver(SearchAgent):
    """Plays views of the last deal: for the match if it is given odds, else for the round."""

    def __init__(self, seed: int | None = None, odds: MatchOdds | None = None) -> None:
        super().__init__(seed)
        self._odds = odds

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        return average_over_worlds(views, seeds, Budget(WORLDS), depth=WHOLE_DEAL, odds=self._odds)


def in_last_deal(views: Records) -> NDArray[np.bool_]:
    return views["state"]["deck_size"] == 0


def is_solvable(views: Records) -> NDArray[np.bool_]:
    """Which views hide nothing any more: those of the last deal of two players."""
    return in_last_deal(views) & (views["state"]["rules"]["players"] == 2)


def last_deal_regrets(views: Records, actions: Ints) -> Floats:
    """The margin that each legal action gives away against perfect play; NaN unless solvable."""
    regrets = np.full(len(views), np.nan, dtype=np.float32)
    if len(turns := np.flatnonzero(is_solvable(views))):
        candidates, _, values = Solver(seed=0).assess(take(views, turns))
        played = candidates.rows_of_actions(actions[turns])
        regrets[turns] = values[candidates.best(values)] - values[played]
    return regrets
