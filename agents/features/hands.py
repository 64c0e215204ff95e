"""What the moving seat can guess of the other hands, from the unseen cards and the clues."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.by_value import WIDTH, by_value, lanes, read_ten
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.compiler import compiled, count, inlined, lowest
from shkobba_env.engine.compiler.vectors import Vector, at_least, store, total, where
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    WAYS_TO_PASS,
    Floats,
    State,
    record,
)
from shkobba_env.engine.rounds import hand_size, seat_after
from shkobba_env.engine.views import held_cut, unseen_by

PASSED_FACTORS = np.array([0.15, 0.6, 0.1], dtype=np.float32)
"""How much less likely a seat is to hold a value that it passed up, by the way in which it did."""

KNOWN = 1000.0
"""The weight of a card that a seat is known to hold: more than all the unseen cards together."""

OUTLOOK = record(
    ("weights", np.float32, (MAX_SEATS, WIDTH)),  # by seats ahead: the cards that it may hold
    ("next_holds", np.float32, WIDTH),  # the chance that the next seat holds each value
    ("draws", np.float32, (MAX_SEATS, HAND_SIZE)),  # each draw's chance to be one given card
    ("unseen", np.int64),
    ("elsewhere", np.int64),  # the unseen cards, and a cut card that another seat holds
)
Outlook: TypeAlias = Any


@compiled
def guess_hands(state: State, reading: Floats, outlook: Outlook) -> None:
    """Fill an OUTLOOK record for the seat to move. `reading` corrects the fixed guess."""
    unseen = unseen_by(state, state.turn)
    known = held_cut(state, state.turn) if state.turn != state.starter else 0
    outlook.unseen, outlook.elsewhere = count(unseen), unseen | known
    for ahead in range(1, state.rules.players):
        seat, weights = seat_after(state, state.turn, ahead), by_value(unseen)
        held, own_known = hand_size(state, seat), known * (seat == state.starter)
        draws = held - count(own_known) if held else min(HAND_SIZE, state.deck_size)
        for drawn in range(HAND_SIZE):
            outlook.draws[ahead, drawn] = (drawn < draws) / max(1, outlook.unseen - drawn)
        if 0 < held < outlook.unseen:
            weights = weights * read_ten(reading, (ahead - 1) * VALUES)
            for way in range(WAYS_TO_PASS):
                passed = state.clues.passed[seat, way] >> 1
                weights = where(passed, weights * PASSED_FACTORS[way], weights)
        weights = weights * (outlook.unseen / max(total(weights), 1e-6))
        store(outlook.weights, ahead * WIDTH, where(by_value(own_known) > 0, KNOWN, weights))
    store(outlook.next_holds, 0, holds(outlook, 1, weights_of(outlook, 1)))


@inlined
def weights_of(outlook: Outlook, ahead: int) -> Vector:
    return lanes(outlook.weights, ahead * WIDTH)


@inlined
def holds(outlook: Outlook, ahead: int, weights: Vector) -> Vector:
    """For each lane, the chance that a seat holds any of some cards, given their total weight."""
    without = at_least(1 - weights * outlook.draws[ahead, 0], 0)
    for drawn in range(1, HAND_SIZE):
        without = without * at_least(1 - weights * outlook.draws[ahead, drawn], 0)
    return where(weights < KNOWN, 1 - without, 1)


@inlined
def next_holds_any(outlook: Outlook, values: int) -> float:
    """The chance that the next seat holds any of some values, which has a bit for each lane."""
    weight, without = total(where(values, weights_of(outlook, 1), 0)), np.float32(1)
    for drawn in range(HAND_SIZE):
        without *= max(np.float32(0), np.float32(1) - weight * outlook.draws[1, drawn])
    return 1.0 if weight >= KNOWN else 1 - float(without)


@inlined
def first_choices(outlook: Outlook, ahead: int, appeals: Floats, values: int) -> Vector:
    """For each of some values, the chance that a seat holds it and none of them that appeals more.

    Ties go to the lowest value.
    """
    own, better, left = lanes(appeals, 0), by_value(0), values
    while left:
        value, left = np.uint64(lowest(left)), left & left - 1
        beaten = (own < appeals[value]) | (own == appeals[value]) & -2 << int(value)
        better = better + where(beaten, outlook.weights[ahead, value], by_value(0))
    with_own = holds(outlook, ahead, better + weights_of(outlook, ahead))
    return where(values, with_own - holds(outlook, ahead, better), 0)
