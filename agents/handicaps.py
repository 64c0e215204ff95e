"""Ways to play worse as a person would."""

import numpy as np
from numpy.typing import NDArray

from shkobba_env.cards import NO_CARD
from shkobba_env.clues import clear_clues
from shkobba_env.compiler import kernel
from shkobba_env.records import UNDECIDED, UNKNOWN, Records


@kernel
def forget_history(views: Records, chosen: NDArray[np.bool_]) -> None:
    """Make the chosen views what an app that keeps no history would send."""
    for row in range(len(views)):
        state = views[row].state
        if chosen[row] and state.cut_choice != UNDECIDED:
            views[row].history.size = 0
            clear_clues(state.clues)
            state.cut_card, state.cut_choice = NO_CARD, UNKNOWN
