"""Every hand that can be dealt from a few cards."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_env.engine.cards import ALL_CARDS, alike
from shkobba_env.engine.compiler import compiled, count, highest, lowest
from shkobba_env.engine.records import State, record

_MOST_HANDS = 220  # Three cards of twelve.

HANDS = record(
    ("size", np.int64), ("cards", np.int64, _MOST_HANDS), ("chances", np.float64, _MOST_HANDS)
)
Hands: TypeAlias = Any


@compiled
def unplayed(state: State) -> int:
    """The cards that are neither on the table nor in a pile."""
    return ALL_CARDS & ~(state.table | state.piles[0] | state.piles[1])


@compiled
def list_hands(pool: int, size: int, hands: Hands) -> None:
    """List the hands of `size` cards from a pool of at most twelve, each with its chance.

    Hands that differ only in plain suits are listed once, with the lowest cards.
    """
    hands.size, hands.cards[0], hands.chances[0] = size == 0, 0, 1.0
    total = float(hands.size)
    hand, untried = 0, pool if size else 0
    while hand or untried:  # A depth-first walk, in which the set `hand` is its own stack.
        if untried and count(hand) < size:
            card = untried & -untried
            untried ^= card
            if alike(lowest(card)) & pool & ~hand & (card - 1):
                continue
            hand |= card
            if count(hand) == size:
                hands.cards[hands.size], hands.chances[hands.size] = hand, _ways(pool, hand)
                total += hands.chances[hands.size]
                hands.size += 1
        else:
            card = 1 << highest(hand)
            hand ^= card
            untried = pool & -2 * card
    for index in range(hands.size):
        hands.chances[index] /= total


@compiled
def _ways(pool: int, hand: int) -> int:
    """How many hands of the pool differ from this one only in plain suits, itself included."""
    ways = 1
    while hand:
        twins = alike(lowest(hand))
        ways *= count(pool & twins) if count(pool & twins) > count(hand & twins) else 1
        hand &= ~twins
    return ways
