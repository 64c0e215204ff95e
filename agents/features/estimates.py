"""The rough worth of cards, and the expected outcome of each race, as these features use them.

The baselines judge by numbers of their own, in `card_values.py`. The two began alike, and are kept
apart so that tuning a new block of features can never move a yardstick.
"""

from math import comb, sqrt, tanh

import numpy as np

from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS
from shkobba_env.engine.compiler import compiled, count

POINT = 100
"""Worths are whole hundredths of a point, so that ties are exact."""

A_CARD, A_DIAMOND, A_SEVEN, A_SIX = 6, 18, 33, 12
"""What each adds to the worth of a set. The seven of diamonds adds a whole point besides."""

_SEVENS, _SIXES = int(OF_VALUE[7]), int(OF_VALUE[6])


@compiled
def worth(cards: int) -> int:
    majors = A_SEVEN * count(cards & _SEVENS) + A_SIX * count(cards & _SIXES)
    diamonds = A_DIAMOND * count(cards & DIAMONDS) + POINT * count(cards & SEVEN_OF_DIAMONDS)
    return A_CARD * count(cards) + diamonds + majors


def _smooth_lead(lead: int, left: int, spread: float) -> float:
    """The expected point of a race in which this side leads by `lead`, with `left` cards to go."""
    if abs(lead) > left or not left:
        return float(np.sign(lead))
    return tanh(0.85 * lead / sqrt(spread * left))


def _shares_of_four(own: int, left: int) -> np.ndarray:
    """The chances of ending with 0 to 4 cards of a value, if each that is left is a coin flip."""
    return np.array([comb(left, n - own) / 2**left if n >= own else 0 for n in range(5)])


# Each table is indexed by this side's count and the other's.
KARTA, DINARI = (
    np.array(
        [
            [_smooth_lead(a - b, max(0, n - a - b), spread) for b in range(n + 1)]
            for a in range(n + 1)
        ]
    )
    for n, spread in ((DECK_SIZE, 2.2), (10, 1.1))
)
_ENDINGS = np.array([[_shares_of_four(a, max(0, 4 - a - b)) for b in range(5)] for a in range(5)])
MAJORITY = _ENDINGS @ np.sign(np.arange(5) - 2)
"""The expected point for the most of four cards."""
TIE = _ENDINGS[..., 2].copy()
"""The chance that they split two and two."""


@compiled
def expected(table: np.ndarray, own: int, other: int, cards: int) -> float:
    """Look a table up by how many of these cards each of two piles has."""
    return table[count(own & cards), count(other & cards)]


@compiled
def expected_barmila(own: int, other: int) -> float:
    by_sixes = expected(TIE, own, other, _SEVENS) * expected(MAJORITY, own, other, _SIXES)
    return expected(MAJORITY, own, other, _SEVENS) + by_sixes
