"""What the moving seat can guess of the other hands, from the unseen cards and the clues."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.estimates import worth
from shkobba_env.engine.cards import OF_VALUE, VALUES, value_of
from shkobba_env.engine.compiler import compiled, count, lowest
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

_HALF = VALUES // 2

OUTLOOK = record(
    ("weights", np.float32, (MAX_SEATS, VALUES)),  # by seats ahead: the cards that it may hold
    ("draws", np.float32, (MAX_SEATS, HAND_SIZE)),  # each draw's chance to be one given card
    ("next_weights", np.float32, (2, 1 << _HALF)),  # of each set of low values, and of high ones
    ("unseen", np.int64),
    ("elsewhere", np.int64),  # the unseen cards, and a cut card that another seat holds
    ("next_holds", np.float32, VALUES),  # the chance that the next seat holds each value
    ("card_worth", np.float32, VALUES),  # of an unseen card of each value, on average
)
Outlook: TypeAlias = Any


@compiled
def guess_hands(state: State, reading: Floats, outlook: Outlook) -> None:
    """Fill an OUTLOOK record for the seat to move. `reading` corrects the fixed guess."""
    unseen = unseen_by(state, state.turn)
    known = held_cut(state, state.turn) if state.turn != state.starter else 0
    outlook.unseen, outlook.elsewhere = count(unseen), unseen | known
    for index in range(VALUES):
        cards = outlook.elsewhere & OF_VALUE[index + 1]
        outlook.card_worth[index] = worth(cards) / max(1, count(cards))

    for ahead in range(1, state.rules.players):
        seat, weights = seat_after(state, state.turn, ahead), outlook.weights[ahead]
        held = hand_size(state, seat)
        has_known = known != 0 and seat == state.starter
        draws = held - has_known if held else min(HAND_SIZE, state.deck_size)
        for drawn in range(HAND_SIZE):
            outlook.draws[ahead, drawn] = (drawn < draws) / max(1, outlook.unseen - drawn)
        total = 0.0
        for index in range(VALUES):
            weights[index] = count(unseen & OF_VALUE[index + 1])
            if 0 < held < outlook.unseen:
                weights[index] *= reading[ahead - 1, index]
                for way in range(WAYS_TO_PASS):
                    if state.clues.passed[seat, way] >> index + 1 & 1:
                        weights[index] *= PASSED_FACTORS[way]
            total += weights[index]
        for index in range(VALUES):
            weights[index] *= outlook.unseen / max(total, 1e-6)
        if has_known:
            weights[value_of(lowest(known)) - 1] = KNOWN
    for index in range(VALUES):
        outlook.next_holds[index] = holds(outlook, 1, outlook.weights[1, index])
    for half in range(2):
        sums = outlook.next_weights[half]
        sums[0] = 0
        for values in range(1, 1 << _HALF):
            weight = outlook.weights[1, half * _HALF + lowest(values)]
            sums[values] = sums[values & values - 1] + weight


@compiled
def holds(outlook: Outlook, ahead: int, weight: float) -> float:
    """The chance that a seat holds any of some cards, given their total weight."""
    without = 1.0
    for drawn in range(HAND_SIZE):
        without *= max(0.0, 1 - weight * outlook.draws[ahead, drawn])
    return 1.0 if weight >= KNOWN else 1 - without


@compiled
def next_holds_any(outlook: Outlook, values: int) -> float:
    """The chance that the next seat holds any of some values, where bit v stands for value v."""
    low, high = values >> 1 & (1 << _HALF) - 1, values >> 1 + _HALF
    return holds(outlook, 1, outlook.next_weights[0, low] + outlook.next_weights[1, high])
