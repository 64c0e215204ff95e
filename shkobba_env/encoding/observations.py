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
from shkobba_env.engine.compiler import bit_writer, compiled, inlined, kernel, local, lowest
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

_write_cards, _write_passes = bit_writer(DECK_SIZE), bit_writer(WAYS_TO_PASS * VALUES)


@inlined
def clear(part: NDArray[Any]) -> None:
    for place in range(len(part)):
        part[place] = 0


@inlined
def _write_clues(state: State, seat: int, observation: Observation, one_card: float) -> None:
    clear(observation.played)
    clear(observation.passed)
    for index in range(state.rules.players - 1):
        other = seat_after(state, seat, index + 1)
        played, passed = state.clues.played[other], 0
        while played:
            observation.played[index * VALUES + (lowest(played) >> 2)] += one_card
            played &= played - 1
        for way in range(WAYS_TO_PASS):
            passed |= state.clues.passed[other, way] >> 1 << way * VALUES
        _write_passes(observation.passed, index * WAYS_TO_PASS * VALUES, passed)


@compiled
def write_observation(state: State, seat: int, observation: Observation) -> None:
    """Fill an uninitialised record of either form. A game's state and a view's give the same."""
    is_compact = observation.hand.itemsize == 1
    side, rules = seat & 1, state.rules
    full_hand, full_deck, shkobba_scale, score_scale = (
        (1, 1, 1, 1) if is_compact else (HAND_SIZE, _DECK_SCALE, SHKOBBA_SCALE, SCORE_SCALE)
    )
    _write_cards(observation.hand, 0, state.hands[seat])
    _write_cards(observation.table, 0, state.table)
    _write_cards(observation.own_pile, 0, state.piles[side])
    _write_cards(observation.other_pile, 0, state.piles[1 - side])
    _write_cards(observation.unseen, 0, unseen_by(state, seat))
    _write_cards(observation.cut_card, 0, held_cut(state, seat))
    _write_clues(state, seat, observation, 1 / full_hand)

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
