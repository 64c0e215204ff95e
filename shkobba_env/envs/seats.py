"""What one seat of a game is shown: its observation, and the mask of its actions."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.observations import (
    OBSERVATION,
    OBSERVATION_SIZE,
    clear,
    write_mask,
    write_observation,
)
from shkobba_env.engine.compiler import compiled, kernel
from shkobba_env.engine.records import Floats, Ints, Records, State
from shkobba_env.episodes import Flags

Masks: TypeAlias = NDArray[np.int8]

IDLE = 0
"""The one action in Gymnasium's mask of a finished game.

A vector ignores that game's action, but a policy must draw one, and cannot from an empty mask.
"""


@compiled
def write_for_seat(state: State, seat: int, playing: bool, observation: Any, mask: Masks) -> None:
    """Fill an uninitialised observation and mask."""
    write_observation(state, seat, observation)
    clear(mask)
    if playing and seat == state.turn:
        write_mask(state, mask)


@kernel
def _write_for_seats(
    games: Records, seats: Ints, done: Flags, observations: Records, masks: Masks
) -> None:
    for row in range(len(games)):
        write_for_seat(games[row].state, seats[row], not done[row], observations[row], masks[row])


def observe_seats(games: Records, seats: Ints, done: Flags) -> tuple[Floats, Masks]:
    """New observations and masks, for one seat of each game. Where `done`, the mask is IDLE's."""
    observations = np.empty((len(games), OBSERVATION_SIZE), dtype=np.float32)
    masks = np.empty((len(games), NUM_ACTIONS), dtype=np.int8)
    _write_for_seats(games, seats, done, np.frombuffer(observations, OBSERVATION), masks)
    masks[done, IDLE] = 1
    return observations, masks
