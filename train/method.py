"""What a training method is. The loop, the league, logs and checkpoints are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from statistics import fmean
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats, Ints
from shkobba_train.config.schema import Config, Optimisation
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.learner import Learner
from shkobba_train.reader_loss import reading_loss
from shkobba_train.selfplay import Experience, Seating

Figures: TypeAlias = dict[str, float]
"""Numbers for TensorBoard, by tag."""


class Rounds(NamedTuple):
    """One worker's finished games of an update."""

    experience: Experience
    rewards: Floats  # (games, 2), by side
    payoffs: Floats  # each game's payoff table
    seating: Seating


class Update(NamedTuple):
    """What one worker did in an update."""

    figures: Figures
    moves: int  # counted against the run's `steps`
    outcomes: Floats  # how many rounds ended each way, as `count_outcomes` gives it


class BaseMethod:
    """What the methods that play share with those that learn from stored data."""

    Settings: ClassVar[type[Optimisation]] = Optimisation
    """Validates a config's `options`. A method with settings of its own subclasses it."""

    def __init__(self, config: Config, learner: Learner, team: ProcessGroup) -> None:
        self.config, self.learner, self.settings = config, learner, learner.settings
        self.group = self.team = team  # Subclasses written for the first release say `team`.

    @classmethod
    def check(cls, config: Config) -> None:
        """Raise a ShkobbaError for what would fail later. It is called before any work starts."""

    def evaluate(self) -> Figures:
        """Figures to log at each of the run's evaluations. They are averaged over the workers."""
        return {}

    def state_dict(self) -> dict[str, Tensor]:
        """What a checkpoint must hold beyond the learner. It is the same on every worker."""
        return {}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        pass


class Method(BaseMethod, ABC):
    """Chooses the learner's moves in self-play, and improves the network from the games."""

    def player(self) -> Agent:
        """The agent for one update, from whose probabilities the learner's moves are drawn.

        By default it is the network's own policy.
        """
        return PolicyAgent(self.learner.network.frozen())

    @abstractmethod
    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        """Take gradient steps, as many on every worker. `progress` runs from 0 to 1."""

    def step(
        self, loss: Tensor, parts: Mapping[str, Tensor | float], experience: Experience, turns: Ints
    ) -> Figures:
        """Take one gradient step, and return `parts` as figures for the log.

        If the network has a reader, that learns from these turns of the experience as well.
        """
        if self.learner.network.spec.reader:
            misreading = reading_loss(self.learner, experience, turns)
            loss, parts = loss + misreading, {**parts, "reading_loss": misreading}
        self.learner.step(loss)
        return as_figures(parts)


class OfflineMethod(BaseMethod, ABC):
    """Learns from stored data, and plays no games."""

    @abstractmethod
    def update(self, number: int) -> Update:
        """Take gradient steps, as many on every worker. The number decides on which data."""


def as_figures(losses: Mapping[str, Tensor | float]) -> Figures:
    return {
        f"losses/{name}": float(loss.detach() if isinstance(loss, Tensor) else loss)
        for name, loss in losses.items()
    }


def averaged(steps: list[Figures]) -> Figures:
    return {tag: fmean(step[tag] for step in steps) for tag in steps[0]}


def minibatches(turns: int, count: int, random: np.random.Generator) -> list[Ints]:
    """The turns' numbers, shuffled into `count` sorted parts.

    Where there are too few, turns are used again, since some layers need two rows to train on.
    """
    order = np.resize(random.permutation(turns), max(turns, 2 * count))
    return [np.sort(part) for part in np.array_split(order, count)]
