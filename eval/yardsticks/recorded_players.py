"""Rating the players in a file of game records: reading it in jobs, and one process's share."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import join, take
from shkobba_env.engine.records import Floats
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines
from shkobba_env.rules import Rules
from shkobba_eval.parallel import Worker
from shkobba_eval.records.games import RecordedGame
from shkobba_eval.records.replay import replay_line
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.yardsticks.error_rates import ErrorRate, PlayedTurns, Rater
from shkobba_eval.yardsticks.luck import LuckMeter
from shkobba_eval.yardsticks.rating_tables import Ratings

_ROUNDS_A_JOB, _QUICK_LINES_A_JOB = 8, 64


class Excerpt(NamedTuple):
    """Some rounds of the game on one line of a file."""

    line: int
    text: str
    rounds: slice = slice(None)


Job: TypeAlias = tuple[Excerpt, ...]


@dataclass(frozen=True)
class RecordRater(Worker[Job, Ratings]):
    """Rates all the players, or those with these `names`. An observation is a round."""

    path: str | os.PathLike[str]
    house: Rules
    names: frozenset[str]
    keep_going: bool
    worlds: int | None
    seed: int

    def jobs(self, most_rounds: int | None) -> tuple[Iterator[Job], int | None]:
        """The jobs, and their rounds if those are known.

        A search takes long, so for that the file is checked first. Otherwise it is read as it goes.
        """
        excerpts: Iterator[Excerpt] = (Excerpt(*line) for line in json_lines(self.path))
        rounds = None
        if self.worlds or most_rounds:
            checked, rounds = self._checked(excerpts, most_rounds)
            excerpts = iter(checked)
        if self.worlds:
            return _in_small_jobs(excerpts), rounds
        return iter(lambda: tuple(islice(excerpts, _QUICK_LINES_A_JOB)), ()), rounds

    def require_players(
        self, seen: Collection[str], rounds: int, fault: str | None, cut_short: bool = False
    ) -> None:
        file, skipped = file_name(self.path), f" The first bad line: {fault}" if fault else ""
        for name in sorted(self.names.difference(seen)):
            nearest = "".join(f' Did you mean "{n}"?' for n in get_close_matches(name, seen, n=1))
            games = "the rounds that `rounds` takes from" if cut_short else "the games of"
            raise ShkobbaError(f'nobody is called "{name}" in {games} {file}.{nearest}{skipped}')
        if not rounds:
            raise ShkobbaError(f"there is no round to rate in {file}.{skipped}")

    def run(self, job: Job) -> Ratings:
        faults: list[str] = []
        rounds = _Rounds(self.names)
        for excerpt in job:
            if (game := self._replay(excerpt, faults)) and self._is_wanted(game):
                rounds.add(game, excerpt)
        players = self._error_rates(rounds, job[0]) if rounds.margins else {}
        return Ratings(len(rounds.margins), players, len(faults), next(iter(faults), None))

    def _error_rates(self, rounds: "_Rounds", first: Excerpt) -> dict[str, ErrorRate]:
        place = [self.seed, first.line, first.rounds.start or 0]
        luck_seed, seed = np.random.default_rng(place).integers(2**63, size=2).tolist()
        turns, margins = rounds.turns(), np.array(rounds.margins)
        results = {"margin": margins}
        if self.worlds:
            luck = self._luck(turns, np.isfinite(margins), luck_seed)
            results |= {"luck": luck, "skill": margins - luck}
        rated = np.flatnonzero(turns.owners >= 0)
        own = PlayedTurns(take(turns.views, rated), *(column[rated] for column in turns[1:]))
        rates, players = dict(self._rater.error_rates(own, seed)), {}
        for owner, (name, seated) in enumerate(rounds.by_player.items()):
            numbers, signs = np.array(seated).T
            is_over = np.isfinite(margins[numbers])
            figures = {key: (signs * each[numbers])[is_over] for key, each in results.items()}
            tally, rate = Tally.of(np.ones(is_over.sum()), figures), rates.get(owner, ErrorRate())
            players[name] = replace(rate, rounds=len(numbers), results=tally)
        return players

    def _luck(self, turns: PlayedTurns, is_over: NDArray[np.bool_], seed: int) -> Floats:
        """Side 0's luck in each round, or 0 in one that is not finished."""
        luck = np.zeros(len(is_over), dtype=np.float32)
        if len(rows := np.flatnonzero(is_over[turns.observations])):
            views, numbers = take(turns.views, rows), turns.observations[rows]
            np.add.at(luck, numbers, self._meter.luck(views, turns.moves[rows], numbers, seed))
        return luck

    def _checked(self, lines: Iterator[Excerpt], most: int | None) -> tuple[list[Excerpt], int]:
        excerpts, faults, seen, rounds = [], list[str](), set[str](), 0
        for line in lines:
            if not (game := self._replay(line, faults)):
                excerpts.append(line._replace(rounds=slice(0, 1)))  # A worker will count it.
                continue
            seen.update(game.players)
            if self._is_wanted(game):
                taken = len(game.rounds[: most and most - rounds])
                excerpts.append(line._replace(rounds=slice(0, taken)))
                rounds += taken
            if rounds == most:
                break
        self.require_players(seen, rounds, next(iter(faults), None), rounds == most)
        return excerpts, rounds

    def _replay(self, excerpt: Excerpt, faults: list[str]) -> RecordedGame | None:
        try:
            return replay_line(self.path, excerpt.line, excerpt.text, self.house)
        except ShkobbaError as error:
            if not self.keep_going:
                raise ShkobbaError(f"{error} `keep_going=True` skips bad lines.") from None
            faults.append(str(error))
            return None

    def _is_wanted(self, game: RecordedGame) -> bool:
        return not self.names or not self.names.isdisjoint(game.players)

    @cached_property
    def _rater(self) -> Rater:
        return Rater(self.worlds)

    @cached_property
    def _meter(self) -> LuckMeter:
        return LuckMeter("hard", "medium", "easy")


