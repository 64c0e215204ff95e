"""How a round can end, and payoff tables, which say what each such outcome is worth.

A payoff table is indexed by side 0's points and side 1's, and says what side 0 gets. Ten diamonds
count as TEN_DIAMONDS points there, one more than a side can score otherwise.
"""

import numpy as np

from shkobba_env.engine.compiler import compiled, local
from shkobba_env.engine.records import MAX_POINTS, NOBODY, RESULT, Floats, Result, State
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS, score_round

TEN_DIAMONDS = MAX_POINTS + 1
OUTCOMES = (TEN_DIAMONDS + 1, TEN_DIAMONDS + 1)

_POINTS = np.array([*range(TEN_DIAMONDS), TEN_DIAMONDS_POINTS], dtype=np.float32)
MARGINS = _POINTS[:, None] - _POINTS
"""The payoff table for playing a round on its own."""


@compiled
def payoff(state: State, table: Floats) -> float:
    """What side 0 gets for a round that is over."""
    result: Result = local(RESULT)
    score_round(state, result)
    if result.ten_diamonds == NOBODY:
        return table[result.points[0], result.points[1]]
    return table[TEN_DIAMONDS, 0] if result.ten_diamonds == 0 else table[0, TEN_DIAMONDS]
