"""Proximal policy optimisation (Schulman et al., 2017), over each turn's legal moves."""

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import take
from shkobba_agents.network import features_of
from shkobba_agents.policy import PolicyAgent
from shkobba_env.records import Floats, Ints
from shkobba_train.advantages import (
    Targets,
    estimate_by_gae,
    link_deals,
    use_all_moves,
    value_by_playouts,
)
from shkobba_train.learner import anneal
from shkobba_train.method import Figures, Method, Rounds
from shkobba_train.selfplay import Experience

_FIGURES = ("policy_loss", "value_loss", "entropy", "approx_kl", "clipfrac")


class Ppo(Method):
    def player(self) -> Agent:
        return PolicyAgent(self.learner.network)

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.ppo, rounds.experience
        entropy_weight = anneal(settings.entropy, settings.final_entropy, progress)
        policy = self._policy(experience)
        targets = self._targets(rounds, policy)

        figures = []
        for _ in range(settings.epochs):
            order = random.permutation(len(experience.games))
            for turns in np.array_split(order, settings.minibatches):
                losses = self._losses(experience, policy, targets, np.sort(turns))
                policy_loss, value_loss, entropy, *_ = losses
                self.learner.step(
                    policy_loss + settings.value_weight * value_loss - entropy_weight * entropy
                )
                figures.append([float(loss.detach()) for loss in losses])
        means = np.mean(figures, axis=0)
        return {f"losses/{name}": mean for name, mean in zip(_FIGURES, means, strict=True)}

    def _policy(self, experience: Experience) -> Floats:
        """The network's probabilities before this update, also where the solver played."""
        policy = experience.probabilities.copy()
        if len(turns := np.flatnonzero(experience.solved)):
            candidates, rows = experience.candidates.of_turns(turns)
            logits, _ = self.learner.network.judge(take(experience.seen, turns), candidates)
            policy[rows] = candidates.softmax(logits)
        return policy

    def _targets(self, rounds: Rounds, policy: Floats) -> Targets:
        settings, experience = self.config.ppo, rounds.experience
        targets = estimate_by_gae(experience, rounds.rewards, settings.gae_lambda)
        if settings.advantages == "gae":
            use_all_moves(targets, experience, experience.solved, experience.values, policy)
            return targets
        with_guest = rounds.seating.guests.sum(axis=1) > 0
        turns = ~with_guest[experience.games] | self.config.league.in_playouts  # The rest keep GAE.
        unsolved = turns & ~experience.solved
        network = self.learner.network
        values = value_by_playouts(experience, unsolved, network, rounds.payoffs, rounds.seating)
        use_all_moves(targets, experience, turns | experience.solved, values, policy)
        link_deals(targets, experience, turns, values)
        return targets

    def _losses(
        self, experience: Experience, policy: Floats, targets: Targets, turns: Ints
    ) -> tuple[Tensor, ...]:
        """The _FIGURES of some turns. Advantages stay in points, so the entropy weight is too."""
        learner, clip, size = self.learner, self.config.ppo.clip, max(1, len(turns))
        candidates, rows = experience.candidates.of_turns(turns)
        features = features_of(take(experience.seen, turns), candidates)
        advantages, weights, returns, value_weights = (
            learner.tensor(part[rows]) for part in targets
        )
        old = learner.tensor(policy[rows]).clamp(min=1e-12)

        logits, values = learner.network(learner.tensor(features))
        log_policy = learner.log_policy(logits, candidates)
        new = log_policy.exp()
        ratio = new / old
        surrogate = torch.min(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
        policy_loss = -weights.dot(surrogate) / size
        value_loss = value_weights.dot((values - returns).square()) / (2 * size)
        entropy = -new.dot(log_policy) / size
        with torch.no_grad():
            divergence = old.dot(old.log() - log_policy) / size
            clipped = weights.dot(((ratio - 1).abs() > clip).float()) / size
        return policy_loss, value_loss, entropy, divergence, clipped
