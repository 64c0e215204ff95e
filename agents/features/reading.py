"""A reading: a network's correction of the fixed guess at the other seats' hands.

For each turn it holds one factor for each other seat and value: how much likelier than guessed that
seat is to hold that value. A second small network, the reader, makes it from the observation.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.features.by_value import read_ten, write_ten
from shkobba_env.encoding.observations import (
    OBSERVATION,
    OBSERVATION_SIZE,
    OBSERVATION_SLICES,
    write_observation,
)
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.compiler.vectors import clipped, exp
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, Floats, Ints, Records

READING = (MAX_SEATS - 1, VALUES)
"""The shape of one turn's reading: by other seat, from the next one on, and by value."""

MOST_LOG_FACTOR = 8.0
_PLAYED = OBSERVATION_SLICES["played"].start


def read_hands(states: Records, reader: Callable[[Floats], Floats] | None) -> Floats:
    """`(turns, *READING)`, from a reader that maps observations to the factors' logarithms."""
    reading = np.ones((len(states), *READING), dtype=np.float32)
    if reader is not None and len(turns := is_readable(states).nonzero()[0]):
        observations = observations_to_move(states, turns)
        _write_factors(observations, reader(observations), turns, reading)
    return reading


def is_readable(states: Records) -> NDArray[np.bool_]:
    """Where another seat may have played in this deal, and still hold cards that are in doubt."""
    readable = np.empty(len(states), dtype=np.bool_)
    _write_readable(states, readable)
    return readable


def observations_to_move(states: Records, turns: Ints | None = None) -> Floats:
    """The observations of the seats to move, `(turns, OBSERVATION_SIZE)`, in some or all states."""
    turns = np.arange(len(states)) if turns is None else turns
    observations = np.empty((len(turns), OBSERVATION_SIZE), dtype=np.float32)
    _write_observations(states, turns, np.frombuffer(observations, OBSERVATION))
    return observations


@kernel
def _write_readable(states: Records, readable: NDArray[np.bool_]) -> None:
    for turn in range(len(states)):
        state = states[turn]
        hidden = (state.deck_size > 0) | (state.rules.players > 2)
        under_way = (state.in_hands > 1) & (state.in_hands < HAND_SIZE * state.rules.players)
        readable[turn] = hidden & under_way


@kernel
def _write_observations(states: Records, turns: Ints, observations: Records) -> None:
    for index in range(len(turns)):
        state = states[turns[index]]
        write_observation(state, state.turn, observations[index])


@kernel
def _write_factors(observations: Floats, logarithms: Floats, turns: Ints, reading: Floats) -> None:
    """A seat that has played no card of this deal has given nothing away, so its factors stay 1."""
    for index in range(len(turns)):
        for first in range(0, (MAX_SEATS - 1) * VALUES, VALUES):
            if read_ten(observations[index], _PLAYED + first) > 0:
                powers = read_ten(logarithms[index], first)
                powers = clipped(powers, -MOST_LOG_FACTOR, MOST_LOG_FACTOR)
                write_ten(reading[turns[index]], first, exp(powers))
