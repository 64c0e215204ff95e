"""One worker's training state. `Trainer.update` is one update, from the deal onwards."""

from collections.abc import Callable
from typing import Any

import numpy as np
from torch import Tensor

from shkobba_agents.candidates import states_of
from shkobba_agents.endgame.fifth_deal import read_opening
from shkobba_agents.endgame.last_deal import LAST_DEAL, values_at_ends
from shkobba_agents.importing.user_code import imported
from shkobba_agents.models.trainable import Trainable, seeded
from shkobba_agents.models.weights import with_prefix
from shkobba_agents.payoffs import outcomes_of, payoff_tables
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config
from shkobba_train.dealing import count_outcomes, deal_from, deal_rounds
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.endgame import position_of
from shkobba_train.league import League
from shkobba_train.learner import Learner
from shkobba_train.method import BaseMethod, Figures, Method, OfflineMethod, Update, method_of
from shkobba_train.selfplay import Rounds, Seating, play_rounds
from shkobba_train.starting import precision_of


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
        self._reward, position = own_reward(config), position_of(config)
        self.opening = read_opening(position) if position else None
        self.league = League(config.league, self.published)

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
                done = self.method.update(self.updates)
            else:
                done = self._play_and_learn(self.method, progress, random)

        # Bring the match odds, the average of the weights and the league up to date.
        for learner in self.method.learners:
            learner.finish_update(self.updates, done.outcomes.copy())
        totals = group.totals(
            {"charts/learning_rate": learning_rate, **done.figures, "moves": done.moves}
        )
        steps_before, self.steps = self.steps, self.steps + int(totals.pop("moves"))
        self.updates += 1
        self.league.remember(self.published, steps_before, self.steps)
        return {name: total / group.size for name, total in totals.items()}

    def _play_and_learn(
        self, method: Method, progress: float, random: np.random.Generator
    ) -> Update:
        # 1. Deal this worker's share of fresh rounds, each with its own score and rules.
        config, size = self.config, self.group.share(self.config.play.rounds)
        games = (
            deal_rounds(config, size, random)
            if self.opening is None
            else deal_from(self.opening, size, random)
        )
        # 2. Play them all to their end, keeping the learner's turns, and pay each side.
        rounds = self.play(games, random)
        # 3. Take gradient steps. `Learner.step` averages each over the workers.
        figures = method.learn(rounds, progress, random)
        figures = {"losses/explained_variance": _explained_variance(rounds), **figures}
        if self.opening is not None:
            return Update(figures, size * LAST_DEAL, count_outcomes(games[:0]))
        moves = int((games["history"]["size"] + config.rules.cut).sum())
        return Update(figures, moves, count_outcomes(games))

    def play(self, games: Records, random: np.random.Generator) -> Rounds:
        """Finish some rounds with the method's player and, in the league's share, an opponent."""
        assert isinstance(self.method, Method)
        play = self.config.play
        odds = self.learner.network.odds() if play.goal == "match" else None
        payoffs = payoff_tables(states_of(games), odds)
        opponent, opponent_seats = self.league.draw_opponent(len(games), random)
        forgetful = random.random((len(games), 2)) < play.no_history
        solver = Solver(0, odds) if play.solver else None
        seating = Seating(
            forgetful,
            opponent_seats,
            opponent,
            self.config.rules.target,
            solver,
            bool(play.position),
        )
        seed, player = int(random.integers(2**62)), None
        if type(self.method).player is not Method.player:  # Or else the network would run twice.
            (player := self.method.player()).reseed(seed)
        experience = play_rounds(games, seating, self.learner.network.frozen(), player, random)

        if self._reward:
            rewards = _checked_rewards(self._reward(games["result"].copy()), len(games))
            return Rounds(experience, rewards, payoffs, seating)
        if play.position:
            paid = values_at_ends(states_of(games), None)
        else:
            paid = payoffs[np.arange(len(games)), *outcomes_of(games["result"]).T]
        return Rounds(experience, np.stack([paid, -paid], axis=1), payoffs, seating)

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{prefix}.{name}": tensor
            for prefix, part in self._parts().items()
            for name, tensor in part.state_dict().items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        for prefix, part in self._parts().items():
            part.load_state_dict(with_prefix(state, f"{prefix}."))

    def _parts(self) -> dict[str, Learner | League | BaseMethod]:
        learners = {f"learner{n or ''}": each for n, each in enumerate(self.method.learners)}
        return {**learners, "league": self.league, "method": self.method}


def own_reward(config: Config) -> Callable[[Records], Any] | None:
    """The researcher's reward function, if the config names one."""
    return imported(config.play.reward, "reward") if config.play.reward else None


def _explained_variance(rounds: Rounds) -> float:
    """The share of the rewards' variance that the values of the moves played foretold."""
    experience = rounds.experience
    values = experience.values[experience.chosen]
    judged = ~experience.solved & np.isfinite(values)
    rewards = rounds.rewards[experience.games, experience.states["turn"] & 1][judged]
    variance = rewards.var() if judged.any() else 0
    return float(1 - (rewards - values[judged]).var() / variance) if variance else 0.0


def _checked_rewards(rewards: Any, games: int) -> Floats:
    if np.shape(rewards) != (games, 2):
        raise ShkobbaError(
            f"the reward function must return an array of shape ({games}, 2), by game and side, "
            f"not {np.shape(rewards)}."
        )
    if not np.isfinite(rewards).all():
        raise ShkobbaError("the reward function returned a reward that is not a finite number.")
    return np.asarray(rewards, dtype=np.float32)
