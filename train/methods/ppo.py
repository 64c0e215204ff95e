"""Proximal policy optimisation (Schulman et al., 2017), over each turn's legal moves.

With `ppo.magnet` and `ppo.proximal` it is magnetic mirror descent (Sokota et al., 2023).
"""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.models.trainable import Trainable
from shkobba_env.engine.records import Floats
from shkobba_train.methods.advantages import (
    Targets,
    estimate_by_gae,
    link_deals,
    use_all_moves,
    value_by_playouts,
    worth_playing_out,
)
from shkobba_train.updates.learner import Batch, anneal, move_towards
from shkobba_train.updates.method import Figures, Method, averaged
from shkobba_train.updates.selfplay import Rounds


class Ppo(Method):
    """Advantages are in points and are not normalised, so every weight in the loss is in points."""

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.ppo, rounds.experience
        weights = {
            "policy_loss": 1.0,
            "value_loss": settings.value_weight,
            "entropy": -anneal(settings.entropy, settings.final_entropy, progress),
            "proximal_kl": settings.proximal,
            "magnet_kl": settings.magnet,
        }
        targets, log_old = self._targets(rounds, random), _log(experience.policy)
        anchors = {"proximal_kl": log_old} if settings.proximal else {}
        if settings.magnet:
            move_towards(self._magnet, self.learner.network, settings.magnet_rate)
            logits, _ = self._magnet.frozen().score(experience.inputs)
            anchors["magnet_kl"] = _log(experience.candidates.softmax(logits))

        steps = []
        for _ in range(settings.epochs):
            for batch in self.batches(rounds, settings.minibatches, random):
                parts = loss_parts(batch, targets, log_old, anchors, settings.clip)
                loss = torch.stack([weights[n] * parts[n] for n in weights if n in parts]).sum()
                steps.append(self.step(loss, parts, experience, batch.turns))
        return averaged(steps)

    def _targets(self, rounds: Rounds, random: np.random.Generator) -> Targets:
        settings, experience, network = self.config.ppo, rounds.experience, self.learner.network
        targets, solved = estimate_by_gae(rounds, settings.gae_lambda), experience.solved
        if settings.advantages == "gae":
            if solved.any():
                use_all_moves(
                    targets,
                    experience,
                    solved,
                    experience.values,
                    experience.policy,
                    network.critic,
                )
            return targets

        # Rounds with an opponent keep their GAE, unless it takes part in the playouts.
        alone = rounds.seating.opponent_seats.sum(axis=1) == 0
        turns = alone[experience.games] | self.config.league.in_playouts
        wanted = worth_playing_out(experience, random)
        drawing = random if settings.advantages == "sampled_playouts" else None
        values = value_by_playouts(
            rounds, turns & ~solved, wanted, network.frozen(), drawing, self.arena.count_playouts
        )
        use_all_moves(
            targets, experience, turns | solved, values, experience.policy, network.critic
        )
        link_deals(targets, rounds, turns, values)
        return targets

    @cached_property
    def _magnet(self) -> Trainable:
        return self.learner.network.copy()

    def state_dict(self) -> dict[str, Tensor]:
        return self._magnet.state_dict() if self.config.ppo.magnet else {}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        if state:
            self._magnet.load_state_dict(state)


def loss_parts(
    batch: Batch, targets: Targets, log_old: Floats, anchors: dict[str, Floats], clip: float
) -> dict[str, Tensor]:
    """Each part of the loss as a mean over the batch's turns, and two figures for the log.

    `anchors` has the logarithms of the policies from which the KL divergence is wanted.
    """
    advantages, policy_weights, returns, value_weights = map(batch.by_row, targets)
    log_new, log_before = batch.log_policy, batch.by_row(log_old)
    new, ratio = log_new.exp(), (log_new - log_before).exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    sums = {
        "policy_loss": -policy_weights.dot(torch.minimum(ratio * advantages, clipped * advantages)),
        "value_loss": value_weights.dot((batch.values - returns).square()) / 2,
        "entropy": -new.dot(log_new),
        **{name: new.dot(log_new - batch.by_row(each)) for name, each in anchors.items()},
        "approx_kl": log_before.exp().dot(log_before - log_new.detach()),
        "clipfrac": policy_weights.dot((ratio != clipped).float()),
    }
    return {name: total / len(batch.turns) for name, total in sums.items()}


def _log(probabilities: Floats) -> Floats:
    return np.log(probabilities.clip(1e-12))
