"""One worker's training state. `Trainer.update` is one update, from the deal onwards."""

import numpy as np
from torch import Tensor

from shkobba_agents.models.trainable import Trainable, seeded
from shkobba_agents.models.weights import with_prefix
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.registry import method_of
from shkobba_train.updates.arena import Tally
from shkobba_train.updates.league import League
from shkobba_train.updates.learner import Learner
from shkobba_train.updates.method import BaseMethod, Figures, Method, OfflineMethod
from shkobba_train.updates.replay_buffer import ReplayBuffer
from shkobba_train.updates.selfplay import Rounds
from shkobba_train.updates.starting import precision_of

SIMULATED = "charts/simulated_moves"
"""The tag of all the moves that the workers made in one update, playouts and searches included."""


class Trainer:
    """Holds the learner, the method and the league, and moves them on one update at a time.

    An update's random numbers, torch's included, follow from the seed, the update's number and the
    worker's rank. So between updates there is no game in progress and no generator to save.
    """

    def __init__(self, config: Config, network: Trainable, group: ProcessGroup) -> None:
        self.config, self.group = config, group
        self.updates = self.steps = 0
        method, settings = method_of(config)
        self.learner = Learner(network, settings, config, group)
        network.low_precision = precision_of(config, network.outcomes.device) == "bfloat16"
        self.method = method(config, self.learner, group)
        self.episode, self.league = self.method.arena.episode, self.method.arena.league

    @property
    def published(self) -> Trainable:
        """The network that the run evaluates and saves as its agent."""
        return self.method.published.average

    def update(self) -> Figures:
        """Play and learn once. Returns figures for TensorBoard, averaged over the workers."""
        config, group = self.config, self.group
        seeds = np.random.SeedSequence([config.seed, self.updates, group.rank])
        random = np.random.default_rng(seeds)
        progress = min(1.0, self.steps / config.steps)
        for learner in self.method.learners:
            learning_rate = learner.set_learning_rate(progress)

        with seeded(int(seeds.generate_state(1)[0]), self.learner.network.outcomes.device):
            if isinstance(self.method, OfflineMethod):
                figures, tally = self.method.update(self.updates)
            else:
                figures, tally = _collect_and_learn(self.method, progress, random)

        # Bring the match odds, the average of the weights and the league up to date.
        for learner in self.method.learners:
            learner.finish_update(self.updates, tally.outcomes.copy())
        counts = {"moves": tally.moves, SIMULATED: tally.simulated}
        totals = group.totals({"charts/learning_rate": learning_rate, **figures, **counts})
        moves, simulated = int(totals.pop("moves")), totals.pop(SIMULATED)
        if not moves:
            raise ShkobbaError(
                f'the method "{config.method}" counted no moves in an update, so the run would '
                "never end. Play with self.arena.play, or call self.arena.count(moves)."
            )
        self.steps, self.updates = self.steps + moves, self.updates + 1
        self.league.remember(self.published, self.steps - moves, self.steps)
        return {name: total / group.size for name, total in totals.items()} | {SIMULATED: simulated}

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{prefix}.{name}": tensor
            for prefix, part in self._parts().items()
            for name, tensor in part.state_dict().items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        for prefix, part in self._parts().items():
            part.load_state_dict(with_prefix(state, f"{prefix}."))

    def _parts(self) -> dict[str, Learner | ReplayBuffer | League | BaseMethod]:
        learners = {f"learner{n or ''}": each for n, each in enumerate(self.method.learners)}
        buffers = {f"buffer{n}": each for n, each in enumerate(self.method.buffers)}
        return {**learners, **buffers, "league": self.league, "method": self.method}


def _collect_and_learn(
    method: Method, progress: float, random: np.random.Generator
) -> tuple[Figures, Tally]:
    # 1. Deal this worker's share of fresh episodes, play them to their end, and pay each side.
    data = method.collect(random)
    # 2. Take gradient steps. `Learner.step` averages each over the workers.
    figures = method.learn(data, progress, random)
    if isinstance(data, Rounds):
        figures = {"losses/explained_variance": _explained_variance(data), **figures}
    return figures, method.arena.take_tally()


def _explained_variance(rounds: Rounds) -> float:
    """The share of the rewards' variance that the values of the moves played foretold."""
    experience, judged = rounds.experience, ~rounds.experience.solved
    values = experience.values[experience.chosen][judged]
    rewards = rounds.rewards[experience.games, experience.states["turn"] & 1][judged]
    variance = rewards.var() if judged.any() else 0
    return float(1 - (rewards - values).var() / variance) if variance else 0.0
