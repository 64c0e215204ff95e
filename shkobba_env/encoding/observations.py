"""Observations, version 0: what a seat with perfect memory knows, as one flat vector from 0 to 1.

Everything is relative to the observing seat. "Seats" run from the observer in the order of play,
"other seats" from the next one, and sides are the observer's and then the other.
The rules `win_by`, `cut` and `queen_is_eight` have no place in this version.
"""

from itertools import accumulate
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NUM_ACTIONS, action_of
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.compiler import compiled, inlined, kernel, local, lowest
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    UNDECIDED,
    WAYS_TO_PASS,
    Floats,
    Records,
    State,
)
from shkobba_env.engine.rounds import hand_size, seat_after
from shkobba_env.engine.views import held_cut, unseen_by

ENCODING_VERSION = 0

SCORE_SCALE = 64
"""Scores and the target are divided by this: a power of two, so they can be read back exactly."""
SHKOBBA_SCALE = 32
_DECK_SCALE = 140
"""The deck is counted in 140ths, the coarsest unit from which float32 gets each size exactly."""

_OTHER_SEATS = MAX_SEATS - 1
_SIZES = {
    "hand": DECK_SIZE,
    "table": DECK_SIZE,
    "own_pile": DECK_SIZE,
    "other_pile": DECK_SIZE,
    "unseen": DECK_SIZE,
    "cut_card": DECK_SIZE,  # while it is turned up, or known to be in the starter's hand
    "played": _OTHER_SEATS * VALUES,  # by other seat: its cards of each value in this deal, / 3
    "passed": _OTHER_SEATS * WAYS_TO_PASS * VALUES,  # by other seat, way and value
    "hand_sizes": MAX_SEATS,  # by seat, / 3
    "starter": MAX_SEATS,
    "turn": MAX_SEATS,
    "deck_size": 1,  # / 40
    "at_cut": 1,
    "last_capturer": 2,
    "shkobbas": 2,  # / 32
    "scores": 2,  # / 64; past the target, both are lowered until the higher is at it
    "target": 1,  # / 64
    "rules": 4,  # four players, last_card_shkobba, cut_shown, ten_diamonds_wins
}
_STARTS = [0, *accumulate(_SIZES.values())]

OBSERVATION_SIZE = _STARTS[-1]
OBSERVATION_SLICES = MappingProxyType(
    {name: slice(_STARTS[index], _STARTS[index + 1]) for index, name in enumerate(_SIZES)}
)

OBSERVATION = np.dtype([(name, np.float32, (size,)) for name, size in _SIZES.items()])
"""The same vector as a record, so that compiled code fills it by name."""
COMPACT_OBSERVATION = np.dtype([(name, np.uint8, (size,)) for name, size in _SIZES.items()])
"""The same in bytes, which hold the numerator wherever the vector holds a fraction."""
Observation: TypeAlias = Any

_DENOMINATORS = {
    "played": HAND_SIZE,
    "hand_sizes": HAND_SIZE,
    "deck_size": _DECK_SCALE,
    "shkobbas": SHKOBBA_SCALE,
    "scores": SCORE_SCALE,
    "target": SCORE_SCALE,
}
OBSERVATION_SCALE = np.repeat(
    [1 / _DENOMINATORS.get(name, 1) for name in _SIZES], list(_SIZES.values())
).astype(np.float32)
"""`(OBSERVATION_SIZE,)` float32. A compact observation times this is exactly the usual one."""

_BIT_BYTES = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.uint8)
_BIT_FLOATS = _BIT_BYTES.astype(np.float32)
"""Each byte as eight numbers. Copying them is quicker than a loop that branches on each bit."""


@inlined
def clear(part: NDArray[Any]) -> None:
    for place in range(len(part)):
        part[place] = 0


@inlined
def _mark(part: NDArray[Any], cards: int, bits: NDArray[Any]) -> None:
    for first in range(0, DECK_SIZE, 8):
        for place in range(8):
            part[first + place] = bits[cards >> first & 0xFF, place]


