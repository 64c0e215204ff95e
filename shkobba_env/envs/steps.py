"""One step of a batch, in its usual form and its compact one: what it returns, and its kernels.

Listing a turn's moves is much of a step's cost, so each game keeps its first few legal moves for
the next step. Each is kept as an *offer*: the move, with its action in the bits above.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NO_MOVE, NUM_ACTIONS, action_of, move_for
from shkobba_env.encoding.observations import (
    COMPACT_OBSERVATION,
    OBSERVATION,
    OBSERVATION_SIZE,
    clear,
    write_observation,
)
from shkobba_env.encoding.sampling import random_actions
from shkobba_env.engine.compiler import inlined, kernel, local, lowest, prefetch
from shkobba_env.engine.compiler.vectors import loader, store, where
from shkobba_env.engine.matches import play_in_match
from shkobba_env.engine.moves import LEGAL, Legal, list_legal
from shkobba_env.engine.records import NOBODY, Floats, Ints, Records, State
from shkobba_env.envs.seats import Masks
from shkobba_env.envs.starts import open_next_episode
from shkobba_env.envs.threads import share_rows
from shkobba_env.episodes import Flags

SLOTS, NO_OFFER = 8, -1
_slots = loader(SLOTS)
_MOVE_BITS = 48
_MOVE = (1 << _MOVE_BITS) - 1
_RECALLS_A_THREAD = 8192
"""With fewer games than this, waking a thread costs more than it saves."""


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
        draws = generator.random(len(self.legal_starts) - 1)
        places = np.empty(len(draws), dtype=np.int64)
        _pick(self.legal_starts, draws, places)
        return self.legal_actions.take(places)


class Play(NamedTuple):
    """What the kernels work on. With no `moves`, they only describe the games as they stand."""

    games: Records
    starts: Records
    moves: Ints  # (games,), all legal
    whole_match: bool
    offers: Ints  # (games, SLOTS), with NO_OFFER in the spare slots


def recall_moves(games: Records, offers: Ints, actions: Ints, threads: int) -> Ints | None:
    """The move of each game's action, or None if any is illegal."""
    moves = np.empty(len(games), np.int64)
    threads = min(threads, len(games) // _RECALLS_A_THREAD or 1)
    legal = share_rows(_recall, threads, games, offers, actions, moves)
    return moves if all(legal) else None


def usual_step(play: Play, threads: int) -> Step:
    games = len(play.games)
    observations = np.empty((games, OBSERVATION_SIZE), dtype=np.float32)
    masks, outcome = np.empty((games, NUM_ACTIONS), dtype=np.int8), _blank_outcome(games)
    records = np.frombuffer(observations, OBSERVATION)
    share_rows(_step, threads, *play, records, masks, *outcome)
    return Step(observations, masks, *outcome)


def compact_step(play: Play, threads: int, observations: NDArray[np.uint8]) -> CompactStep:
    games = len(play.games)
    starts, outcome = np.zeros(games + 1, dtype=np.int64), _blank_outcome(games)
    records = np.frombuffer(observations, COMPACT_OBSERVATION)
    parts = share_rows(_step_and_pack, threads, *play, records, *outcome, starts[1:])
    for (earlier, _), (ends, _) in pairwise(parts):
        ends += earlier[-1]
    return CompactStep(observations, np.concatenate([part for _, part in parts]), starts, *outcome)


def _step_and_pack(*arguments: Any) -> tuple[Ints, Ints]:
    """One thread's share of a compact step: where each game's legal actions end, and all those."""
    play, ends = Play(*arguments[: len(Play._fields)]), arguments[-1]
    total = _step_compactly(*arguments)
    actions = np.empty(total + SLOTS, dtype=np.int64)
    _pack_actions(play.games, play.offers, ends, actions)
    return ends, actions[:total]


def _blank_outcome(games: int) -> tuple[Ints, Floats, Flags]:
    """The seats, the rewards and the ends of episodes."""
    seats, rewards = np.empty(games, dtype=np.int64), np.zeros((games, 2), dtype=np.float32)
    return seats, rewards, np.zeros(games, dtype=np.bool_)


@kernel
def _recall(games: Records, offers: Ints, actions: Ints, moves: Ints) -> bool:
    """Find the moves, among the offers or else anew, and say whether all are legal."""
    for row in range(len(games)):
        action = actions[row]
        slot = lowest(~(_slots(offers, row * SLOTS) & ~_MOVE != action << _MOVE_BITS))
        is_offered = slot < SLOTS and 0 <= action < NUM_ACTIONS
        moves[row] = offers[row, slot] & _MOVE if is_offered else move_for(games[row].state, action)
        if moves[row] == NO_MOVE:
            return False
    return True


@inlined
def _play(game: Any, start: Any, move: int, whole_match: bool, reward: Floats) -> bool:
    """Make a move. If that ends the episode, pay for it, begin the next, and return True.

    For speed, this is a twin of `Episode.play` and `Episode.payoffs` for rounds and matches.
    """
    if not play_in_match(game, move) or (whole_match and game.winner == NOBODY):
        return False
    paid = 1 - 2 * game.winner if whole_match else game.result.points[0] - game.result.points[1]
    reward[0], reward[1] = paid, -paid
    open_next_episode(game, start)
    return True


@kernel
def _step(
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
    for row in range(len(games)):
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
        for slot in range(SLOTS):
            offers[row, slot] = NO_OFFER
        for index in range(legal.size):
            action = action_of(legal.moves[index])
            masks[row, action] = 1
            offers[row, index % SLOTS] = action << _MOVE_BITS | legal.moves[index]


@inlined
def _list_offers(state: State, legal: Legal) -> None:
    """List all of a turn's offers in rising order, which is that of their actions.

    This form of insertion sort has no branch for the processor to guess.
    """
    list_legal(state, legal)
    for index in range(legal.size):
        offer = action_of(legal.moves[index]) << _MOVE_BITS | legal.moves[index]
        for place in range(index):
            earlier = legal.moves[place]
            legal.moves[place], offer = min(earlier, offer), max(earlier, offer)
        legal.moves[index] = offer


@kernel
def _step_compactly(
    games: Records,
    starts: Records,
    moves: Ints,
    whole_match: bool,
    offers: Ints,
    observations: Records,
    seats: Ints,
    rewards: Floats,
    done: Flags,
    sizes: Ints,
) -> int:
    """As `_step`, but it only counts each game's legal actions. It returns their sum."""
    legal, total = local(LEGAL), 0
    for row in range(len(games)):
        game = games[row]
        if len(moves):
            done[row] = _play(game, starts[row], moves[row], whole_match, rewards[row])
        seats[row] = game.state.turn
        write_observation(game.state, seats[row], observations[row])

        _list_offers(game.state, legal)
        listed = (1 << min(legal.size, SLOTS)) - 1
        store(offers, row * SLOTS, where(listed, _slots(legal.moves[:], 0), NO_OFFER))
        sizes[row] = legal.size
        total += legal.size
    return total


@kernel
def _pack_actions(games: Records, offers: Ints, ends: Ints, actions: Ints) -> None:
    """Join the games' legal actions, and turn their numbers in `ends` into running sums.

    All of a game's slots are copied, and the next game overwrites the spare ones. So `actions`
    needs SLOTS places to spare.
    """
    legal, end = local(LEGAL), 0
    for row in range(len(games)):
        size = ends[row]
        for slot in range(SLOTS):
            actions[end + slot] = offers[row, slot] >> _MOVE_BITS
        if size > SLOTS:
            _list_offers(games[row].state, legal)
            for index in range(size):
                actions[end + index] = legal.moves[index] >> _MOVE_BITS
        end += size
        ends[row] = end


@kernel
def _pick(starts: Ints, draws: NDArray[np.float64], places: Ints) -> None:
    for row in range(len(draws)):
        places[row] = starts[row] + int(draws[row] * (starts[row + 1] - starts[row]))


@kernel
def draw_moves(games: Records, rows: Ints, draws: NDArray[np.float64], moves: Ints) -> None:
    """For each of these games, the move of the legal action that a draw from 0 to 1 stands for."""
    legal = local(LEGAL)
    for index in range(len(rows)):
        _list_offers(games[rows[index]].state, legal)
        moves[index] = legal.moves[int(draws[index] * legal.size)] & _MOVE
