"""What a training method is. The loop, the league, logs and checkpoints are the same for all."""

from abc import ABC, abstractmethod
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_env.engine.records import Floats, Ints
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.learner import Learner
from shkobba_train.reader_loss import reading_loss
from shkobba_train.selfplay import Experience, Seating

Figures: TypeAlias = dict[str, float]
"""Numbers for TensorBoard, by tag."""


def averaged(steps: list[Figures]) -> Figures:
    return {tag: fmean(step[tag] for step in steps) for tag in steps[0]}


class Rounds(NamedTuple):
    """One worker's finished games of an update."""

    experience: Experience
    rewards: Floats  # (games, 2), by side
    payoffs: Floats  # each game's payoff table
    seating: Seating


class Method(ABC):
    """Chooses the learner's moves, and improves the network from the games."""

    def __init__(self, config: Config, learner: Learner, team: ProcessGroup) -> None:
        self.config, self.learner = config, learner
        self.group = self.team = team  # Subclasses written for the first release say `team`.

    @abstractmethod
    def player(self) -> Agent:
        """The agent for one update. The learner draws its moves from this one's probabilities."""

    @abstractmethod
    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        """Take gradient steps, as many on every worker. `progress` runs from 0 to 1."""

    def step(
        self, loss: Tensor, parts: dict[str, Tensor], experience: Experience, turns: Ints
    ) -> Figures:
        """One gradient step, in which a reader learns from these turns. `parts` are for the log."""
        if self.learner.network.reader is not None:
            parts = parts | {"reading_loss": reading_loss(self.learner, experience, turns)}
            loss = loss + parts["reading_loss"]
        self.learner.step(loss)
        return {f"losses/{name}": float(part.detach()) for name, part in parts.items()}

    def state_dict(self) -> dict[str, Tensor]:
        """What a checkpoint must hold beyond the learner. It is the same on every worker."""
        return {}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:  # noqa: B027
        pass
