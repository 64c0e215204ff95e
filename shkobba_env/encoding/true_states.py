"""The true state as numbers, for a centralised critic: an observation, and the hidden hands."""

import numpy as np

from shkobba_env.encoding.observations import OBSERVATION, OBSERVATION_SIZE, write_observation
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import MAX_SEATS, Floats, Ints, Records

STATE_SIZE = OBSERVATION_SIZE + (MAX_SEATS - 1) * DECK_SIZE


def true_states(states: Records, seat: int | None = None) -> Floats:
    """`(states, STATE_SIZE)`: a seat's observation, and then the hand of each seat after it.

    The STATE records must have every hand. By default, the seat is the one to move.
    """
    seats = np.array(states["turn"] if seat is None else [seat] * len(states), dtype=np.int64)
    observations = np.empty((len(states), OBSERVATION_SIZE), dtype=np.float32)
    _observe(np.ascontiguousarray(states), seats, np.frombuffer(observations, OBSERVATION))
    players, steps = states["rules"]["players"][:, None], np.arange(1, MAX_SEATS)
    hands = np.take_along_axis(states["hands"], (seats[:, None] + steps) % players, axis=1)
    cards = (hands * (steps < players))[..., None] >> np.arange(DECK_SIZE) & 1
    return np.hstack([observations, cards.reshape(-1, STATE_SIZE - OBSERVATION_SIZE)], dtype="f4")


@kernel
def _observe(states: Records, seats: Ints, observations: Records) -> None:
    for row in range(len(states)):
        write_observation(states[row], seats[row], observations[row])
