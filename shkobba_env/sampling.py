"""Random legal actions for a whole batch of masks."""

import numpy as np
from numpy.typing import NDArray

from shkobba_env.actions import NUM_ACTIONS
from shkobba_env.compiler import kernel, local, lowest
from shkobba_env.errors import ShkobbaError
from shkobba_env.records import Ints, record

_WORD = 8  # actions
_WORDS = NUM_ACTIONS // _WORD
_BLOCK = 64  # words
_CHOICES = record(("actions", np.int16, NUM_ACTIONS))


def random_actions(masks: NDArray[np.int8 | np.bool_], generator: np.random.Generator) -> Ints:
    """For each row of `(games, NUM_ACTIONS)` masks, a uniformly random legal action, or else 0."""
    masks = np.asarray(masks)
    if masks.shape[1:] != (NUM_ACTIONS,):
        raise ShkobbaError(f"expected masks of shape (games, {NUM_ACTIONS}), not {masks.shape}.")
    one_byte = masks if masks.itemsize == 1 else masks != 0
    actions = np.empty(len(masks), dtype=np.int64)
    _pick(np.ascontiguousarray(one_byte).view("<i8"), generator.random(len(masks)), actions)
    return actions


@kernel
def _pick(words: Ints, draws: NDArray[np.float64], actions: Ints) -> None:
    """Masks are nearly all zeros, so a pass without branches first finds the words that aren't."""
    choices = local(_CHOICES).actions
    for row in range(len(words)):
        size = choices[0] = 0
        for first in range(0, _WORDS, _BLOCK):
            block, filled = words[row, first : first + _BLOCK], 0
            for index in range(len(block)):
                filled |= (block[index] != 0) << index
            while filled:
                index = lowest(filled)
                filled &= filled - 1
                word = block[index]
                while word:
                    byte = lowest(word) >> 3
                    choices[size] = (first + index) * _WORD + byte
                    size += 1
                    word &= ~(0xFF << 8 * byte)
        actions[row] = choices[int(draws[row] * size)]
