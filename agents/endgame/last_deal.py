"""The exact value of the last deal before it is dealt, for the round or for the match."""

import numpy as np

from shkobba_agents.payoffs import MatchOdds, payoff_tables
from shkobba_env.endgame.last_deal import values_paid
from shkobba_env.engine.records import Floats, Records


def values_at_ends(states: Records, odds: MatchOdds | None) -> Floats:
    """Side 0's expected payoff in states whose fifth deal is over, or whose round is."""
    rules, scores = states["rules"], states["scores"].astype(np.int64)
    stakes = ((scores[:, 0] << 16 | scores[:, 1]) << 8 | rules["target"]) << 8
    stakes |= 2 * rules["win_by"] + (states["starter"] & 1)
    _, firsts, tables = np.unique(stakes, return_index=True, return_inverse=True)
    return values_paid(states, payoff_tables(states[firsts], odds), tables)
