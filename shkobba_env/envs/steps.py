"""One step of a batch, in its usual form and its compact one: what it returns, and its kernels.

Listing a turn's moves is much of a step's cost. So each game keeps its first few legal moves for
the next step, as *offers*: a move with its action in the bits above, so that offers sort by action.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NO_MOVE, NUM_ACTIONS, action_of, move_for
from shkobba_env.encoding.observations import (
    COMPACT_OBSERVATION,
    OBSERVATION,
    OBSERVATION_SIZE,
    clear,
    write_compact_observation,
    write_observation,
)
from shkobba_env.encoding.sampling import random_actions
from shkobba_env.engine.compiler import inlined, kernel, local, prefetch
from shkobba_env.engine.moves import LEGAL, Legal, list_legal
from shkobba_env.engine.records import Floats, Ints, Records, State
from shkobba_env.envs.episodes import Flags, Masks, open_next_episode, payoff, play_in_episode
from shkobba_env.envs.threads import share_rows

OFFERS, NO_OFFER = 8, -1
_MOVE_BITS = 48
_MOVE = (1 << _MOVE_BITS) - 1


class Step(NamedTuple):
    """What a batch returns. Where `done`, all but `reward` already describe the next episode."""

    observation: Floats  # (games, OBSERVATION_SIZE), as `seat` sees it
    action_mask: Masks  # (games, NUM_ACTIONS)
    seat: Ints  # (games,), the seat to move
    reward: Floats  # (games, 2), by side, for the step just made
    done: Flags  # (games,)

    def random_actions(self, generator: np.random.Generator) -> Ints:
        """A uniformly random legal action for each game."""
        return random_actions(self.action_mask, generator)


class CompactStep(NamedTuple):
    """What a compact batch returns. The next step may overwrite its arrays.

    Game `g` may play `legal_actions[legal_starts[g] : legal_starts[g + 1]]`, which rise.
    """

    observation: NDArray[np.uint8]  # (games, OBSERVATION_SIZE), to multiply by OBSERVATION_SCALE
    legal_actions: Ints
    legal_starts: Ints  # (games + 1,)
    seat: Ints
    reward: Floats
    done: Flags

    def random_actions(self, generator: np.random.Generator) -> Ints:
        """A uniformly random legal action for each game: the one that a `Step` would draw."""
        sizes = self.legal_starts[1:] - self.legal_starts[:-1]
        places = (generator.random(len(sizes)) * sizes).astype(np.int64)
        return self.legal_actions.take(self.legal_starts[:-1] + places)


class Play(NamedTuple):
    """What the kernels work on. With no `moves`, they only describe the games as they stand."""

    games: Records
    starts: Records
    moves: Ints
    whole_match: bool
    offers: Ints  # (games, OFFERS)


def usual_step(play: Play, threads: int) -> Step:
    games = len(play.games)
    observations = np.empty((games, OBSERVATION_SIZE), dtype=np.float32)
    masks, outcome = np.empty((games, NUM_ACTIONS), dtype=np.int8), _blank_outcome(games)
    records = np.frombuffer(observations, OBSERVATION)
    share_rows(_step, games, threads, *play, records, masks, *outcome)
    return Step(observations, masks, *outcome)


def compact_step(play: Play, threads: int, observations: NDArray[np.uint8]) -> CompactStep:
    games = len(play.games)
    starts, outcome = np.empty(games + 1, dtype=np.int64), _blank_outcome(games)
    records = np.frombuffer(observations, COMPACT_OBSERVATION)
    total = sum(share_rows(_step_compactly, games, threads, *play, records, starts[1:], *outcome))
    actions = np.empty(total + OFFERS, dtype=np.int64)
    _pack_actions(play.games, play.offers, starts, actions)
    return CompactStep(observations, actions[:total], starts, *outcome)


def _blank_outcome(games: int) -> tuple[Ints, Floats, Flags]:
    """The seats, the rewards and the ends of episodes."""
    seats, rewards = np.empty(games, dtype=np.int64), np.zeros((games, 2), dtype=np.float32)
    return seats, rewards, np.zeros(games, dtype=np.bool_)


@kernel
def recall_moves(games: Records, offers: Ints, actions: Ints, moves: Ints) -> bool:
    """Find each action's move, among the offers or else anew, and say whether all are legal."""
    for row in range(len(games)):
        found = NO_OFFER
        for slot in range(OFFERS):
            offer = offers[row, slot]
            found = max(found, offer if offer >> _MOVE_BITS == actions[row] else NO_OFFER)
        moves[row] = move_for(games[row].state, actions[row]) if found < 0 else found & _MOVE
        if moves[row] == NO_MOVE:
            return False
    return True


