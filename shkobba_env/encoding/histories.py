"""A round's moves as numbers, for models that ask for more than an observation."""

import numpy as np

from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import ROUND_MOVES, Ints, Records


def encode_histories(histories: Records) -> Ints:
    """`(turns, 36)` from HISTORY records: each card move's action plus one, the newest first.

    Column 0 is the previous seat's move, column 1 that of the seat before it, and so on. Zeros pad
    the end, also where an app has kept only the latest moves.
    """
    encoded = np.zeros((len(histories), ROUND_MOVES), dtype=np.int64)
    _write_histories(np.ascontiguousarray(histories), encoded)
    return encoded


@kernel
def _write_histories(histories: Records, encoded: Ints) -> None:
    for turn in range(len(histories)):
        history = histories[turn]
        for back in range(history.size):
            encoded[turn, back] = action_of(history.moves[history.size - 1 - back]) + 1
