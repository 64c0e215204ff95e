"""Hash tables for compiled searches. A key is a 63-bit hash, and is trusted to be unique."""

import numpy as np

from shkobba_env.engine.cards import DIAMONDS
from shkobba_env.engine.compiler import compiled, local
from shkobba_env.engine.random import RANDOM, next_bits
from shkobba_env.engine.records import Records, record

_SLOT = record(("key", np.int64), ("value", np.float64))


def new_table(keys: int) -> Records:
    """A table with room for this many keys, each with a number."""
    return np.zeros(2 << keys.bit_length(), dtype=_SLOT)


@compiled
def mixed(key: int, word: int) -> int:
    """The key of one more number. It is never 0, which marks a free slot."""
    mixer = local(RANDOM)
    mixer.state = np.uint64(key * 0x2545F4914F6CDD1D + word)
    return int(np.int64(next_bits(mixer))) | 1


@compiled
def slot_for(table: Records, key: int) -> int:
    """Where a key is, or the free slot where it would go. The table must not be full."""
    slot = key >> 1 & len(table) - 1
    while table[slot].key != 0 and table[slot].key != key:
        slot = slot + 1 & len(table) - 1
    return slot


@compiled
def shape_of(cards: int) -> int:
    """The same number for sets of cards that differ only in plain suits."""
    plain = (cards >> 1 & DIAMONDS) + (cards >> 2 & DIAMONDS) + (cards >> 3 & DIAMONDS)
    return plain << 1 | cards & DIAMONDS
