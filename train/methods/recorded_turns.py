"""The turns of game records as examples to learn from, read a part at a time."""

from array import array
from collections.abc import Iterator
from functools import lru_cache
from math import ceil
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.engine.records import HISTORY, STATE, Floats, Ints, Records
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.json_input import json_lines
from shkobba_env.game import RoundResult
from shkobba_env.inputs import path_of
from shkobba_env.outcomes import MARGINS, OUTCOMES, TEN_DIAMONDS
from shkobba_eval.records.games import RecordedGame
from shkobba_eval.records.replay import replay_line
from shkobba_train.config.schema import ImitationConfig

_OPENING_MOVES = 8
"""Games that open with the same moves, as those of a duplicate pair may, are held out together."""

_NAMES_LISTED = 12


class Examples(NamedTuple):
    """Recorded turns. Each array has the shape `(turns,)`."""

    states: Records  # as the mover saw them
    histories: Records | None
    actions: Ints
    margins: Floats  # of the round, for the mover's side; NaN if the record ends before it does

    def of_turns(self, turns: Ints) -> "Examples":
        histories = None if self.histories is None else take(self.histories, turns)
        return Examples(
            take(self.states, turns), histories, self.actions[turns], self.margins[turns]
        )


class RecordedTurns:
    """Checks every record once, keeps a few bytes about each game, and reads games when asked.

    Games are numbered through all the files. `training` and `held_out` list those that have turns
    to learn from, and `sizes` has each game's count of such turns. A line that was `skipped`
    counts as a game without any.
    """

    def __init__(self, settings: ImitationConfig, seats: int) -> None:
        self._settings = settings
        self.outcomes = np.zeros(OUTCOMES, dtype=np.float32)
        self.skipped, self.first_fault = 0, ""
        sizes, openings, names = array("q"), array("q"), set[str]()
        for path, line, text in self._lines():
            try:
                game = _game_for(seats, path, line, text)
            except ShkobbaError as error:
                if not settings.keep_going:
                    raise ShkobbaError(
                        f"{error}\n`imitation.keep_going=true` skips such lines."
                    ) from None
                self.skipped, self.first_fault = self.skipped + 1, self.first_fault or str(error)
                sizes.append(0)
                openings.append(0)
                continue
            sizes.append(len(self._useful_rows(game)))
            openings.append(crc32(game.arrays.moves[:_OPENING_MOVES].tobytes()))
            names.update(
                name for name in game.players if name in settings.players or len(names) < 1000
            )
            self._count_outcomes(game)
        if self.skipped == len(sizes) > 0:
            raise ShkobbaError(f"every line was skipped. The first was {self.first_fault}")
        _check_players(settings.players, names)
        self.sizes = np.array(sizes)
        self.training, self.held_out = _split(self.sizes, np.array(openings), settings.held_out)

    def read(self, games: Ints, with_histories: bool) -> Examples:
        """The useful turns of these games, in the order of the files."""
        wanted, start = np.zeros(len(self.sizes), dtype=np.bool_), 0
        wanted[games] = True
        total = int(self.sizes[wanted].sum())
        states, histories = np.zeros(total, STATE), np.zeros(total * with_histories, HISTORY)
        actions, margins = np.empty(total, dtype=np.int64), np.empty(total, dtype=np.float32)
        for is_wanted, size, (path, line, text) in zip(
            wanted, self.sizes, self._lines(), strict=False
        ):
            if is_wanted:
                game = replay_line(path, line, text)
                if len(rows := self._useful_rows(game)) != size:
                    break
                places, arrays, start = slice(start, start + size), game.arrays, start + size
                _as_bytes(states)[places] = _as_bytes(states_of(arrays.views, rows))
                if with_histories:
                    histories[places] = arrays.views["history"][rows]
                actions[places] = arrays.actions[rows]
                margins[places] = _margins(game)[arrays.rounds[rows], arrays.seats[rows] & 1]
        if start < total:
            raise ShkobbaError('the files of "imitation.records" have changed during the run.')
        states["rules"]["target"] = ROUND_ONLY
        return Examples(states, histories if with_histories else None, actions, margins)

    def _lines(self) -> Iterator[tuple[Path, int, str]]:
        for path in _paths(self._settings):
            for line, text in json_lines(path):
                yield path, line, text

    def _useful_rows(self, game: RecordedGame) -> Ints:
        """The chosen players' turns whose hand is known, less the forced moves within a deal."""
        names, arrays = self._settings.players, game.arrays
        chosen = np.array([not names or name in names for name in game.players])
        rows = np.flatnonzero(arrays.known & chosen[arrays.seats])
        states = states_of(arrays.views, rows)
        ends_deal = (states["in_hands"] == 1) & (states["deck_size"] > 0)
        return rows[(list_candidates(states).sizes > 1) | ends_deal]

    def _count_outcomes(self, game: RecordedGame) -> None:
        for number, recorded in enumerate(game.rounds):
            if recorded.result:
                starter = game.arrays.views["state"]["starter"][game.arrays.rounds == number][0]
                self.outcomes[_outcome(recorded.result)[:: -1 if starter & 1 else 1]] += 1


