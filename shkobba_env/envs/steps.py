"""One step of a batch, in its usual form and its compact one: what it returns, and its kernels.

Listing a turn's moves is much of a step's cost, so each game keeps its first few legal actions and
their moves for the next step. No game may change until all the actions are checked, which one
thread does. So that check is kept short: it reads only a game's 16 bytes of kept actions.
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

SLOTS, NO_ACTION = 8, -1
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
        draws = generator.random(len(self.legal_starts) - 1)
        places = np.empty(len(draws), dtype=np.int64)
        _pick(self.legal_starts, draws, places)
        return self.legal_actions.take(places)


class Play(NamedTuple):
    """What the kernels work on. With no `actions`, they only describe the games as they stand."""

    games: Records
    starts: Records
    actions: Ints  # (games,), all legal
    whole_match: bool
    kept_actions: NDArray[np.int16]  # (games, SLOTS), with NO_ACTION in the spare slots
    kept_moves: Ints  # (games, SLOTS)


def usual_step(play: Play, threads: int) -> Step:
    games = len(play.games)
    observations = np.empty((games, OBSERVATION_SIZE), dtype=np.float32)
    masks, outcome = np.empty((games, NUM_ACTIONS), dtype=np.int8), _blank_outcome(games)
    records = np.frombuffer(observations, OBSERVATION)
    share_rows(_step, games, threads, *play, records, masks, *outcome)
    return Step(observations, masks, *outcome)


def compact_step(play: Play, threads: int, observations: NDArray[np.uint8]) -> CompactStep:
    games = len(play.games)
    starts, outcome = np.zeros(games + 1, dtype=np.int64), _blank_outcome(games)
    records, ends = np.frombuffer(observations, COMPACT_OBSERVATION), starts[1:]

    def step_rows(first: int, stop: int) -> tuple[slice, Ints]:
        total = _step_compactly(first, stop, *play, records, ends, *outcome)
        rows, actions = slice(first, stop), np.empty(total + SLOTS, dtype=np.int64)
        _pack_actions(play.games[rows], play.kept_actions[rows], ends[rows], actions)
        return rows, actions[:total]

    parts = share_rows(step_rows, games, threads)
    for rows, _ in parts[1:]:
        ends[rows] += starts[rows.start]
    return CompactStep(observations, np.concatenate([part for _, part in parts]), starts, *outcome)


def _blank_outcome(games: int) -> tuple[Ints, Floats, Flags]:
    """The seats, the rewards and the ends of episodes."""
    seats, rewards = np.empty(games, dtype=np.int64), np.zeros((games, 2), dtype=np.float32)
    return seats, rewards, np.zeros(games, dtype=np.bool_)


@kernel
def all_legal(games: Records, kept_actions: NDArray[np.int16], actions: Ints) -> bool:
    for row in range(len(games)):
        action, is_kept = actions[row], False
        for slot in range(SLOTS):
            is_kept |= kept_actions[row, slot] == np.int16(action)
        if not 0 <= action < NUM_ACTIONS:
            return False
        if not is_kept and move_for(games[row].state, action) == NO_MOVE:
            return False
    return True


@inlined
def _recall(state: State, action: int, kept_actions: NDArray[np.int16], kept_moves: Ints) -> int:
    """The move of a legal action."""
    move = NO_MOVE
    for slot in range(SLOTS):
        move = max(move, kept_moves[slot] | -(kept_actions[slot] != action))
    return move_for(state, action) if move == NO_MOVE else move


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
    actions: Ints,
    whole_match: bool,
    kept_actions: NDArray[np.int16],
    kept_moves: Ints,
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
        if len(actions):
            move = _recall(game.state, actions[row], kept_actions[row], kept_moves[row])
            done[row] = _play(game, starts[row], move, whole_match, rewards[row])
        seats[row] = game.state.turn
        write_observation(game.state, seats[row], observations[row])

        prefetch(masks, row + 2)
        clear(masks[row])
        list_legal(game.state, legal)
        for slot in range(SLOTS):
            kept_actions[row, slot] = NO_ACTION
        for index in range(legal.size):
            action, slot = action_of(legal.moves[index]), index % SLOTS
            masks[row, action] = 1
            kept_actions[row, slot], kept_moves[row, slot] = action, legal.moves[index]


@inlined
def _list_by_action(state: State, legal: Legal) -> None:
    """List the legal moves, each with its action in the bits above, in rising order.

    This form of insertion sort has no branch for the processor to guess.
    """
    list_legal(state, legal)
    for index in range(legal.size):
        entry = action_of(legal.moves[index]) << _MOVE_BITS | legal.moves[index]
        for place in range(index):
            earlier = legal.moves[place]
            legal.moves[place], entry = min(earlier, entry), max(earlier, entry)
        legal.moves[index] = entry


@kernel
def _step_compactly(
    first: int,
    stop: int,
    games: Records,
    starts: Records,
    actions: Ints,
    whole_match: bool,
    kept_actions: NDArray[np.int16],
    kept_moves: Ints,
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
        if len(actions):
            move = _recall(game.state, actions[row], kept_actions[row], kept_moves[row])
            done[row] = _play(game, starts[row], move, whole_match, rewards[row])
        seats[row] = game.state.turn
        write_compact_observation(game.state, seats[row], observations[row])

        _list_by_action(game.state, legal)
        for slot in range(SLOTS):
            entry = legal.moves[slot] | -(slot >= legal.size)
            kept_actions[row, slot], kept_moves[row, slot] = entry >> _MOVE_BITS, entry & _MOVE
        sizes[row] = legal.size
        total += legal.size
    return total


@kernel
def _pack_actions(games: Records, kept: NDArray[np.int16], ends: Ints, actions: Ints) -> None:
    """Join the games' legal actions, and turn their numbers in `ends` into running sums.

    All of a game's slots are copied, and the next game overwrites the spare ones. So `actions`
    needs SLOTS places to spare.
    """
    legal, end = local(LEGAL), 0
    for row in range(len(games)):
        size = ends[row]
        for slot in range(SLOTS):
            actions[np.uint64(end + slot)] = kept[row, slot]  # Unsigned, it needs no wrapping.
        if size > SLOTS:
            _list_by_action(games[row].state, legal)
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
        _list_by_action(games[rows[index]].state, legal)
        moves[index] = legal.moves[int(draws[index] * legal.size)] & _MOVE
