"""Where a method gets its games: it deals them, seats the players, pays them and counts moves."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import states_of
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_agents.importing.user_code import imported
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.payoffs import payoff_tables
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.records import HAND_SIZE, UNDECIDED, Floats, Ints, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import whole_number
from shkobba_env.outcomes import OUTCOMES
from shkobba_train.config.position import episode_of
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.updates.dealing import count_outcomes, deal_episodes
from shkobba_train.updates.league import League
from shkobba_train.updates.selfplay import Players, Rounds, Seating, play_rounds

TEACHING_WORLDS = 6
"""The worlds of the solver with four players. A network learns their mean over many turns."""


class Tally(NamedTuple):
    """One worker's work in an update."""

    moves: int  # counted against the run's `steps`
    simulated: int  # all the moves made, also those of playouts and searches
    outcomes: Floats  # how many whole rounds ended each way, as `count_outcomes` gives it


_NOTHING = Tally(0, 0, np.zeros(OUTCOMES, dtype=np.float32))


class Arena:
    """One worker's games of the run's `episode`, among the network and its `league`."""

    def __init__(self, config: Config, network: Trainable, group: ProcessGroup) -> None:
        self.episode, self.league = episode_of(config), League(config.league, network)
        self._config, self._network, self._group = config, network, group
        self._reward, self._tally = own_reward(config), _NOTHING

    def deal(self, random: np.random.Generator, size: int | None = None) -> Records:
        """Fresh game records: by default, this worker's share of `play.rounds`."""
        size = size or self._group.share(self._config.play.rounds)
        return deal_episodes(self._config, self.episode, size, random)

    def play(
        self,
        games: Records,
        random: np.random.Generator,
        players: Sequence[Agent | None] = (None,),
        chosen: ArrayLike = 0,
    ) -> Rounds:
        """Finish some games, with an opponent in the league's share, and count their moves.

        `chosen` says which of the `players` has each of the learner's seats: one number, one for
        each game, or an array `(games, seats)`. A player of None is the network.
        """
        play, seats = self._config.play, self.episode.rules.players
        by_seat = _by_seat(chosen, len(players), (len(games), seats))
        odds = self._network.odds() if play.goal == "match" else None
        payoffs, moves_before = payoff_tables(states_of(games), odds), _moves_made(games)
        guests = self.league.draw(len(games), random)
        forgetful = random.random((len(games), 2)) < play.no_history
        network = self._network.frozen()
        solver = Solver(0, odds, TEACHING_WORLDS, network) if play.solver else None
        seating = Seating(forgetful, guests, self.episode, solver)
        for seed, player in enumerate([*players, solver], int(random.integers(2**62))):
            if player is not None:
                player.reseed(seed)
        experience = play_rounds(games, seating, network, Players(players, by_seat), random)

        self.count(_moves_made(games) - moves_before)
        if self.episode.opening is None:  # Rounds from one position say nothing of match odds.
            outcomes = self._tally.outcomes + count_outcomes(games)
            self._tally = self._tally._replace(outcomes=outcomes)
        if self._reward:
            rewards = _checked_rewards(self._reward(games["result"].copy()), len(games))
            return Rounds(experience, rewards, payoffs, seating)
        paid = values_at_ends(states_of(games), odds)
        return Rounds(experience, np.stack([paid, -paid], axis=1), payoffs, seating)

    def count(self, moves: int, *, as_steps: bool = True) -> None:
        """Count moves that were made elsewhere. Without `as_steps`, they spend no budget."""
        moves, (steps, simulated, outcomes) = whole_number(moves, "moves", 0, 10**15), self._tally
        self._tally = Tally(steps + moves * as_steps, simulated + moves, outcomes)

    def count_playouts(self, states: Records, times: int = 1) -> None:
        """Count the moves from each of these states to the end of its deal, so many times."""
        first_deal = 1 + HAND_SIZE * self.episode.rules.players
        moves = np.where(states["cut_choice"] == UNDECIDED, first_deal, states["in_hands"])
        self.count(times * int(moves.sum()), as_steps=False)

    def take_tally(self) -> Tally:
        """What was counted since the last call."""
        tally, self._tally = self._tally, _NOTHING
        return tally


def own_reward(config: Config) -> Callable[[Records], Any] | None:
    """The researcher's reward function, if the config names one."""
    return imported(config.play.reward, "reward") if config.play.reward else None


def _moves_made(games: Records) -> int:
    has_cut = games["state"]["cut_choice"] != UNDECIDED
    return int(games["history"]["size"].sum() + has_cut.sum())


def _by_seat(chosen: ArrayLike, players: int, shape: tuple[int, int]) -> Ints:
    numbers = np.asarray(chosen)
    is_whole = numbers.dtype.kind in "biu" and numbers.shape in ((), shape[:1], shape)
    if not is_whole or numbers.min() < 0 or numbers.max() >= players:
        raise ShkobbaError(
            f"chosen must number the players from 0 to {players - 1}, "
            f"in the shape {shape[:1]} by game or {shape} by seat."
        )
    return np.broadcast_to(numbers.T.astype(np.int64), shape[::-1]).T


def _checked_rewards(rewards: Any, games: int) -> Floats:
    if np.shape(rewards) != (games, 2):
        raise ShkobbaError(
            f"the reward function must return an array of shape ({games}, 2), by game and side, "
            f"not {np.shape(rewards)}."
        )
    if not np.isfinite(rewards).all():
        raise ShkobbaError("the reward function returned a reward that is not a finite number.")
    return np.asarray(rewards, dtype=np.float32)
