"""Proximal policy optimisation (Schulman et al., 2017), over each turn's legal moves."""

from functools import cached_property

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment
from shkobba_agents.models.inputs import Inputs, KeptInputs
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_train.learner import anneal
from shkobba_train.method import Figures, Method, Rounds, averaged, minibatches
from shkobba_train.methods.advantages import (
    Targets,
    estimate_by_gae,
    link_deals,
    use_all_moves,
    value_by_playouts,
    worth_playing_out,
)
from shkobba_train.methods.ppo_loss import ppo_loss
from shkobba_train.selfplay import Experience


class _TrustingPlayer(PolicyAgent):
    """Its views come straight from the engine, so it saves the time that checking them takes."""

    def assess(self, views: Records) -> Assessment:
        return self.search(views, np.zeros(len(views), dtype=np.uint64))  # A policy needs no seeds.


class Ppo(Method):
    """Advantages are in points and are not normalised, so the entropy's weight is in points."""

    @cached_property
    def _kept(self) -> KeptInputs:
        return KeptInputs()

    def player(self) -> Agent:
        return _TrustingPlayer(self.learner.network.frozen(self._kept))

    def learn(self, rounds: Rounds, progress: float, random: np.random.Generator) -> Figures:
        settings, experience = self.config.ppo, rounds.experience
        entropy_weight = anneal(settings.entropy, settings.final_entropy, progress)
        inputs, places, old_policy = self._as_played(experience)
        targets = self._targets(rounds, old_policy, random)

        steps = []
        for _ in range(settings.epochs):
            for turns in minibatches(len(experience.games), settings.minibatches, random):
                logits, values = self.learner.outputs(inputs.of_turns(places[turns]))
                loss, parts = ppo_loss(
                    logits,
                    values,
                    experience.candidates.starts,
                    turns,
                    old_policy,
                    targets,
                    clip=settings.clip,
                    value_weight=settings.value_weight,
                    entropy_weight=entropy_weight,
                )
                steps.append(self.step(loss, parts, experience, turns))
        return averaged(steps)

    def _as_played(self, experience: Experience) -> tuple[Inputs, Ints, Floats]:
        """The network's inputs, each turn's place in them, and its policy before this update.

        The inputs were kept from play, except for the solver's turns, which are judged now.
        """
        network, policy = self.learner.network, experience.probabilities.copy()
        if len(solved := np.flatnonzero(experience.solved)):
            states, candidates, histories = experience.seen_in(solved)
            logits, _ = network.frozen(self._kept).judge(states, candidates, histories)
            policy[experience.candidates.of_turns(solved)[1]] = candidates.softmax(logits)
        places = np.empty(len(experience.games), dtype=np.int64)
        places[np.argsort(experience.solved, kind="stable")] = np.arange(len(places))
        return self._kept.take(), places, policy

    def _targets(self, rounds: Rounds, policy: Floats, random: np.random.Generator) -> Targets:
        settings, experience, network = self.config.ppo, rounds.experience, self.learner.network
        targets = estimate_by_gae(experience, rounds.rewards, settings.gae_lambda)
        if settings.advantages == "gae":
            if (solved := experience.solved).any():
                use_all_moves(
                    targets, experience, solved, experience.values, policy, network.critic
                )
            return targets

        # Rounds with an opponent keep their GAE, unless it takes part in the playouts.
        alone = rounds.seating.opponent_seats.sum(axis=1) == 0
        turns = alone[experience.games] | self.config.league.in_playouts
        values = value_by_playouts(
            experience,
            turns & ~experience.solved,
            worth_playing_out(experience, random),
            network.frozen(),
            rounds.payoffs,
            rounds.seating,
        )
        use_all_moves(
            targets, experience, turns | experience.solved, values, policy, network.critic
        )
        link_deals(targets, experience, turns, values)
        return targets