@inlined
def _play(game: Any, start: Any, move: int, whole_match: bool, reward: Floats) -> bool:
    """Make a move. If that ends the episode, pay for it, begin the next, and return True."""
    if not play_in_episode(game, move, whole_match):
        return False
    paid = payoff(game, whole_match)
    reward[0], reward[1] = paid, -paid
    open_next_episode(game, start)
    return True


@kernel
def _step(
    first: int,
    stop: int,
    games: Records,
    starts: Records,
    moves: Ints,
    whole_match: bool,
    offers: Ints,
    observations: Records,
    masks: Masks,
    seats: Ints,
    rewards: Floats,
    done: Flags,
) -> None:
    legal = local(LEGAL)
    for row in range(first, stop):
        game = games[row]
        prefetch(games, row + 2)
        prefetch(observations, row + 2)  # A step returns more than the nearest caches hold.
        if len(moves):
            done[row] = _play(game, starts[row], moves[row], whole_match, rewards[row])
        seats[row] = game.state.turn
        write_observation(game.state, seats[row], observations[row])

        prefetch(masks, row + 2)
        clear(masks[row])
        list_legal(game.state, legal)
        for slot in range(OFFERS):
            offers[row, slot] = NO_OFFER
        for index in range(legal.size):
            action = action_of(legal.moves[index])
            masks[row, action] = 1
            offers[row, index % OFFERS] = action << _MOVE_BITS | legal.moves[index]


@inlined
def _list_offers(state: State, legal: Legal) -> None:
    """List all of a turn's offers in rising order. The insertion sort has no branch to guess."""
    list_legal(state, legal)
    for index in range(legal.size):
        offer = action_of(legal.moves[index]) << _MOVE_BITS | legal.moves[index]
        for place in range(index):
            earlier = legal.moves[place]
            legal.moves[place], offer = min(earlier, offer), max(earlier, offer)
        legal.moves[index] = offer


@kernel
def _step_compactly(
    first: int,
    stop: int,
    games: Records,
    starts: Records,
    moves: Ints,
    whole_match: bool,
    offers: Ints,
    observations: Records,
    sizes: Ints,
    seats: Ints,
    rewards: Floats,
    done: Flags,
) -> int:
    """As `_step`, but it only counts each game's legal actions. It returns their sum."""
    legal, total = local(LEGAL), 0
    for row in range(first, stop):
        game = games[row]
        prefetch(games, row + 2)
        prefetch(observations, row + 2)
        if len(moves):
            done[row] = _play(game, starts[row], moves[row], whole_match, rewards[row])
        seats[row] = game.state.turn
        write_compact_observation(game.state, seats[row], observations[row])

        _list_offers(game.state, legal)
        for slot in range(OFFERS):
            offers[row, slot] = legal.moves[slot] if slot < legal.size else NO_OFFER
        sizes[row] = legal.size
        total += legal.size
    return total


@kernel
def _pack_actions(games: Records, offers: Ints, starts: Ints, actions: Ints) -> None:
    """Join the games' legal actions, and turn their sizes in `starts[1:]` into running sums.

    All of a game's slots are copied, and the next game overwrites the spare ones. So `actions`
    needs OFFERS places to spare.
    """
    legal = local(LEGAL)
    starts[0] = end = 0
    for row in range(len(games)):
        packed, size = actions[end:], starts[row + 1]
        for slot in range(OFFERS):
            packed[slot] = offers[row, slot] >> _MOVE_BITS
        if size > OFFERS:
            _list_offers(games[row].state, legal)
            for index in range(size):
                packed[index] = legal.moves[index] >> _MOVE_BITS
        end += size
        starts[row + 1] = end


@kernel
def draw_moves(games: Records, rows: Ints, draws: NDArray[np.float64], moves: Ints) -> None:
    """For each of these games, the move of the legal action that a draw from 0 to 1 stands for."""
    legal = local(LEGAL)
    for index in range(len(rows)):
        _list_offers(games[rows[index]].state, legal)
        moves[index] = legal.moves[int(draws[index] * legal.size)] & _MOVE
