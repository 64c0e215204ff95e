"""Rating an agent in games against `hard`, or each player in a file of game records."""

import os
from collections import defaultdict
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import join, take
from shkobba_agents.specs import load_agent
from shkobba_env.engine.records import Floats, Ints
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines
from shkobba_env.inputs import whole_number
from shkobba_eval.batches import DuelBatch
from shkobba_eval.parallel import Worker, imap
from shkobba_eval.records.games import RecordedGame
from shkobba_eval.records.replay import replay_line
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.yardsticks.error_rates import ErrorRate, PlayedTurns, Rater
from shkobba_eval.yardsticks.luck import LuckMeter
from shkobba_eval.yardsticks.subject import (
    MAX_WORLDS,
    WORKER_BYTES,
    Subject,
    SubjectWorker,
    small_chunks,
)

OPPONENT = "hard"
"""Whom an agent plays. The judge expects the other seats to play as this level does."""

_ROUNDS_A_JOB = 8


class Ratings(NamedTuple):
    """The results so far."""

    rounds: int
    players: dict[str, ErrorRate]


def rate_agent(
    subject: Subject, schedule: Schedule, worlds: int, workers: int | None = None
) -> Generator[Ratings, None, None]:
    """Play single rounds on duplicate shuffles, and yield the results so far after each chunk."""
    rater = _AgentRater(subject, schedule, whole_number(worlds, "worlds", 1, MAX_WORLDS))
    return _running_total(rater, small_chunks(schedule.shuffles), workers)


def _running_total(
    rater: Worker[Any, Ratings], jobs: Iterable[Any], workers: int | None
) -> Generator[Ratings, None, None]:
    """The totals share one dictionary, since a file may have very many players."""
    rounds, players = 0, dict[str, ErrorRate]()
    with closing(imap(rater, jobs, workers, bytes_each=WORKER_BYTES)) as parts:
        for _, part in parts:
            rounds += part.rounds
            players |= {k: players.get(k, ErrorRate()) + rate for k, rate in part.players.items()}
            yield Ratings(rounds, players)


