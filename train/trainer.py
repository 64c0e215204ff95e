"""One worker's training state, and the update that moves it on."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np
from torch import Tensor

from shkobba_agents.candidates import states_of
from shkobba_agents.external.user_code import imported
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import with_prefix
from shkobba_agents.payoffs import OUTCOMES, outcomes_of, payoff_tables
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config
from shkobba_train.dealing import deal_rounds
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.league import League
from shkobba_train.learner import Learner
from shkobba_train.method import Method, Rounds
from shkobba_train.selfplay import Seating, play_rounds
from shkobba_train.starting import uses_bfloat16

# Each has a section of the same name in the config.
METHODS = {
    "ppo": "shkobba_train.methods.ppo:Ppo",
    "search": "shkobba_train.methods.expert_iteration:ExpertIteration",
}


class Trainer:
    """An update plays fresh rounds to their end, then learns from them.

    Its random numbers follow from the seed, the update's number and the worker's rank. So between
    updates there is no game in progress and no generator to save.
    """

    def __init__(self, config: Config, network: Network, group: ProcessGroup) -> None:
        self.config, self.group = config, group
        self.updates = self.steps = 0
        settings = getattr(config, config.method)
        self.learner = Learner(network, settings, config.network.averaging, group)
        network.low_precision = uses_bfloat16(config.precision, network.outcomes.device)
        self.method: Method = resolve_name(METHODS[config.method])(config, self.learner, group)
        self._reward = own_reward(config)
        self.league = League(config.league, self.learner.average)

    def update(self) -> dict[str, float]:
        """Play and learn once. Returns figures for TensorBoard, averaged over the workers."""
        config, group = self.config, self.group
        random = np.random.default_rng([config.seed, self.updates, group.rank])
        games = deal_rounds(config, group.share(config.play.rounds), random)
        rounds = self._play(games, random)

        progress = min(1.0, self.steps / config.steps)
        figures = {"charts/learning_rate": self.learner.set_learning_rate(progress)}
        figures |= self.method.learn(rounds, progress, random)
        self.learner.finish_update(self.updates, _count_outcomes(games))

        moves = int((games["history"]["size"] + config.rules.cut).sum())  # The cut is a move too.
        totals = group.totals(figures | {"moves": moves})
        steps_before, self.steps = self.steps, self.steps + int(totals.pop("moves"))
        self.updates += 1
        self.league.remember(self.learner.average, steps_before, self.steps)
        return {name: total / group.size for name, total in totals.items()}

    def _play(self, games: Records, random: np.random.Generator) -> Rounds:
        play = self.config.play
        odds = self.learner.network.odds() if play.goal == "match" else None
        payoffs = payoff_tables(states_of(games), odds)
        opponent, opponent_seats = self.league.draw_opponent(len(games), random)
        forgetful = random.random((len(games), 2)) < play.no_history
        solver = Solver(0, odds) if play.solver else None
        seating = Seating(forgetful, opponent_seats, opponent, self.config.rules.target, solver)
        player = self.method.player()
        player.reseed(int(random.integers(2**62)))
        experience = play_rounds(games, seating, player.assess, random)

        if self._reward:
            rewards = _checked_rewards(self._reward(games["result"].copy()), len(games))
        else:
            paid = payoffs[np.arange(len(games)), *outcomes_of(games["result"]).T]
            rewards = np.stack([paid, -paid], axis=1)
        return Rounds(experience, rewards, payoffs, seating)

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{prefix}.{name}": tensor
            for prefix, part in self._parts().items()
            for name, tensor in part.state_dict().items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        for prefix, part in self._parts().items():
            part.load_state_dict(with_prefix(state, f"{prefix}."))

    def _parts(self) -> dict[str, Learner | League | Method]:
        return {"learner": self.learner, "league": self.league, "method": self.method}


def _count_outcomes(games: Records) -> Floats:
    """How many rounds ended each way, by the starting side's points and the other's."""
    outcomes = outcomes_of(games["result"])
    first, rows = games["state"]["starter"] & 1, np.arange(len(games))
    counts = np.zeros(OUTCOMES, dtype=np.float32)
    np.add.at(counts, (outcomes[rows, first], outcomes[rows, 1 - first]), 1)
    return counts


def own_reward(config: Config) -> Callable[[Records], Any] | None:
    """The researcher's reward function, if the config names one."""
    return imported(config.play.reward, "reward") if config.play.reward else None


def _checked_rewards(rewards: Any, games: int) -> Floats:
    if np.shape(rewards) != (games, 2):
        raise ShkobbaError(
            f"the reward function must return an array of shape ({games}, 2), by game and side, "
            f"not {np.shape(rewards)}."
        )
    return np.asarray(rewards, dtype=np.float32)
