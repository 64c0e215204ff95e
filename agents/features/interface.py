"""What a version of the features gives to the networks, to training and to the export."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from shkobba_agents.candidates import Candidates
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.records import MAX_SEATS, Floats, Ints, Records


@dataclass(frozen=True)
class FeatureSet:
    layout: np.dtype[np.void]
    """The features of one move, as a record of float32 arrays."""
    write: Callable[[Records, Floats, Ints, Ints, Records], None]
    """A kernel that takes states, a reading, the two arrays of candidates, and rows to fill."""
    tensor_twin: str
    """The import path of the same computation in tensor operations, for the export."""
    passed_factors: Floats
    """How much less likely a seat is to hold a value, by the way in which it passed that up."""

    @property
    def size(self) -> int:
        return self.layout.itemsize // 4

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
        features = np.empty((len(candidates.moves), self.size), dtype=np.float32)
        self.write(states, reading, *candidates, np.frombuffer(features, self.layout))
        return features
