"""Ways to play worse as a person would."""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import take
from shkobba_env.engine.cards import NO_CARD, OF_VALUE, PLAIN
from shkobba_env.engine.clues import clear_clues
from shkobba_env.engine.compiler import count, kernel, local
from shkobba_env.engine.random import RANDOM, below, start_stream, uniform
from shkobba_env.engine.records import UNDECIDED, UNKNOWN, Records, Seeds
from shkobba_env.engine.views import unseen_by

FORGETTABLE = PLAIN & ~int(OF_VALUE[7])
"""The cards that a weak player may lose count of: all but the diamonds and the sevens."""


def without_history(views: Records) -> Records:
    copies = take(views, np.arange(len(views)))
    forget_history(copies, np.ones(len(views), dtype=np.bool_))
    return copies


def misremembered(
    views: Records, seeds: Seeds, chances: NDArray[np.float64], chosen: NDArray[np.bool_]
) -> Records:
    """Copies of the views. The chosen have no history, and each card mixed up by their chance."""
    copies = take(views, np.arange(len(views)))
    forget_history(copies, chosen)
    _mix_up(copies, seeds, chances * chosen)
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
