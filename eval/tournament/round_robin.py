"""A round robin on the same duplicate shuffles, on all cores."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import combinations, islice
from time import perf_counter
from typing import Self, TypeAlias

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_agents.loading.recipes import Recipe
from shkobba_env.episodes import EpisodeKind, GivenPosition
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.system.signals import signals_held
from shkobba_eval.display.progress import Progress, keep_with
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Line, Part
from shkobba_eval.keywords import GivenRules, game_for, refuse_given, stated_rules
from shkobba_eval.parallel import imap, pool_size
from shkobba_eval.schedule import DEFAULT_GAMES, MAX_GAMES, Schedule
from shkobba_eval.sides import check_timeout
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import Entrant, Field, read_entrants
from shkobba_eval.tournament.going_on import check_agent, field_with, kept_pairings
from shkobba_eval.tournament.pairing import Pairing, games_played, games_to_play
from shkobba_eval.tournament.referee import Fixture, Played, Referee
from shkobba_eval.tournament.saved import SavedTournament
from shkobba_eval.tournament.summary import Summary

DEFAULT_SPRT_GAMES = 1_000_000

OnRecords: TypeAlias = Callable[[str], object]


class Tournament(Result):
    """Every entrant against every other. The results so far outlast an error or Ctrl-C.

    A spec may be `NAME=SPEC`, and a dict of `agents` names any of them. `rounds` or `matches` is
    the number for each pairing. With `remove_luck`, margins are less the luck of the cards, which
    narrows their intervals.

    >>> tournament = Tournament(["greedy", "counter", "pimc"], rounds=2000).play()
    >>> tournament.table()[0]["name"]
    'pimc'
    """

    def __init__(
        self,
        agents: Field,
        *,
        rules: GivenRules = None,
        players: int | None = None,
        target: int | None = None,
        rounds: int | None = None,
        matches: int | None = None,
        episode: EpisodeKind | None = None,
        position: GivenPosition | None = None,
        seed: int = 0,
        sprt: SequentialTest | bool | None = None,
        sprt_gap: float | None = None,
        sprt_error: float | None = None,
        move_timeout: float = DEFAULT_TIMEOUT,
        remove_luck: bool = False,
    ) -> None:
        self.move_timeout, rules = check_timeout(move_timeout), stated_rules(rules, players, target)
        test = SequentialTest.of(sprt, sprt_gap, sprt_error)
        if rounds is None and matches is None:
            games = DEFAULT_SPRT_GAMES if test else DEFAULT_GAMES
            rounds, matches = (None, games) if episode == "match" else (games, None)
        entrants = read_entrants(agents, rules.get("players"))
        recipes = [each.recipe for each in entrants]
        game = game_for(recipes, rules, episode, position, in_matches=matches is not None)
        self.schedule = replace(Schedule.of(game, rounds, matches, seed), remove_luck=remove_luck)
        if self.schedule.endgame:
            refuse_given(
                {"`remove_luck=True`": remove_luck}, "is for whole rounds, not the endgame"
            )
        self.sprt = test and test.settled(self.schedule.whole_match)
        self._enter(entrants)
        self.pairings = {pair: Pairing() for pair in combinations(range(len(entrants)), 2)}
        self.workers, self.seconds = 0, 0.0
        longest = replace(self.schedule, shuffles=MAX_GAMES)
        self._settled_shuffles = self.schedule.shuffles_shared_with(longest)

    @property
    def games(self) -> int:
        """How many rounds or matches have been played."""
        return games_played(self.pairings.values())

    @property
    def games_left(self) -> int:
        """How many are still to play. A sequential test may stop sooner."""
        return games_to_play(self.pairings.values(), self.schedule.shuffles)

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
        if [each.name for each in self.entrants if each.name in saved.texts] != list(saved.texts):
            names = ", ".join(saved.texts)
            raise ShkobbaError(f"name all the report's agents, in its order: {names}.")
        self._enter(field_with(saved, self.entrants, afresh))
        kept = kept_pairings(saved, self.schedule, self.sprt, self.setups, afresh)
        self.pairings = {pair: kept.get(self._names(pair), Pairing()) for pair in self.pairings}
        self.workers, self.seconds = saved.workers, saved.seconds

    def saved(self) -> SavedTournament:
        """All that `resume` needs. Playing on does not change it."""
        texts = {entrant.name: entrant.text for entrant in self.entrants}
        pairings = {self._names(pair): each for pair, each in self.pairings.items()}
        conditions = self.schedule, self.sprt, self.move_timeout
        return SavedTournament(
            *conditions, texts, self.setups, pairings, self.workers, self.seconds
        )

    def parts(self) -> Iterable[Part]:
        if self.games:
            return summarise(self).parts()
        return [Line(f"A tournament of {', '.join(self.setups)}. Call play() to begin it.")]

    def play(
        self,
        *,
        workers: int | None = None,
        quiet: bool = False,
        on_records: OnRecords | None = None,
        on_progress: Callable[[], object] = lambda: None,
    ) -> Self:
        """Play the games that are left, in this many processes: by default one a core.

        `on_records`, such as a file's `write`, gets the finished games as JSON Lines.
        """
        recording = on_records is not None
        if self.schedule.endgame:
            refuse_given({"a record of games": recording}, "needs whole rounds, not the endgame")
        if not (workers := len(list(islice(self._fixtures(), pool_size(workers))))):
            return self
        self.workers = workers
        forget_imported_code(only_if_edited=True)
        # A run that is training, or a live object, may have changed by now.
        entrants = [replace(each, recipe=_as_now(each.recipe)) for each in self.entrants]
        for each in entrants if self.games else ():
            check_agent(each.name, self.setups[each.name], each.setups())
        self._enter(entrants)
        referee = Referee(self.entrants, self.schedule, self.move_timeout, recording)
        started = perf_counter() - self.seconds
        shown = Progress(self._played(), quiet=quiet)
        try:
            with shown, closing(imap(referee, self._fixtures(), workers)) as results:
                for fixture, played in results:
                    self.seconds = perf_counter() - started
                    self._count(fixture, played, on_records)
                    shown.update(self._played(), self.games, self.games + self.games_left)
                    on_progress()
                    if not self.games_left:
                        break
        except BaseException as error:
            keep_with(error, self if self.games else None)
            raise
        return self

    def _played(self) -> str:
        most = f"{'at most ' * bool(self.sprt)}{self.games + self.games_left:,}"
        return f"{self.games:,} of {most} {self.schedule.unit}"

    def _enter(self, entrants: list[Entrant]) -> None:
        self.entrants = entrants
        self.setups = {each.name: each.setups() for each in entrants}

    def _names(self, pair: tuple[int, int]) -> tuple[str, str]:
        return self.entrants[pair[0]].name, self.entrants[pair[1]].name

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


def summarise(tournament: Tournament) -> Summary:
    """The results of a tournament that has finished at least one game."""
    return Summary.of(tournament.saved())


def _as_now(recipe: Recipe) -> Recipe:
    """The same agent, with a fingerprint that is yet to be taken."""
    partners = recipe.partners
    return Recipe(recipe.name, tuple(map(_as_now, partners)) if partners[1:] else recipe.source)
