"""Expert iteration (Anthony, Tian and Barber, 2017): the network learns from its own search."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import take
from shkobba_agents.models.inputs import Arrays, Inputs
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.mcts import TreeSearch
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_train.config.schema import Config
from shkobba_train.methods.advantages import Targets, link_deals, use_all_moves
from shkobba_train.updates.method import (
    ROUND_BYTES,
    TURNS_A_ROUND,
    Figures,
    Method,
    averaged,
    minibatches,
)
from shkobba_train.updates.replay_buffer import ReplayBuffer
from shkobba_train.updates.selfplay import Rounds

_BUFFERED_TURN_BYTES = 1e3


class ExpertIteration(Method):
    """A tree search plays, and the network learns its policy and values from a replay buffer."""

    @classmethod
    def memory(cls, config: Config, workers: int, turn: float, copies: int) -> dict[str, float]:
        rounds = config.steps / ROUND_MOVES + config.play.rounds
        buffered = min(config.search.buffer, rounds * TURNS_A_ROUND)
        return {
            "play.rounds": config.play.rounds / workers * ROUND_BYTES,
            "search.batch": config.search.batch / workers * turn,
            "search.buffer": buffered * _BUFFERED_TURN_BYTES * max(2, copies),
        }

    @cached_property
    def _buffer(self) -> ReplayBuffer:
        return ReplayBuffer(self.config.search.buffer, self.group)

    def player(self) -> Agent:
        settings = self.config.search
        model = self.learner.network.frozen()
        return TreeSearch(model, Budget(settings.simulations), settings.anchor)

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.search, rounds.experience
        self._buffer.add(experience.inputs, random, **_targets(rounds, self.learner.network))
        searched = np.flatnonzero(~experience.solved & (experience.candidates.sizes > 1))
        self.arena.count_playouts(take(experience.states, searched), settings.simulations)

        steps = []  # The buffer holds no hands, so a reader learns from the new turns alone.
        for turns in minibatches(len(experience.games), settings.batches, random):
            parts = self._losses(self._buffer.sample(self.group.share(settings.batch), random))
            loss = parts["policy_loss"] + settings.value_weight * parts["value_loss"]
            steps.append(self.step(loss, parts, experience, turns))
        return averaged(steps) | {"charts/buffer": len(self._buffer)}

    def _losses(self, batch: Inputs) -> dict[str, Tensor]:
        """The mean losses of a batch. The KL divergence is the network's from the search."""
        learner, size = self.learner, len(batch.candidates.sizes)
        searched, returns, value_weights = (
            learner.tensor(batch.by_move[name]) for name in ("policy", "returns", "value_weights")
        )
        logits, values = learner.outputs(batch)
        log_policy = learner.log_policy(logits, batch.candidates)
        policy_loss = -searched.dot(log_policy) / size
        value_loss = value_weights.dot((values - returns).square()) / (2 * size)
        with torch.no_grad():
            entropy = -log_policy.exp().dot(log_policy) / size
            divergence = policy_loss + searched.xlogy(searched).sum() / size
        return {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "approx_kl": divergence,
        }

    def state_dict(self) -> dict[str, Tensor]:
        return self._buffer.state_dict()

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self._buffer.load_state_dict(state)


def _targets(rounds: Rounds, network: Trainable) -> Arrays:
    """By row, the search's policy and what the critic should have said."""
    experience = rounds.experience
    turns, policy = np.ones(len(experience.games), dtype=np.bool_), experience.probabilities
    targets = Targets.empty(len(policy))
    use_all_moves(targets, experience, turns, experience.values, policy, network.critic)
    link_deals(targets, rounds, turns, experience.values)
    return {"policy": policy, "returns": targets.returns, "value_weights": targets.value_weights}
