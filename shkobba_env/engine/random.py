"""Random numbers for compiled code (SplitMix64). A generator is a record that its user holds."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.compiler import compiled
from shkobba_env.engine.records import Seeds, record

RANDOM = record(("state", np.uint64))
Random: TypeAlias = Any


def draw_seeds(generator: np.random.Generator, size: int) -> Seeds:
    """Draw a seed for each row of a batch. They are the same however the batch is split."""
    return np.asarray(generator.bit_generator.random_raw(size), dtype=np.uint64)


@compiled
def next_bits(random: Random) -> np.uint64:
    random.state += np.uint64(0x9E3779B97F4A7C15)
    bits = random.state
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@compiled
def start_stream(random: Random, seed: np.uint64, stream: int) -> None:
    """Seed a generator so that nearby seeds and nearby streams give unrelated numbers."""
    random.state = seed
    random.state = next_bits(random) ^ np.uint64(stream)
    random.state = next_bits(random)


@compiled
def below(random: Random, bound: int) -> int:
    """A whole number from 0 to `bound - 1`. The bias is at most `bound` in 2**32."""
    return int(np.int64(next_bits(random) >> np.uint64(32))) * bound >> 32


@compiled
def uniform(random: Random) -> float:
    """A number from 0 up to, but not including, 1."""
    return float(next_bits(random) >> np.uint64(11)) * 2.0**-53


@compiled
def shuffle(random: Random, cards: NDArray[np.int8], start: int, stop: int) -> None:
    """Fill `cards[start:stop]` with a uniform draw from `cards[start:]`, by swapping."""
    for place in range(start, stop):
        other = place + below(random, len(cards) - place)
        cards[place], cards[other] = cards[other], cards[place]
