"""A network's inputs for a batch of turns, in the form in which training keeps them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates
from shkobba_env.engine.records import Ints

Arrays: TypeAlias = dict[str, NDArray[Any]]


class Inputs(NamedTuple):
    """What a network is given for some turns, in named arrays that are its own affair."""

    candidates: Candidates
    by_turn: Arrays
    """Arrays with one row for each turn."""
    by_move: Arrays
    """Arrays with one row for each candidate."""

    @classmethod
    def joined(cls, parts: Sequence["Inputs"]) -> "Inputs":
        candidates, by_turn, by_move = zip(*parts, strict=True)
        return cls(Candidates.joined(candidates), _joined(by_turn), _joined(by_move))

    def of_turns(self, turns: Ints) -> "Inputs":
        """The inputs of some turns, in that order."""
        candidates, rows = self.candidates.of_turns(turns)
        by_turn = {name: array.take(turns, axis=0) for name, array in self.by_turn.items()}
        by_move = {name: array.take(rows, axis=0) for name, array in self.by_move.items()}
        return Inputs(candidates, by_turn, by_move)


def _joined(parts: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


class KeptInputs:
    """The inputs of many batches, one after another, in arrays that are used again after `take`.

    Copying each batch while it is in the processor's cache is quicker than joining them all later,
    and needs about half the memory.
    """

    def __init__(self) -> None:
        self._candidates: list[Candidates] = []
        self._turns = self._rows = 0
        self._by_turn: Arrays = {}
        self._by_move: Arrays = {}

    def append(self, inputs: Inputs) -> None:
        _write_from(self._turns, inputs.by_turn, self._by_turn)
        _write_from(self._rows, inputs.by_move, self._by_move)
        self._candidates.append(inputs.candidates)
        self._turns += len(inputs.candidates.starts) - 1
        self._rows += len(inputs.candidates.moves)

    def take(self) -> Inputs:
        """All that was appended since the last call. The next `append` overwrites it."""
        inputs = Inputs(
            Candidates.joined(self._candidates),
            {name: array[: self._turns] for name, array in self._by_turn.items()},
            {name: array[: self._rows] for name, array in self._by_move.items()},
        )
        self._candidates, self._turns, self._rows = [], 0, 0
        return inputs


def _write_from(start: int, new: Arrays, kept: Arrays) -> None:
    for name, array in new.items():
        stop, earlier = start + len(array), kept.get(name, array[:0])
        if name not in kept or stop > len(earlier):
            kept[name] = np.empty((stop + stop // 2, *array.shape[1:]), dtype=array.dtype)
            kept[name][:start] = earlier[:start]
        kept[name][start:stop] = array
