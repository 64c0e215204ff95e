"""A network's inputs for a batch of turns, in the form in which training keeps them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates
from shkobba_env.engine.records import Ints

Arrays: TypeAlias = dict[str, NDArray[Any]]


class Inputs(NamedTuple):
    """What a network is given for some turns, in arrays that the network itself names."""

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
