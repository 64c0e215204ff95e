"""How the episodes of a batch begin, one after another, and whether the batch fits in memory."""

from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.matches import open_round
from shkobba_env.engine.random import RANDOM, below, next_bits, start_stream
from shkobba_env.engine.records import GameRecord, Ints, Records, record
from shkobba_env.episodes import Episode
from shkobba_env.errors import ShkobbaError
from shkobba_env.machine import check_memory
from shkobba_env.rules import Rules

Setting: TypeAlias = Literal["random"] | int | Sequence[Any] | NDArray[Any]

MAX_GAMES = 1 << 22
"""The largest batch. One step of it returns 11 GB."""
_ALWAYS_FITS = 50_000_000  # bytes

SAMPLED = -1
START = record(("scores", np.int16, 2), ("starter", np.int8))
"""How a game's episodes begin. A field that is SAMPLED is drawn anew for each."""

# A round's deck comes from the random stream of the round's number, which is never negative.
_NEXT_SEED_STREAM, _START_STREAM = -1, -2


def check_room(games: int, bytes_a_game: int) -> None:
    """Refuse a batch that cannot fit in memory. Asking the system is slow, so small ones pass."""
    if games * bytes_a_game > _ALWAYS_FITS:
        advice = "Use fewer games at a time."
        check_memory(f"a batch of {games:,} games", games * bytes_a_game, advice=advice)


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


def move_to_position(episode: Episode, games: Records, rows: Ints) -> None:
    """Put some newly opened games at the episode's position, if it has one."""
    if episode.opening is not None:
        results = games["result"][rows]  # `play_out` reads those of the rounds just ended.
        games[rows] = episode.deal(games["seed"][rows])
        games["result"][rows] = results
