"""Proximal policy optimisation (Schulman et al., 2017), over each turn's legal moves."""

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import take
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats, Ints
from shkobba_train.learner import anneal
from shkobba_train.method import Figures, Method, Rounds, averaged
from shkobba_train.methods.advantages import (
    Targets,
    estimate_by_gae,
    link_deals,
    use_all_moves,
    value_by_playouts,
    worth_playing_out,
)
from shkobba_train.selfplay import Experience


class Ppo(Method):
    def player(self) -> Agent:
        return PolicyAgent(self.learner.network)

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.ppo, rounds.experience
        entropy_weight = anneal(settings.entropy, settings.final_entropy, progress)
        policy = self._policy(experience)
        targets = self._targets(rounds, policy, random)

        steps = []
        for _ in range(settings.epochs):
            order = random.permutation(len(experience.games))
            for turns in np.array_split(order, settings.minibatches):
                parts = self._losses(experience, policy, targets, np.sort(turns))
                loss = parts["policy_loss"] + settings.value_weight * parts["value_loss"]
                loss = loss - entropy_weight * parts["entropy"]
                steps.append(self.step(loss, parts, experience, turns))
        return averaged(steps)

    def _policy(self, experience: Experience) -> Floats:
        """The network's probabilities before this update, also where the solver played."""
        policy = experience.probabilities.copy()
        if len(turns := np.flatnonzero(experience.solved)):
            candidates, rows = experience.candidates.of_turns(turns)
            logits, _ = self.learner.network.judge(take(experience.seen, turns), candidates)
            policy[rows] = candidates.softmax(logits)
        return policy

    def _targets(self, rounds: Rounds, policy: Floats, random: np.random.Generator) -> Targets:
        settings, experience = self.config.ppo, rounds.experience
        targets = estimate_by_gae(experience, rounds.rewards, settings.gae_lambda)
        if settings.advantages == "gae":
            use_all_moves(targets, experience, experience.solved, experience.values, policy)
            return targets
        with_opponent = rounds.seating.opponent_seats.sum(axis=1) > 0
        turns = (
            ~with_opponent[experience.games] | self.config.league.in_playouts
        )  # The rest keep GAE.
        unsolved = turns & ~experience.solved
        wanted, network = worth_playing_out(experience, random), self.learner.network
        values = value_by_playouts(
            experience, unsolved, wanted, network, rounds.payoffs, rounds.seating
        )
        use_all_moves(targets, experience, turns | experience.solved, values, policy)
        link_deals(targets, experience, turns, values)
        return targets

    def _losses(
        self, experience: Experience, policy: Floats, targets: Targets, turns: Ints
    ) -> dict[str, Tensor]:
        """Those of some turns. Advantages stay in points, so the entropy weight is too."""
        learner, clip, size = self.learner, self.config.ppo.clip, max(1, len(turns))
        candidates, rows = experience.candidates.of_turns(turns)
        features = learner.network.features(take(experience.seen, turns), candidates)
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
        return {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "approx_kl": divergence,
            "clipfrac": clipped,
        }
