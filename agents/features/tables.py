"""What the look ahead looks up, in place of working it out.

A card must take an equal one, so only a round's first table can show a value twice. A table is
therefore nearly a set of values: ten bits, of which bit `v` stands for the value `v + 1`. The look
keeps a second such set for the values that are doubled, which appear when their twin is taken.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.features.estimates import (
    A_CARD,
    A_SEVEN,
    A_SIX,
    DINARI,
    KARTA,
    MAJORITY,
    TIE,
)
from shkobba_env.engine.cards import DECK_SIZE, OF_VALUE, VALUES
from shkobba_env.engine.records import HAND_SIZE

_SETS, _BITS = np.arange(1 << VALUES), 1 << np.arange(VALUES)

MEMBERS = (_SETS[:, None] & _BITS > 0).astype(np.int8)
"""`(sets, VALUES)`: whether each set has each value."""
SUMS = (MEMBERS @ np.arange(1, VALUES + 1)).astype(np.int8)


def _takes() -> NDArray[np.int16]:
    worths = MEMBERS @ (A_CARD + A_SIX * (_BITS == 1 << 5) + A_SEVEN * (_BITS == 1 << 6))
    takes = np.zeros((len(_SETS), VALUES), dtype=np.int16)
    for taken in np.argsort(worths, kind="stable"):
        if 0 < SUMS[taken] <= VALUES:
            takes[_SETS & taken == taken, SUMS[taken] - 1] = taken
    return np.where(MEMBERS, _BITS, takes).astype(np.int16)


TAKES = _takes()
"""`(tables, VALUES)`: the set that each value takes. Of several sums, it is the one of most worth
in plain suits, and then the one with the highest value."""

TAKERS = MEMBERS[TAKES].transpose(0, 2, 1) @ OF_VALUE[1:]
"""`(tables, VALUES)`: the cards of the deck that would take each value off each table."""

_HELD, _POOL, _DRAWN = np.indices((HAND_SIZE + 1, DECK_SIZE + 1, HAND_SIZE))
DRAWS = ((_DRAWN < _HELD) / (_POOL - _DRAWN).clip(1)).astype(np.float32)
"""By the sizes of a hand and of the pool that it is drawn from: each draw's chance to be one given
card, if no earlier draw was."""


def _slopes(race: NDArray[np.float64], stride: int) -> NDArray[np.float64]:
    """What a card is worth in a race, judged by who gets the next `stride` of them."""
    last = len(race) - 1
    own, other = np.indices(race.shape)
    step = (last - own - other).clip(1, stride)
    won, lost = race[(own + step).clip(0, last), other], race[own, (other + step).clip(0, last)]
    return (won - lost) / (2 * step)


# As the races' tables, these are indexed by this side's count and the other's.
KARTA_SLOPES, DINARI_SLOPES = _slopes(KARTA, 3), _slopes(DINARI, 1)
MAJORITY_SLOPES, TIE_SLOPES = _slopes(MAJORITY, 1), _slopes(TIE, 1)
