"""Random legal actions for a whole batch of masks."""

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.engine.compiler import count, kernel, local, lowest, nonzero_bytes, prefetch
from shkobba_env.engine.records import Ints, record
from shkobba_env.errors import ShkobbaError

_BLOCK = 64  # actions
_BLOCKS = -(-NUM_ACTIONS // _BLOCK)
_SCAN = record(("legal", np.int64, _BLOCKS), ("before", np.int64, _BLOCKS))
"""For each block of a mask, its legal actions as bits, and how many come before it."""


def random_actions(masks: NDArray[np.int8 | np.bool_], generator: np.random.Generator) -> Ints:
    """For each row of `(games, NUM_ACTIONS)` masks, a uniformly random legal action, or else 0."""
    masks = np.asarray(masks)
    if masks.shape[1:] != (NUM_ACTIONS,):
        raise ShkobbaError(f"expected masks of shape (games, {NUM_ACTIONS}), not {masks.shape}.")
    one_byte = masks if masks.itemsize == 1 else masks != 0
    actions = np.empty(len(masks), dtype=np.int64)
    _pick(np.ascontiguousarray(one_byte).view(np.int8), generator.random(len(masks)), actions)
    return actions


@kernel
def _pick(masks: NDArray[np.int8], draws: NDArray[np.float64], actions: Ints) -> None:
    """Masks are nearly all zeros, so they are read a block at a time, and without branches."""
    blocks = local(_SCAN)
    for row in range(len(masks)):
        prefetch(masks, row + 8)
        total = 0
        for index in range(_BLOCKS):
            first = min(index * _BLOCK, NUM_ACTIONS - _BLOCK)  # The last overlaps the one before.
            legal = nonzero_bytes(masks[row], first) & -1 << index * _BLOCK - first
            blocks.legal[index], blocks.before[index] = legal, total
            total += count(legal)

        chosen, index = int(draws[row] * total), -1
        for before in blocks.before:
            index += before <= chosen
        legal = blocks.legal[index]
        for _ in range(chosen - blocks.before[index]):
            legal &= legal - 1
        actions[row] = min(index * _BLOCK, NUM_ACTIONS - _BLOCK) + lowest(legal) if total else 0
