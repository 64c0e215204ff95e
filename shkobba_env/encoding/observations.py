"""Observations, version 0: what a seat with perfect memory knows, as one flat vector from 0 to 1.

Everything is relative to the observing seat. "Seats" run from the observer in the order of play,
"other seats" from the next one, and sides are the observer's and then the other.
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
Observation: TypeAlias = Any

_BITS_OF = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.float32)
"""Each byte as eight floats. Copying them is quicker than a loop that branches on each bit."""


@inlined
def clear(part: NDArray[Any]) -> None:
    for place in range(len(part)):
        part[place] = 0


@inlined
def _mark(part: Floats, cards: int) -> None:
    for first in range(0, DECK_SIZE, 8):
        for place in range(8):
            part[first + place] = _BITS_OF[cards >> first & 0xFF, place]


@inlined
def _mark_values(part: Floats, values: int) -> None:
    for place in range(VALUES):
        part[place] = _BITS_OF[values >> (place & 8) & 0xFF, place & 7]


@inlined
def _write_clues(state: State, seat: int, observation: Observation) -> None:
    clear(observation.played)
    clear(observation.passed)
    for index in range(state.rules.players - 1):
        other = seat_after(state, seat, index + 1)
        played = state.clues.played[other]
        while played:
            observation.played[index * VALUES + (lowest(played) >> 2)] += 1 / HAND_SIZE
            played &= played - 1
        for way in range(WAYS_TO_PASS):
            start = (index * WAYS_TO_PASS + way) * VALUES
            _mark_values(observation.passed[start:], state.clues.passed[other, way] >> 1)


@compiled
def write_observation(state: State, seat: int, observation: Observation) -> None:
    """Fill an uninitialised OBSERVATION record. A game's state and a view's give the same."""
    side, rules = seat & 1, state.rules
    _mark(observation.hand, state.hands[seat])
    _mark(observation.table, state.table)
    _mark(observation.own_pile, state.piles[side])
    _mark(observation.other_pile, state.piles[1 - side])
    _mark(observation.unseen, unseen_by(state, seat))
    _mark(observation.cut_card, held_cut(state, seat))
    _write_clues(state, seat, observation)

    clear(observation.hand_sizes)
    clear(observation.starter)
    clear(observation.turn)
    for offset in range(rules.players):
        observation.hand_sizes[offset] = hand_size(state, seat + offset) / HAND_SIZE
    observation.starter[seat_after(state, state.starter, -seat)] = 1
    observation.turn[seat_after(state, state.turn, -seat)] = 1
    observation.deck_size[0] = state.deck_size / DECK_SIZE
    observation.at_cut[0] = state.cut_choice == UNDECIDED
    beyond = max(0, state.scores[0] - rules.target, state.scores[1] - rules.target)
    for index in range(2):
        observation.last_capturer[index] = state.last_capturer == index ^ side
        observation.shkobbas[index] = state.shkobbas[index ^ side] / SHKOBBA_SCALE
        observation.scores[index] = max(0, state.scores[index ^ side] - beyond) / SCORE_SCALE
    observation.target[0] = rules.target / SCORE_SCALE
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
    """The observations `(views, OBSERVATION_SIZE)` and action masks `(views, NUM_ACTIONS)`."""
    observations = np.zeros(len(views), dtype=OBSERVATION)
    masks = np.zeros((len(views), NUM_ACTIONS), dtype=np.int8)
    _write_all(views, observations, masks)
    return observations.view(np.float32).reshape(len(views), OBSERVATION_SIZE), masks