class _Rounds:
    """The rounds of some games, numbered from 0, and the players among them who are rated."""

    def __init__(self, names: frozenset[str]) -> None:
        self.margins: list[float] = []
        """Side 0's, or NaN if the round is not finished."""
        self.by_player: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """Each round's number, with 1 for side 0, -1 for side 1, and 0 for a player on both."""
        self._names, self._owners = names, dict[str, int]()
        self._turns: list[PlayedTurns] = []

    def add(self, game: RecordedGame, excerpt: Excerpt) -> None:
        taken, names, arrays = range(len(game.rounds))[excerpt.rounds], game.players, game.arrays
        numbers = range(len(self.margins), len(self.margins) + len(taken))
        for result in (each.result for each in game.rounds[excerpt.rounds]):
            self.margins.append(result.points[0] - result.points[1] if result else np.nan)
        for name in dict.fromkeys(names):
            if name in self._names or not self._names:
                self._owners.setdefault(name, len(self._owners))
                sign = (name in names[::2]) - (name in names[1::2])
                self.by_player[name] += [(number, sign) for number in numbers]

        rows = slice(*arrays.rounds.searchsorted((taken.start, taken.stop)))
        owners = np.array([self._owners.get(name, -1) for name in names])
        held = np.array([names[seat & 1 :: 2].count(name) for seat, name in enumerate(names)])
        seats = arrays.seats[rows]
        turns = PlayedTurns(
            arrays.views[rows],
            arrays.moves[rows],
            arrays.actions[rows],
            owners=np.where(arrays.known[rows], owners[seats], -1),
            observations=arrays.rounds[rows].astype(np.int64) + numbers.start - taken.start,
            seats_held=held[seats],
            lines=np.full(len(seats), excerpt.line),
        )
        self._turns.append(turns)

    def turns(self) -> PlayedTurns:
        """Every turn. Its owner is -1 if that player is not rated, or the hand is not given."""
        views, *columns = zip(*self._turns, strict=True)
        return PlayedTurns(join(views), *map(np.concatenate, columns))


def _in_small_jobs(excerpts: Iterable[Excerpt]) -> Iterator[Job]:
    job: list[Excerpt] = []
    for excerpt in excerpts:
        for start in range(0, excerpt.rounds.stop, _ROUNDS_A_JOB):
            stop = min(excerpt.rounds.stop, start + _ROUNDS_A_JOB)
            job.append(excerpt._replace(rounds=slice(start, stop)))
            if sum(each.rounds.stop - each.rounds.start for each in job) >= _ROUNDS_A_JOB:
                yield tuple(job)
                job = []
    if job:
        yield tuple(job)
