"""A number for each card value, as one vector. Lane `v` is for the value `v + 1`."""

import numpy as np

from shkobba_env.engine.cards import OF_VALUE, VALUES
from shkobba_env.engine.compiler import inlined
from shkobba_env.engine.compiler.vectors import Vector, counts, loader, storer, where
from shkobba_env.engine.records import Floats

WIDTH = 16
"""The lanes after the first ten are spare."""

lanes, read_ten, write_ten = loader(WIDTH), loader(VALUES, WIDTH), storer(VALUES)

CARDS = np.pad(OF_VALUE[1:], (0, WIDTH - VALUES))
_LANE = np.eye(WIDTH, dtype=np.float32)


@inlined
def only_lane(lane: int) -> Vector:
    return lanes(_LANE, lane * WIDTH)


@inlined
def by_value(cards: int) -> Vector:
    """How many of the cards have each value."""
    return counts(lanes(CARDS, 0) & cards)


@inlined
def sums_over(sets: Vector, numbers: Floats) -> Vector:
    """For each lane's set of values, the sum of their numbers."""
    sums = by_value(0)
    for value in range(VALUES):
        sums = sums + where(sets & 1 << value != 0, numbers[value], by_value(0))
    return sums
