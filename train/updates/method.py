"""What a training method is. The loop, the league, logs and checkpoints are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from statistics import fmean
from typing import Any, ClassVar, TypeAlias

import numpy as np
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.wrappers.mixture import Mixture
from shkobba_env.engine.records import Ints
from shkobba_train.config.position import episode_of
from shkobba_train.config.schema import Config, Optimisation
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.updates.arena import Arena, Tally
from shkobba_train.updates.learner import Batch, Learner
from shkobba_train.updates.reader_loss import reading_loss
from shkobba_train.updates.replay_buffer import ReplayBuffer
from shkobba_train.updates.selfplay import Experience, Rounds

Figures: TypeAlias = dict[str, float]
"""Numbers for TensorBoard, by tag."""

TURNS_A_ROUND, ROUND_BYTES = 28, 140e3
"""About how many turns a round has, and the memory that its experience takes."""


class BaseMethod:
    """What the methods that play share with those that learn from stored data."""

    Settings: ClassVar[type[Optimisation]] = Optimisation
    """Validates a config's `options`. A method with settings of its own subclasses it."""

    def __init__(self, config: Config, learner: Learner, group: ProcessGroup) -> None:
        self.config, self.settings, self.group = config, learner.settings, group
        self.learner = self.published = learner
        """`published` is the one whose network the run evaluates and saves as its agent."""
        self.learners = [learner]
        self.buffers: list[ReplayBuffer] = []
        self.arena = Arena(config, learner.network, group)

    @classmethod
    def check(cls, config: Config) -> None:
        """Raise a ShkobbaError for what would fail later. It is called before any work starts."""

    @classmethod
    def moves_an_update(cls, config: Config) -> int:
        """The most that one update adds to a run's steps."""
        return max(config.play.rounds, config.workers) * episode_of(config).moves

    @classmethod
    def memory(cls, config: Config, workers: int, turn: float, copies: int) -> dict[str, float]:
        """One worker's bytes of data, by the setting that decides them.

        A turn in a gradient step takes `turn` bytes, and saving makes `copies` of `state_dict`.
        """
        in_a_step = TURNS_A_ROUND * turn / config.ppo.minibatches
        return {"play.rounds": config.play.rounds / workers * (ROUND_BYTES + in_a_step)}

    def add_learner(self) -> Learner:
        """A copy of the network with its own optimiser. Call it in `__init__`."""
        network = self.learner.network.copy()
        self.learners.append(Learner(network, self.settings, self.config, self.group))
        return self.learners[-1]

    def add_buffer(self, capacity: int, *, reservoir: bool = False) -> ReplayBuffer:
        """A replay buffer of so many turns, which checkpoints hold. Call it in `__init__`."""
        self.buffers.append(ReplayBuffer(capacity, self.group, reservoir=reservoir))
        return self.buffers[-1]

    def evaluate(self) -> Figures:
        """Figures to log at each of the run's evaluations. They are averaged over the workers."""
        return {}

    def state_dict(self) -> dict[str, Tensor]:
        """What a checkpoint must hold beyond the learner. It is the same on every worker."""
        return {}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        pass


class Method(BaseMethod, ABC):
    """Collects data, by default games of self-play, and improves the network from it."""

    def collect(self, random: np.random.Generator) -> Any:
        """What `learn` gets in this update. Moves made outside the arena need `arena.count`."""
        games = self.arena.deal(random)
        if type(self).player is Method.player:  # Or else the network would run twice.
            return self.arena.play(games, random)
        if not isinstance(player := self.player(), Mixture):
            return self.arena.play(games, random, [player])
        seats = len(games), self.arena.episode.rules.players
        chosen = random.choice(len(player.members), seats, p=player.weights)
        return self.arena.play(games, random, player.members, chosen)

    def player(self) -> Agent:
        """The agent for one update, from whose probabilities the learner's moves are drawn.

        By default it is the network's own policy. A mixture draws for each game and seat.
        """
        return self.learner.agent()

    @abstractmethod
    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        """Take gradient steps, as many on every worker. `progress` runs from 0 to 1."""

    def batches(self, rounds: Rounds, count: int, random: np.random.Generator) -> Iterator[Batch]:
        """The turns shuffled into minibatches, each with the network's outputs as it is by then."""
        for turns in minibatches(len(rounds.experience.games), count, random):
            yield self.learner.batch(rounds.experience, turns)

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
    def update(self, number: int) -> tuple[Figures, Tally]:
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