def recorded_turns(settings: ImitationConfig, seats: int) -> RecordedTurns:
    """The turns that a config names. Files that were checked just before are not checked again."""
    if not settings.records:
        raise ShkobbaError('method: imitation needs "imitation.records", a list of record files.')
    stamps = []
    for path in _paths(settings):
        if str(path) == "-" or (path.exists() and not path.is_file()):
            raise ShkobbaError(f'"imitation.records" takes files, which {path} is not.')
        with attempt(f"read {path}"):
            status = path.stat()
        stamps.append((path.resolve(), status.st_size, status.st_mtime_ns))
    return _checked(settings, seats, tuple(stamps))


@lru_cache(maxsize=1)
def _checked(settings: ImitationConfig, seats: int, _stamps: object) -> RecordedTurns:
    return RecordedTurns(settings, seats)


def _game_for(seats: int, path: Path, line: int, text: str) -> RecordedGame:
    game = replay_line(path, line, text)
    if game.rules.players != seats:
        raise ShkobbaError(
            f"{path}, line {line}: this game has {game.rules.players} players, "
            f'and "rules.players" is {seats}.'
        )
    return game


def _paths(settings: ImitationConfig) -> list[Path]:
    return [path_of(name) for name in settings.records]


def _check_players(wanted: tuple[str, ...], found: set[str]) -> None:
    for name in wanted:
        if name not in found:
            others = ", ".join(sorted(found)[:_NAMES_LISTED]) or "none"
            raise ShkobbaError(
                f'"imitation.players": no game has a player "{name}". '
                f"Among the names are: {others}."
            )


def _split(sizes: Ints, openings: Ints, share: float) -> tuple[Ints, Ints]:
    """The games to train on and those to hold out. No seed is involved, so runs compare."""
    games = np.flatnonzero(sizes)
    if not len(games):
        raise ShkobbaError('"imitation.records" has no turn to learn from.')
    distinct = np.unique(openings[games])
    is_held = openings[games] < distinct[min(ceil(share * len(distinct)), len(distinct) - 1)]
    return games[~is_held], games[is_held]


def _outcome(result: RoundResult) -> tuple[int, ...]:
    """A round's place in a payoff table."""
    return tuple(
        TEN_DIAMONDS if result.ten_diamonds == side else points
        for side, points in enumerate(result.points)
    )


def _margins(game: RecordedGame) -> NDArray[np.float64]:
    """`(rounds, 2)`, by side."""
    first = [MARGINS[_outcome(each.result)] if each.result else np.nan for each in game.rounds]
    return np.outer(first, (1, -1))


def _as_bytes(records: Records) -> Records:
    """numpy copies records field by field, and these in one piece."""
    return records.view(f"V{records.itemsize}")
