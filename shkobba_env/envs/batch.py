"""Many games in step, as plain arrays: the fastest way to play."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shkobba_env.encoding.actions import NO_MOVE, action_of, move_for
from shkobba_env.encoding.observations import OBSERVATION, clear, write_observation
from shkobba_env.engine.compiler import kernel, local, prefetch
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.envs.episodes import (
    EpisodeKind,
    Flags,
    Masks,
    Setting,
    blank_sights,
    is_match,
    observe_seats,
    open_episodes,
    open_next_episode,
    payoff,
    play_in_episode,
    read_starts,
)
from shkobba_env.errors import ShkobbaError
from shkobba_env.game import Game
from shkobba_env.inputs import action_array, generator_for, whole_number
from shkobba_env.rules import Rules, as_rules
from shkobba_env.stepping import moves_for

MAX_GAMES = 1 << 22
"""The largest batch. One step of it returns 11 GB."""

# Listing a turn's moves is much of a step's cost, so a few that a mask offers are kept for
# the next step, each as its move with its action above.
_OFFERS, _MOVE_BITS, _NO_OFFER = 8, 48, -1


class Step(NamedTuple):
    """What a batch returns. Where `done`, all but `reward` already describe the next episode."""

    observation: Floats  # (games, OBSERVATION_SIZE), as `seat` sees it
    action_mask: Masks  # (games, NUM_ACTIONS)
    seat: Ints  # (games,), the seat to move
    reward: Floats  # (games, 2), by side, for the step just made
    done: Flags  # (games,)


class BatchEnv:
    """A batch of games in which the caller plays every seat.

    `scores` and `starters` say how each episode begins: "random", one value for all the games, or
    one for each. Scores are a pair by side, below the target.
    """

    def __init__(
        self,
        num_games: int,
        rules: Rules | None = None,
        episode: EpisodeKind = "round",
        seed: int | None = None,
        *,
        scores: Setting = (0, 0),
        starters: Setting = 0,
    ) -> None:
        self.num_games = whole_number(num_games, "the number of games", 1, MAX_GAMES)
        self.rules = as_rules(rules)
        self._whole_match = is_match(episode)
        self._starts = read_starts(self.rules, self.num_games, scores, starters)
        self._generator = generator_for(seed)
        self._rows = np.arange(self.num_games)
        self._games: Records | None = None
        self._offers = np.zeros((self.num_games, _OFFERS), dtype=np.int64)

    def reset(
        self,
        seed: int | None = None,
        *,
        scores: Setting | None = None,
        starters: Setting | None = None,
    ) -> Step:
        """Begin a new episode in every game. New `scores` or `starters` hold from now on."""
        generator = self._generator if seed is None else generator_for(seed)
        given = read_starts(
            self.rules,
            self.num_games,
            (0, 0) if scores is None else scores,
            0 if starters is None else starters,
        )
        for name, setting in (("scores", scores), ("starter", starters)):
            if setting is not None:
                self._starts[name] = given[name]
        self._generator = generator
        self._games = games = new_games(self.rules, draw_seeds(generator, self.num_games))
        open_episodes(games, self._starts, self._rows, False)
        self._offers[:] = _NO_OFFER

        seats = games["state"]["turn"].astype(np.int64)
        done = np.zeros(self.num_games, dtype=np.bool_)
        rewards = np.zeros((self.num_games, 2), dtype=np.float32)
        return Step(*observe_seats(games, seats, done), seats, rewards, done)

    def step(self, actions: ArrayLike) -> Step:
        """Play one action in each game. If any is illegal, this raises and no game changes."""
        games = self._running_games()
        moves = self._moves_for(games, action_array(actions))
        step = Step(
            *blank_sights(self.num_games),
            seat=np.empty(self.num_games, dtype=np.int64),
            reward=np.zeros((self.num_games, 2), dtype=np.float32),
            done=np.empty(self.num_games, dtype=np.bool_),
        )
        observations = np.frombuffer(step.observation, OBSERVATION)
        outputs = (observations, *step[1:], self._offers)
        _step(games, self._starts, moves, self._whole_match, outputs)
        return step

    def views(self) -> Records:
        """The views of the seats to move, as an agent's `act` takes them."""
        return views_to_move(self._running_games(), self._rows)

    def game(self, index: int) -> Game:
        """A copy of one game, to look at or to play on separately."""
        index = whole_number(index, "a game's index", 0, self.num_games - 1)
        return Game.from_records(self._running_games()[index : index + 1].copy())

    def _moves_for(self, games: Records, actions: NDArray[Any]) -> Ints:
        moves = np.empty(self.num_games, dtype=np.int64)
        well_formed = actions.shape == moves.shape and actions.dtype.kind in "iu"
        if well_formed and _recall(games, self._offers, actions.astype(np.int64), moves):
            return moves
        return moves_for(games, self._rows, actions)  # It says what is wrong.

    def _running_games(self) -> Records:
        if self._games is None:
            raise ShkobbaError("no game has begun: call reset() first.")
        return self._games


@kernel
def _recall(games: Records, offers: Ints, actions: Ints, moves: Ints) -> bool:
    """Find each action's move, and say whether all are legal."""
    for row in range(len(games)):
        found = _NO_OFFER
        for slot in range(_OFFERS):
            offer = offers[row, slot]
            found = max(found, offer if offer >> _MOVE_BITS == actions[row] else _NO_OFFER)
        if found == _NO_OFFER:
            moves[row] = move_for(games[row].state, actions[row])
        else:
            moves[row] = found & ((1 << _MOVE_BITS) - 1)
        if moves[row] == NO_MOVE:
            return False
    return True


@kernel
def _step(games: Records, starts: Records, moves: Ints, whole_match: bool, outputs: Any) -> None:
    observations, masks, seats, rewards, done, offers = outputs
    legal = local(LEGAL)
    for row in range(len(games)):
        game = games[row]
        prefetch(games, row + 2)
        prefetch(observations, row + 2)  # A step returns more than the nearest caches hold.
        done[row] = play_in_episode(game, moves[row], whole_match)
        if done[row]:
            paid = payoff(game, whole_match)
            rewards[row, 0], rewards[row, 1] = paid, -paid
            open_next_episode(game, starts[row])
        seats[row] = game.state.turn
        write_observation(game.state, seats[row], observations[row])

        prefetch(masks, row + 2)
        clear(masks[row])
        list_legal(game.state, legal)
        for slot in range(_OFFERS):
            offers[row, slot] = _NO_OFFER
        for index in range(legal.size):
            action = action_of(legal.moves[index])
            masks[row, action] = 1
            offers[row, index % _OFFERS] = action << _MOVE_BITS | legal.moves[index]
