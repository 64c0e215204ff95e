"""The replay buffer of search training: the latest turns, with what the search made of them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Arrays, Inputs
from shkobba_agents.models.weights import with_prefix

_BY_TURN = "by_turn."


class ReplayBuffer:
    """Holds a network's inputs, oldest first. A turn's targets are more columns of `by_move`."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self.turns: Inputs | None = None

    def __len__(self) -> int:
        return len(self.turns.candidates.sizes) if self.turns else 0

    def extend(self, newer: Sequence[Inputs]) -> None:
        """Add some turns, and drop the oldest beyond the capacity."""
        candidates, by_turn, by_move = Inputs.joined([self.turns, *newer] if self.turns else newer)
        sizes = candidates.sizes[-self._capacity :]
        rows = int(sizes.sum())
        self.turns = Inputs(
            Candidates(starts_of(sizes), candidates.moves[-rows:]),
            {name: array[-len(sizes) :] for name, array in by_turn.items()},
            {name: array[-rows:] for name, array in by_move.items()},
        )

    def sample(self, size: int, random: np.random.Generator) -> Inputs:
        """Some turns, drawn with replacement."""
        assert self.turns is not None
        return self.turns.of_turns(random.integers(len(self), size=size))


def to_arrays(turns: Inputs) -> Arrays:
    """Some turns as flat arrays by name, for a checkpoint or for another worker."""
    by_turn = {_BY_TURN + name: array for name, array in turns.by_turn.items()}
    return {"sizes": turns.candidates.sizes} | by_turn | turns.by_move


def from_arrays(arrays: Mapping[str, NDArray[Any]]) -> Inputs:
    """The turns again, with zeros for their moves: learning needs only how rows are grouped."""
    starts = starts_of(arrays["sizes"])
    by_move = {
        name: array
        for name, array in arrays.items()
        if name != "sizes" and not name.startswith(_BY_TURN)
    }
    groups = Candidates(starts, np.zeros(starts[-1], dtype=np.int64))
    return Inputs(groups, with_prefix(arrays, _BY_TURN), by_move)