class _AgentRater(SubjectWorker[range, Ratings]):
    """One process's share. An observation is a shuffle, played once from each side."""

    def __init__(self, subject: Subject, schedule: Schedule, worlds: int) -> None:
        super().__init__(subject)
        self._schedule, self._worlds = schedule, worlds

    def run(self, chunk: range) -> Ratings:
        name, teams = self.subject.name, ([self.agent(0)], [self._opponent])
        batch = DuelBatch(teams, self._schedule, chunk, [name, OPPONENT])
        own = [turn for turn in batch.turns() if turn.team == 0]
        rows = np.concatenate([turn.rows for turn in own])
        turns = PlayedTurns(
            join([turn.views for turn in own]),
            np.concatenate([turn.moves for turn in own]),
            np.concatenate([turn.actions for turn in own]),
            observations=rows // 2,
            seats_held=np.full(len(rows), self._schedule.rules.players // 2),
            lines=np.zeros_like(rows),
        )
        rate = ErrorRate.of(2 * len(chunk), turns, self._rater, self._schedule.agent_seed(chunk, 2))
        return Ratings(rate.rounds, {name: rate})

    @cached_property
    def _opponent(self) -> Agent:
        return load_agent(OPPONENT)

    @cached_property
    def _rater(self) -> Rater:
        return Rater(self._worlds)


class _Excerpt(NamedTuple):
    """Some rounds of the game on one line of a file."""

    line: int
    text: str
    rounds: range


class RecordRating:
    """The players of a file of game records, which is checked whole before any move is judged.

    `rounds` takes only the first so many, and `names` only those players and their games.
    """

    def __init__(
        self, path: str | os.PathLike[str], rounds: int | None = None, names: Collection[str] = ()
    ) -> None:
        self._path, self._names = path, frozenset(names)
        self._excerpts: list[_Excerpt] = []
        self.rounds = 0
        seen: set[str] = set()
        for line, text in json_lines(path):
            game = replay_line(path, line, text)
            seen.update(game.players)
            if not names or self._names.intersection(game.players):
                taken = len(game.rounds) if rounds is None else rounds - self.rounds
                self._excerpts.append(_Excerpt(line, text, range(min(len(game.rounds), taken))))
                self.rounds += len(self._excerpts[-1].rounds)
            if self.rounds == rounds:
                break
        for name in sorted(self._names - seen):
            nearest = "".join(f' Did you mean "{n}"?' for n in get_close_matches(name, seen, n=1))
            games = (
                "the rounds that --rounds takes from" if self.rounds == rounds else "the games of"
            )
            raise ShkobbaError(f'nobody is called "{name}" in {games} {file_name(path)}.{nearest}')
        if not self.rounds:
            raise ShkobbaError(f"there is no round to rate in {file_name(path)}.")

    def rate(
        self, worlds: int, seed: int, workers: int | None = None
    ) -> Generator[Ratings, None, None]:
        """Judge the moves, and yield the results so far every few rounds."""
        worlds = whole_number(worlds, "worlds", 1, MAX_WORLDS)
        rater = _RecordRater(self._path, self._names, worlds, seed)
        return _running_total(rater, self._jobs(), workers)

    def _jobs(self) -> Iterator[tuple[_Excerpt, ...]]:
        job: list[_Excerpt] = []
        for excerpt in self._excerpts:
            for start in excerpt.rounds[::_ROUNDS_A_JOB]:
                job.append(excerpt._replace(rounds=excerpt.rounds[start : start + _ROUNDS_A_JOB]))
                if sum(len(each.rounds) for each in job) >= _ROUNDS_A_JOB:
                    yield tuple(job)
                    job = []
        if job:
            yield tuple(job)


class _Round(NamedTuple):
    game: RecordedGame
    line: int
    turns: Ints  # rows of the game's arrays
    margin: int | None  # side 0's, if the round is finished


class _RecordRater(Worker[tuple[_Excerpt, ...], Ratings]):
    """One process's share. An observation is a round."""

    def __init__(
        self, path: str | os.PathLike[str], names: frozenset[str], worlds: int, seed: int
    ) -> None:
        self._path, self._names, self._worlds, self._seed = path, names, worlds, seed

    def run(self, job: tuple[_Excerpt, ...]) -> Ratings:
        rounds = [each for excerpt in job for each in self._rounds_of(excerpt)]
        place = job[0].line, job[0].rounds.start
        seeds = np.random.default_rng([self._seed, *place])
        luck = self._luck(rounds, int(seeds.integers(2**63)))
        by_player: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(rounds):
            for name in dict.fromkeys(each.game.players):
                by_player[name].append(number)

        players = {}
        for name, numbers in by_player.items():
            if name in self._names or not self._names:
                own = [rounds[number] for number in numbers]
                turns, seed = _turns_of(name, own), int(seeds.integers(2**63))
                rate = ErrorRate.of(len(own), turns, self._rater, seed)
                players[name] = replace(rate, results=_results_of(name, own, luck[numbers]))
        return Ratings(len(rounds), players)

    def _rounds_of(self, excerpt: _Excerpt) -> Iterator[_Round]:
        game = replay_line(self._path, excerpt.line, excerpt.text)
        for number in excerpt.rounds:
            result = game.rounds[number].result
            margin = None if result is None else result.points[0] - result.points[1]
            yield _Round(game, excerpt.line, np.flatnonzero(game.arrays.rounds == number), margin)

    def _luck(self, rounds: list[_Round], seed: int) -> Floats:
        """Side 0's luck in each round, or 0 in one that is not finished."""
        luck = np.zeros(len(rounds), dtype=np.float32)
        if finished := [n for n, each in enumerate(rounds) if each.margin is not None]:
            numbers = np.repeat(finished, [len(rounds[n].turns) for n in finished])
            played = [(rounds[n].game.arrays, rounds[n].turns) for n in finished]
            views = join([take(arrays.views, turns) for arrays, turns in played])
            moves = np.concatenate([arrays.moves[turns] for arrays, turns in played])
            np.add.at(luck, numbers, self._meter.luck(views, moves, numbers, seed))
        return luck

    @cached_property
    def _rater(self) -> Rater:
        return Rater(self._worlds)

    @cached_property
    def _meter(self) -> LuckMeter:
        return LuckMeter("hard", "medium", "easy")


def _turns_of(name: str, rounds: list[_Round]) -> PlayedTurns:
    """A player's turns in these rounds, as far as the records give the hand."""
    views, columns = [], []
    for number, each in enumerate(rounds):
        arrays, holds = each.game.arrays, np.array([n == name for n in each.game.players])
        rows = each.turns[arrays.known[each.turns] & holds[arrays.seats[each.turns]]]
        held = holds.reshape(-1, 2).sum(axis=0)[arrays.seats[rows] & 1]
        views.append(take(arrays.views, rows))
        figures = arrays.moves[rows], arrays.actions[rows], number, held, each.line
        columns.append(np.broadcast_arrays(*figures))
    return PlayedTurns(join(views), *np.concatenate(columns, axis=1))


def _results_of(name: str, rounds: list[_Round], luck: Floats) -> Tally:
    """A player who sits on both sides of a round neither wins nor loses it."""
    finished = [number for number, each in enumerate(rounds) if each.margin is not None]
    seated = [rounds[number].game.players for number in finished]
    signs = np.array([(name in names[::2]) - (name in names[1::2]) for names in seated])
    margins, lucks = signs * [rounds[number].margin for number in finished], signs * luck[finished]
    figures = {"margin": margins, "luck": lucks, "skill": margins - lucks}
    return Tally.of(np.ones(len(finished)), figures)
