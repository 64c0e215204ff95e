"""Agents made of two, each for its own turns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.wrappers.composite import Composite
from shkobba_env.engine.records import Ints, Records
from shkobba_env.errors import ShkobbaError


class SplitAgent(Composite):
    """`special` plays the views for which `applies` is true, and `usual` the rest."""

    def __init__(
        self,
        usual: Agent,
        special: Agent,
        applies: Callable[[Records], NDArray[np.bool_]],
        seed: int | None = None,
    ) -> None:
        self._applies = applies
        super().__init__({0: usual, 1: special}, seed)

    def route(self, views: Records) -> tuple[Ints, Records]:
        return self._applies(views).astype(np.int64), views


def is_second_partner(views: Records) -> NDArray[np.bool_]:
    """Splits a side of four players: seats 2 and 3 are the partners of 0 and 1."""
    if (views["state"]["rules"]["players"] != 4).any():
        raise ShkobbaError("two agents were named for one side. Partners need four players.")
    return views["seat"] >= 2
