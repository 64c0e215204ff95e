"""The replay buffer of search training: the latest turns, with what the search made of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.features.v0.moves import FEATURE_SET
from shkobba_env.engine.records import Floats, Ints


class ReplayBuffer(NamedTuple):
    """Turns, oldest first. `sizes` is by turn, and the rest has one row for each legal move."""

    sizes: Ints
    features: NDArray[np.float16]
    policy: Floats
    returns: Floats
    value_weights: Floats

    @classmethod
    def none(cls) -> "ReplayBuffer":
        features = np.empty((0, FEATURE_SET.size), dtype=np.float16)
        return cls(np.empty(0, dtype=np.int64), features, *np.empty((3, 0), dtype=np.float32))

    def extended(self, newer: Sequence["ReplayBuffer"], capacity: int) -> "ReplayBuffer":
        """The latest `capacity` turns of these and the newer ones."""
        sizes, *by_row = (np.concatenate(field) for field in zip(self, *newer, strict=True))
        rows = int(sizes[-capacity:].sum())
        return ReplayBuffer(sizes[-capacity:], *(field[-rows:] for field in by_row))

    def sample(self, size: int, random: np.random.Generator) -> tuple[Candidates, "ReplayBuffer"]:
        """Some turns at random, and how their rows are grouped."""
        turns = random.integers(len(self.sizes), size=size)
        everything = Candidates(starts_of(self.sizes), np.arange(len(self.policy)))
        groups, rows = everything.of_turns(turns)
        return groups, ReplayBuffer._make([self.sizes[turns], *(field[rows] for field in self[1:])])
