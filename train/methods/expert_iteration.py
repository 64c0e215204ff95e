"""Expert iteration (Anthony, Tian and Barber, 2017): the network learns from its own search."""

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.models.network import Network
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.mcts import TreeSearch
from shkobba_train.method import Figures, Method, Rounds, averaged
from shkobba_train.methods.advantages import Targets, link_deals, use_all_moves
from shkobba_train.methods.replay_buffer import ReplayBuffer
from shkobba_train.selfplay import Experience


class ExpertIteration(Method):
    """The workers pool their turns, so one buffer is all that a checkpoint needs."""

    _buffer = ReplayBuffer.none()

    def player(self) -> Agent:
        settings = self.config.search
        return TreeSearch(self.learner.network, Budget(settings.simulations), settings.anchor)

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.search, rounds.experience
        pooled = self.group.exchange(save(_targets_of(experience, self.learner.network)._asdict()))
        newer = [ReplayBuffer(**load(part)) for part in pooled]
        self._buffer = self._buffer.extended(newer, settings.buffer)

        steps = []  # The buffer holds no hands, so a reader learns from the new turns alone.
        for turns in np.array_split(random.permutation(len(experience.games)), settings.batches):
            parts = self._losses(random)
            loss = parts["policy_loss"] + settings.value_weight * parts["value_loss"]
            steps.append(self.step(loss, parts, experience, turns))
        return averaged(steps) | {"charts/buffer": len(self._buffer.sizes)}

    def _losses(self, random: np.random.Generator) -> dict[str, Tensor]:
        """Those of one batch. The divergence is the network's from the search."""
        learner, size = self.learner, self.group.share(self.config.search.batch)
        groups, sample = self._buffer.sample(size, random)
        searched, returns, value_weights = map(learner.tensor, sample[2:])

        logits, values = learner.network(learner.tensor(sample.features).float())
        log_policy = learner.log_policy(logits, groups)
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
        return {name: torch.from_numpy(field) for name, field in self._buffer._asdict().items()}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self._buffer = ReplayBuffer(**{name: field.numpy() for name, field in state.items()})


def _targets_of(experience: Experience, network: Network) -> ReplayBuffer:
    """The search's policy and values are the targets."""
    turns, policy = np.ones(len(experience.games), dtype=np.bool_), experience.probabilities
    targets = Targets.empty(len(policy))
    use_all_moves(targets, experience, turns, experience.values, policy)
    link_deals(targets, experience, turns, experience.values)
    features = network.features(experience.seen, experience.candidates).astype(np.float16)
    sizes = experience.candidates.sizes
    return ReplayBuffer(sizes, features, policy, targets.returns, targets.value_weights)
