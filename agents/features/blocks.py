"""A block of features, and the blocks that one network reads."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import Candidates
from shkobba_agents.features.hands import PASSED_FACTORS
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.records import MAX_SEATS, Floats, Ints, Records


class Block(NamedTuple):
    layout: np.dtype[np.void]
    """The features of one move, as a record of float32 arrays."""
    write: Callable[[Records, Floats, Ints, Ints, Records], None]
    """A kernel that takes states, a reading, the two arrays of candidates, and rows to fill."""


class FeatureSet:
    passed_factors = PASSED_FACTORS

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        self.layout = np.dtype([part for block in blocks for part in block.layout.descr])
        self.size = self.layout.itemsize // 4

    def index(self, name: str) -> int:
        """The column at which a feature begins."""
        return self.layout.fields[name][1] // 4  # type: ignore[index]

    def inputs(self, players: int) -> int:
        """How many columns a network reads. Those for four players come last."""
        return self.size if players == 4 else self.index("others_hold")

    def columns(self, players: int) -> list[tuple[str, int]]:
        """Each of those by its feature's name and its place in it, which every version keeps."""
        names = self.layout.names or ()
        every = [(name, place) for name in names for place in range(self.layout[name].shape[0])]
        return every[: self.inputs(players)]

    def guess(self, states: Records, reading: Floats) -> Floats:
        """A reading, times the fixed factors for what each seat passed up."""
        players = states["rules"]["players"][:, None]
        seats = (states["turn"][:, None] + np.arange(1, MAX_SEATS)) % players
        ways = np.take_along_axis(states["clues"]["passed"], seats[..., None], axis=1)
        passed = ways[..., None] >> np.arange(1, VALUES + 1) & 1
        return reading * np.where(passed, self.passed_factors[:, None], 1).prod(axis=2)

    def compute(self, states: Records, reading: Floats, candidates: Candidates) -> Floats:
        """The features of every candidate, `(rows, size)`, from what its seat may know."""
        # Part of a single row would be contiguous, and numba would compile again for that type.
        rows, first = len(candidates.moves), 0
        features = np.empty((max(2, rows), self.size), dtype=np.float32)
        for block in self.blocks:
            columns = features[:, first : (first := first + block.layout.itemsize // 4)]
            block.write(states, reading, *candidates, columns.view(block.layout)[:, 0])
        return features[:rows]
