"""A round robin on the same duplicate shuffles, on all cores."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import combinations, islice
from time import perf_counter
from typing import Any, TypeAlias

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.rules import Rules, as_rules
from shkobba_env.system.signals import signals_held
from shkobba_eval.parallel import imap, pool_size
from shkobba_eval.schedule import MAX_GAMES, Schedule
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import AgentSetup, Entry, read_entrants
from shkobba_eval.tournament.pairing import Habits, Pairing
from shkobba_eval.tournament.referee import Fixture, Played, Referee
from shkobba_eval.tournament.saved import SavedTournament, kept_pairings
from shkobba_eval.yardsticks.subject import check_timeout

OnRecords: TypeAlias = Callable[[str], object]


class Tournament:
    """Every entrant against every other. The results so far outlast an error or Ctrl-C.

    Each of `agents` is an agent spec, perhaps as `NAME=SPEC` or, with four players, `SPEC+SPEC`.
    Give `rounds` or `matches`, which is the number for each pairing. With `remove_luck`, margins
    are less the luck of the cards, which narrows their intervals.

    >>> tournament = Tournament(["greedy", "counter", "pimc"], rounds=2000)
    >>> tournament.play()
    >>> summarise(tournament).standings[0].name
    'pimc'
    """

    def __init__(
        self,
        agents: Sequence[Entry],
        *,
        rules: Rules | Mapping[str, Any] = Rules(),  # noqa: B008
        rounds: int | None = None,
        matches: int | None = None,
        seed: int = 0,
        sprt: SequentialTest | None = None,
        move_timeout: float = DEFAULT_TIMEOUT,
        remove_luck: bool = False,
    ) -> None:
        self.move_timeout = check_timeout(move_timeout)
        rules = as_rules(rules)
        self.schedule = replace(Schedule.of(rules, rounds, matches, seed), remove_luck=remove_luck)
        self.entrants = read_entrants(agents, rules)
        self.setups = self._setups_now()
        self.sprt = sprt and sprt.settled(self.schedule.whole_match)
        self.pairings = {pair: Pairing() for pair in combinations(range(len(self.entrants)), 2)}
        self.workers, self.seconds = 0, 0.0
        self._games_resumed = 0
        longest = replace(self.schedule, shuffles=MAX_GAMES)
        self._settled_shuffles = self.schedule.shuffles_shared_with(longest)

    @property
    def games(self) -> int:
        """How many rounds or matches have been played."""
        return sum(2 * pairing.score.sample.shuffles for pairing in self.pairings.values())

    @property
    def games_left(self) -> int:
        """How many are still to play. A sequential test may stop sooner."""
        open_pairings = (pairing for pairing in self.pairings.values() if not pairing.verdict)
        return sum(
            2 * (self.schedule.shuffles - each.score.sample.shuffles) for each in open_pairings
        )

    def resume(
        self, report: str | os.PathLike[str] | SavedTournament, *, afresh: Collection[str] = ()
    ) -> None:
        """Take over the games of the report in this folder, so that `play` adds only the rest.

        This tournament may have more agents or games than that one. An agent that has changed is
        refused, unless its name is in `afresh`, which has all its games played again.
        """
        saved = (
            report if isinstance(report, SavedTournament) else SavedTournament.read(path_of(report))
        )
        if saved is None:
            raise ShkobbaError(f"there is no report to resume in {report}.")
        kept = kept_pairings(saved, self.schedule, self.sprt, self.setups, afresh)
        self.pairings = {pair: kept.get(self._names(pair), Pairing()) for pair in self.pairings}
        self.workers, self.seconds, self._games_resumed = saved.workers, saved.seconds, self.games

    def saved(self) -> SavedTournament:
        """All that `resume` needs. Playing on does not change it."""
        texts = {entrant.name: entrant.text for entrant in self.entrants}
        pairings = {self._names(pair): each for pair, each in self.pairings.items()}
        conditions = self.schedule, self.sprt, self.move_timeout
        return SavedTournament(
            *conditions, texts, self.setups, pairings, self.workers, self.seconds
        )

    def habits_of(self, entrant: int) -> Habits:
        both = (
            (each.played.habits_of_a, each.played.habits_of_b)[pair.index(entrant)]
            for pair, each in self.pairings.items()
            if entrant in pair
        )
        return sum(both, Habits())

    def play(
        self,
        *,
        workers: int | None = None,
        on_records: OnRecords | None = None,
        on_progress: Callable[[], object] = lambda: None,
    ) -> None:
        """Play in this many processes, by default one a core.

        `on_records`, such as a file's `write`, gets the finished games as JSON Lines.
        """
        if self.games > self._games_resumed:
            raise ShkobbaError("this tournament has been played. Make a new one.")
        if not (workers := len(list(islice(self._fixtures(), pool_size(workers))))):
            return
        self.workers = workers
        forget_imported_code(only_if_edited=True)
        if not self.games:
            self.setups = self._setups_now()  # A run that is training has other weights by now.
        recording = on_records is not None
        referee = Referee(self.entrants, self.setups, self.schedule, self.move_timeout, recording)
        started = perf_counter() - self.seconds
        with closing(imap(referee, self._fixtures(), workers)) as results:
            for fixture, played in results:
                self.seconds = perf_counter() - started
                self._count(fixture, played, on_records)
                on_progress()
                if not self.games_left:
                    break

    def _names(self, pair: tuple[int, int]) -> tuple[str, str]:
        return self.entrants[pair[0]].name, self.entrants[pair[1]].name

    def _setups_now(self) -> dict[str, list[AgentSetup]]:
        return {each.name: list(map(AgentSetup.of, each.specs)) for each in self.entrants}

    def _fixtures(self) -> Iterator[Fixture]:
        """Chunk by chunk, so that partial results are also on the same shuffles."""
        played = {pair: each.played.shuffles for pair, each in self.pairings.items()}
        for chunk in self.schedule.chunks():
            for pair, done in played.items():
                if chunk.stop > done and not self.pairings[pair].verdict:
                    yield Fixture(pair, range(max(done, chunk.start), chunk.stop))

    def _count(self, fixture: Fixture, new: Played, on_records: OnRecords | None) -> None:
        """Add a chunk to its pairing, unless the sequential test has ended that."""
        before = self.pairings[fixture.pair]
        if before.verdict:
            return
        played = before.played + new.totals
        settled = played if fixture.chunk.stop <= self._settled_shuffles else before.settled
        sample, whole_match = played.score.sample, self.schedule.whole_match
        verdict = self.sprt.verdict(sample, whole_match) if self.sprt else None
        with signals_held() if on_records else nullcontext():
            if on_records:  # First, so that a game that it could not store does not count.
                on_records(new.records)
            self.pairings[fixture.pair] = Pairing(played, settled, new.is_seedless, verdict)
