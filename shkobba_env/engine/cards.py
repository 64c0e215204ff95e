"""A card is a number from 0 to 39, `4 * (value - 1) + suit`. A set is the bits of an integer.

    value    10     9     8     7     6     5     4     3     2     1
    suit   ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦  ♣♠♥♦
    bit   39 36                24                             4  3  0
           0000  0000  0000  0001  0000  0000  0010  0100  0000  0000    is {3♠, 4♥, 7♦}

So `|` joins sets, `&` finds what they share, and the lowest bit is the lowest card.
"""

import numpy as np

from shkobba_env.engine.compiler import compiled

DECK_SIZE = 40
VALUES = 10
SUITS = "dhsc"
NO_CARD = -1

ALL_CARDS = (1 << DECK_SIZE) - 1
DIAMONDS = sum(1 << card for card in range(0, DECK_SIZE, 4))
PLAIN = ALL_CARDS ^ DIAMONDS
"""Hearts, spades and clubs, which score alike."""

OF_VALUE = np.array([0] + [0b1111 << 4 * below for below in range(VALUES)], dtype=np.int64)
"""The four cards of each value from 1 to 10."""

SEVEN_OF_DIAMONDS = int(OF_VALUE[7]) & DIAMONDS


def cards_in(cards: int) -> list[int]:
    """The cards of a set, by value and then by suit."""
    listed, cards = [], int(cards) & ALL_CARDS
    while cards:
        listed.append((cards & -cards).bit_length() - 1)
        cards &= cards - 1
    return listed


@compiled
def value_of(card: int) -> int:
    return (card >> 2) + 1


@compiled
def is_diamond(card: int) -> bool:
    return card & 3 == 0


@compiled
def alike(card: int) -> int:
    """The cards that score as this one does, itself included."""
    return OF_VALUE[value_of(card)] & (DIAMONDS if is_diamond(card) else PLAIN)
