"""What a training method is. The loop, the league, logs and checkpoints are the same for all."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from inspect import isabstract
from pkgutil import resolve_name
from statistics import fmean
from typing import ClassVar, NamedTuple, TypeAlias

import numpy as np
from pydantic import ValidationError
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.importing.user_code import imported
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import HAND_SIZE, ROUND_MOVES, Floats, Ints
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import METHODS, Config, Optimisation
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.learner import Batch, Learner
from shkobba_train.reader_loss import reading_loss
from shkobba_train.selfplay import Experience, Rounds

Figures: TypeAlias = dict[str, float]
"""Numbers for TensorBoard, by tag."""

TURNS_A_ROUND, ROUND_BYTES = 28, 140e3
"""About how many turns a round has, and the memory that its experience takes."""


class Update(NamedTuple):
    """What one worker did in an update."""

    figures: Figures
    moves: int  # counted against the run's `steps`
    outcomes: Floats  # how many rounds ended each way, as `count_outcomes` gives it


class BaseMethod:
    """What the methods that play share with those that learn from stored data."""

    Settings: ClassVar[type[Optimisation]] = Optimisation
    """Validates a config's `options`. A method with settings of its own subclasses it."""

    def __init__(self, config: Config, learner: Learner, group: ProcessGroup) -> None:
        self.config, self.settings, self.group = config, learner.settings, group
        self.learner = self.published = learner
        """`published` is the one whose network the run evaluates and saves as its agent."""
        self.learners = [learner]

    @classmethod
    def check(cls, config: Config) -> None:
        """Raise a ShkobbaError for what would fail later. It is called before any work starts."""

    @classmethod
    def moves_an_update(cls, config: Config) -> int:
        """The most that one update adds to a run's steps."""
        moves = 2 * HAND_SIZE if config.play.position else ROUND_MOVES + config.rules.cut
        return max(config.play.rounds, config.workers) * moves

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
    def update(self, number: int) -> Update:
        """Take gradient steps, as many on every worker. The number decides on which data."""


def method_of(config: Config) -> tuple[type[Method | OfflineMethod], Optimisation]:
    """The class of the config's method, and its settings."""
    if config.method in METHODS:
        return resolve_name(METHODS[config.method].implementation), getattr(config, config.method)
    method, name = imported(config.method, "method"), f'the method "{config.method}"'
    if not (isinstance(method, type) and issubclass(method, Method | OfflineMethod)):
        raise ShkobbaError(f"{name} must be a subclass of shkobba_train.Method.")
    if isabstract(method):
        raise ShkobbaError(
            f"{name} must define {' and '.join(sorted(method.__abstractmethods__))}."
        )
    if not (isinstance(method.Settings, type) and issubclass(method.Settings, Optimisation)):
        raise ShkobbaError(f"the Settings of {name} must be a subclass of Method.Settings.")
    try:
        return method, method.Settings.model_validate(config.options)
    except ValidationError as error:
        fault = error.errors()[0]
        key, reason = ".".join(["options", *map(str, fault["loc"])]), f"{fault['msg']}."
        if fault["type"] == "extra_forbidden":
            nearest = get_close_matches(str(fault["loc"][0]), method.Settings.model_fields, 1, 0)
            reason = f'It has no such setting. Did you mean "options.{nearest[0]}"?'
        raise ShkobbaError(f'{name} refuses "{key}". {reason}') from None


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