@inlined
def _write_clues(state: State, seat: int, observation: Observation, bits: NDArray[Any]) -> None:
    clear(observation.played)
    clear(observation.passed)
    one_card = 1 if bits.itemsize == 1 else 1 / HAND_SIZE
    for index in range(state.rules.players - 1):
        other = seat_after(state, seat, index + 1)
        played = state.clues.played[other]
        while played:
            observation.played[index * VALUES + (lowest(played) >> 2)] += one_card
            played &= played - 1
        for way in range(WAYS_TO_PASS):
            part = observation.passed[(index * WAYS_TO_PASS + way) * VALUES :]
            values = state.clues.passed[other, way] >> 1
            for place in range(VALUES):
                part[place] = bits[values >> (place & 8) & 0xFF, place & 7]


@inlined
def _write(state: State, seat: int, observation: Observation, bits: NDArray[Any]) -> None:
    """Fill an observation of either form. `bits` is the table of that form's type."""
    side, rules = seat & 1, state.rules
    full_hand, full_deck, shkobba_scale, score_scale = (
        (1, 1, 1, 1) if bits.itemsize == 1 else (HAND_SIZE, _DECK_SCALE, SHKOBBA_SCALE, SCORE_SCALE)
    )
    _mark(observation.hand, state.hands[seat], bits)
    _mark(observation.table, state.table, bits)
    _mark(observation.own_pile, state.piles[side], bits)
    _mark(observation.other_pile, state.piles[1 - side], bits)
    _mark(observation.unseen, unseen_by(state, seat), bits)
    _mark(observation.cut_card, held_cut(state, seat), bits)
    _write_clues(state, seat, observation, bits)

    clear(observation.hand_sizes)
    clear(observation.starter)
    clear(observation.turn)
    for offset in range(rules.players):
        observation.hand_sizes[offset] = hand_size(state, seat + offset) / full_hand
    observation.starter[seat_after(state, state.starter, -seat)] = 1
    observation.turn[seat_after(state, state.turn, -seat)] = 1
    observation.deck_size[0] = state.deck_size * (_DECK_SCALE / DECK_SIZE) / full_deck
    observation.at_cut[0] = state.cut_choice == UNDECIDED
    beyond = max(0, state.scores[0] - rules.target, state.scores[1] - rules.target)
    for index in range(2):
        observation.last_capturer[index] = state.last_capturer == index ^ side
        observation.shkobbas[index] = state.shkobbas[index ^ side] / shkobba_scale
        observation.scores[index] = max(0, state.scores[index ^ side] - beyond) / score_scale
    observation.target[0] = rules.target / score_scale
    observation.rules[0] = rules.players == MAX_SEATS
    observation.rules[1] = rules.last_card_shkobba
    observation.rules[2] = rules.cut_shown
    observation.rules[3] = rules.ten_diamonds_wins


@compiled
def write_observation(state: State, seat: int, observation: Observation) -> None:
    """Fill an uninitialised OBSERVATION record. A game's state and a view's give the same."""
    _write(state, seat, observation, _BIT_FLOATS)


@compiled
def write_compact_observation(state: State, seat: int, observation: Observation) -> None:
    """Fill an uninitialised COMPACT_OBSERVATION record."""
    _write(state, seat, observation, _BIT_BYTES)


@compiled
def write_mask(state: State, mask: NDArray[np.int8]) -> None:
    """Mark the legal actions of the seat to move, in a mask that is all zeros."""
    legal = local(LEGAL)
    list_legal(state, legal)
    for index in range(legal.size):
        mask[action_of(legal.moves[index])] = 1


@kernel
def _write_all(views: Records, observations: Records, masks: NDArray[np.int8]) -> None:
    for row in range(len(views)):
        view = views[row]
        write_observation(view.state, view.seat, observations[row])
        if view.seat == view.state.turn:
            write_mask(view.state, masks[row])


def observe(views: Records) -> tuple[Floats, NDArray[np.int8]]:
    """The observations `(views, OBSERVATION_SIZE)` and action masks `(views, NUM_ACTIONS)`.

    It trusts its view records. `shkobba_env.observe` takes views in any form, and checks them.
    """
    observations = np.zeros(len(views), dtype=OBSERVATION)
    masks = np.zeros((len(views), NUM_ACTIONS), dtype=np.int8)
    _write_all(views, observations, masks)
    return observations.view(np.float32).reshape(len(views), OBSERVATION_SIZE), masks
