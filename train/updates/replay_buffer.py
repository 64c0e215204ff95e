"""A replay buffer of ragged turns, which all the workers fill and a checkpoint holds."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.numpy import load, save
from torch import Tensor

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Arrays, Inputs
from shkobba_agents.models.weights import with_prefix
from shkobba_env.errors import ShkobbaError
from shkobba_train.distributed.process_group import ProcessGroup

_BY_TURN, _TICKET = "by_turn.", "reservoir_ticket"


class ReplayBuffer:
    """Holds a network's inputs in half precision, with more columns of `by_move` as targets.

    It keeps the latest turns, or as a `reservoir` a uniform sample of all that were ever added.
    The workers pool their turns, so each has the same buffer, and must call `add` as often.
    """

    def __init__(self, capacity: int, group: ProcessGroup, *, reservoir: bool = False) -> None:
        self._capacity, self._group, self._is_reservoir = capacity, group, reservoir
        self.turns: Inputs | None = None

    def __len__(self) -> int:
        return len(self.turns.candidates.sizes) if self.turns else 0

    def add(self, turns: Inputs, random: np.random.Generator, **by_move: NDArray[Any]) -> None:
        """Add some turns, with arrays that have an entry for each of their rows."""
        candidates, rows = turns.candidates, len(turns.candidates.moves)
        for name, column in by_move.items():
            if np.shape(column)[:1] != (rows,):
                raise ShkobbaError(
                    f'"{name}" must have an entry for each of the {rows} rows, '
                    f"not the shape {np.shape(column)}."
                )
        by_turn = _halved(turns.by_turn)
        if self._is_reservoir:  # The turns with the highest random tickets are a uniform sample.
            by_turn[_TICKET] = random.random(len(candidates.sizes))
        own = _to_arrays(Inputs(candidates, by_turn, _halved(turns.by_move) | by_move))
        newer = [_from_arrays(load(part)) for part in self._group.exchange(save(own))]
        self.turns = Inputs.joined([self.turns, *newer] if self.turns else newer)
        if (excess := len(self) - self._capacity) > 0:
            tickets = self.turns.by_turn.get(_TICKET, np.arange(len(self)))
            self.turns = self.turns.of_turns(np.sort(tickets.argpartition(excess)[excess:]))

    def sample(self, size: int, random: np.random.Generator) -> Inputs:
        """Some turns, drawn with replacement."""
        if not self.turns or not len(self):
            raise ShkobbaError("the replay buffer is empty, so nothing can be drawn from it.")
        return self.turns.of_turns(random.integers(len(self), size=size))

    def state_dict(self) -> dict[str, Tensor]:
        arrays = _to_arrays(self.turns) if self.turns else {}
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.turns = _from_arrays({k: each.numpy() for k, each in state.items()}) if state else None


def _halved(arrays: Arrays) -> Arrays:
    return {
        name: array.astype(np.float16) if array.dtype == np.float32 else array
        for name, array in arrays.items()
    }


def _to_arrays(turns: Inputs) -> Arrays:
    """Some turns as flat arrays by name, for a checkpoint or for another worker."""
    by_turn = {_BY_TURN + name: array for name, array in turns.by_turn.items()}
    arrays = {"sizes": turns.candidates.sizes} | by_turn | turns.by_move
    return {name: np.ascontiguousarray(array) for name, array in arrays.items()}


def _from_arrays(arrays: Arrays) -> Inputs:
    """The turns again, with zeros for their moves: learning needs only how rows are grouped."""
    starts = starts_of(arrays["sizes"])
    by_move = {
        name: array
        for name, array in arrays.items()
        if name != "sizes" and not name.startswith(_BY_TURN)
    }
    groups = Candidates(starts, np.zeros(starts[-1], dtype=np.int64))
    return Inputs(groups, with_prefix(arrays, _BY_TURN), by_move)
