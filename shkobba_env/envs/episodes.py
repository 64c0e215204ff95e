"""Episodes in a batch of game records: how one starts, what a seat sees, and what the end pays."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.observations import (
    OBSERVATION,
    OBSERVATION_SIZE,
    clear,
    write_mask,
    write_observation,
)
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.matches import open_round, play_in_match
from shkobba_env.engine.random import RANDOM, below, next_bits, start_stream
from shkobba_env.engine.records import NOBODY, Floats, GameRecord, Ints, Records, State, record
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_position
from shkobba_env.inputs import one_of
from shkobba_env.machine import check_memory
from shkobba_env.rules import Rules, as_rules, rules_from_record

EpisodeKind: TypeAlias = Literal["match", "round"]
Masks: TypeAlias = NDArray[np.int8]
Flags: TypeAlias = NDArray[np.bool_]
Setting: TypeAlias = Literal["random"] | int | Sequence[Any] | NDArray[Any]

MAX_GAMES = 1 << 22
"""The largest batch. One step of it returns 11 GB."""
_ALWAYS_FITS = 50_000_000  # bytes

IDLE = 0
"""The one action in Gymnasium's mask of a finished game.

A vector ignores that game's action, but a policy must draw one, and cannot from an empty mask.
"""

SAMPLED = -1
START = record(("scores", np.int16, 2), ("starter", np.int8))
"""How a game's episodes begin. A field that is SAMPLED is drawn anew for each."""

# A round's deck comes from the random stream of the round's number, which is never negative.
_NEXT_SEED_STREAM, _START_STREAM = -1, -2


def is_match(episode: Any) -> bool:
    return one_of(episode, "episode", ("match", "round")) == "match"


def check_room(games: int, bytes_a_game: int) -> None:
    """Refuse a batch that cannot fit in memory. Asking the system is slow, so small ones pass."""
    if games * bytes_a_game > _ALWAYS_FITS:
        advice = "Use fewer games at a time."
        check_memory(f"a batch of {games:,} games", games * bytes_a_game, advice=advice)


def read_unfinished(position: Mapping[str, Any]) -> tuple[Rules, Records]:
    """A position's rules, and its array of one GAME record."""
    games = read_position(position)
    if (side := games["winner"][0]) != NOBODY:
        raise ShkobbaError(f"nothing is left to play: side {side} has won this position.")
    return rules_from_record(games[0]["state"]["rules"]), games


def read_opening(
    rules: Rules | None, position: Mapping[str, Any] | None
) -> tuple[Rules, Records | None]:
    """An environment's rules, and the position at which its episodes begin, if it has one."""
    if position is None:
        return as_rules(rules), None
    own, games = read_unfinished(position)
    if rules is not None and as_rules(rules) != own:
        raise ShkobbaError('the position has other rules. Leave out rules, or change its "rules".')
    return own, games


def read_starts(rules: Rules, games: int, scores: Setting, starters: Setting) -> Records:
    """START records from settings that are "random", one value for all games, or one for each."""
    starts = np.zeros(games, dtype=START)
    starts["scores"] = read_setting(scores, "scores", (games, 2), rules.target)
    starts["starter"] = read_setting(starters, "starters", (games,), rules.players)
    return starts


def read_setting(value: Any, name: str, shape: tuple[int, ...], bound: int) -> Ints:
    if isinstance(value, str) and value == "random":
        return np.full(shape, SAMPLED)
    try:
        numbers = np.asarray(value)
    except ValueError:
        numbers = np.asarray(None)
    well_formed = numbers.dtype.kind in "iu" and numbers.shape in (shape, shape[1:])
    if not well_formed or numbers.min() < 0 or numbers.max() >= bound:
        raise ShkobbaError(
            f'{name} must be "random", or whole numbers from 0 to {bound - 1}: '
            f"{'a pair' if shape[1:] else 'one'} for all games, or an array of shape {shape}."
        )
    return np.broadcast_to(numbers.astype(np.int64), shape)


@compiled
def open_episode(game: GameRecord, start: Any) -> None:
    """Begin the episode that the game's seed stands for."""
    state, random = game.state, local(RANDOM)
    start_stream(random, game.seed, _START_STREAM)
    for side in range(2):
        score = start.scores[side]
        state.scores[side] = below(random, state.rules.target) if score == SAMPLED else score
    starter = start.starter
    state.starter = below(random, state.rules.players) if starter == SAMPLED else starter
    game.round = 0
    open_round(game)


@compiled
def open_next_episode(game: GameRecord, start: Any) -> None:
    """Begin the next episode. Its seed follows from the last, so no shuffle depends on a move."""
    random = local(RANDOM)
    start_stream(random, game.seed, _NEXT_SEED_STREAM)
    game.seed = next_bits(random)
    open_episode(game, start)


@kernel
def open_episodes(games: Records, starts: Records, rows: Ints, following: bool) -> None:
    for row in rows:
        if following:
            open_next_episode(games[row], starts[row])
        else:
            open_episode(games[row], starts[row])


@compiled
def play_in_episode(game: GameRecord, move: int, whole_match: bool) -> bool:
    """Make a legal move, and say whether the episode ended with it."""
    return play_in_match(game, move) and (not whole_match or game.winner != NOBODY)


@kernel
def payoff(game: GameRecord, whole_match: bool) -> int:
    """What an episode that has just ended pays side 0. Side 1 gets the opposite."""
    if whole_match:
        return 1 if game.winner == 0 else -1
    return game.result.points[0] - game.result.points[1]


@kernel
def advance(
    games: Records, rows: Ints, moves: Ints, whole_match: bool, done: Flags, payoffs: Ints
) -> None:
    """Make a legal move in each of these games, and set `done` and `payoffs` where one ends."""
    for index, row in enumerate(rows):
        if play_in_episode(games[row], moves[index], whole_match):
            done[row] = True
            payoffs[row] = payoff(games[row], whole_match)


@compiled
def write_for_seat(state: State, seat: int, playing: bool, observation: Any, mask: Masks) -> None:
    """Fill an uninitialised observation and mask."""
    write_observation(state, seat, observation)
    clear(mask)
    if playing and seat == state.turn:
        write_mask(state, mask)


@kernel
def _write_for_seats(
    games: Records, seats: Ints, done: Flags, observations: Records, masks: Masks
) -> None:
    for row in range(len(games)):
        write_for_seat(games[row].state, seats[row], not done[row], observations[row], masks[row])


def observe_seats(games: Records, seats: Ints, done: Flags) -> tuple[Floats, Masks]:
    """New observations and masks, for one seat of each game. Where `done`, the mask is IDLE's."""
    observations = np.empty((len(games), OBSERVATION_SIZE), dtype=np.float32)
    masks = np.empty((len(games), NUM_ACTIONS), dtype=np.int8)
    _write_for_seats(games, seats, done, np.frombuffer(observations, OBSERVATION), masks)
    masks[done, IDLE] = 1
    return observations, masks
