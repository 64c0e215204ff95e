"""Two sides on duplicate shuffles."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Self

from shkobba_agents.loading.recipes import AgentLike
from shkobba_env.episodes import EpisodeKind, GivenPosition
from shkobba_eval.batches import DuelBatch, Team
from shkobba_eval.display.progress import followed
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Part, Table
from shkobba_eval.keywords import GivenRules, game_for, stated_rules
from shkobba_eval.parallel import imap
from shkobba_eval.plain_data import shown_fields
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import CATEGORIES, Score, Scorer
from shkobba_eval.sides import SidesWorker, Subject
from shkobba_eval.stats.intervals import Estimate

_AT_ONCE = 512  # shuffles


@dataclass(frozen=True, repr=False)
class DuelResult(Result):
    """How A did against B."""

    games: int
    """The rounds or the matches played, two to a shuffle."""
    margin: Estimate
    """A's points a round less B's."""
    win_rate: Estimate
    """A's share of the games. A drawn round is half a win."""
    points: Mapping[str, tuple[float, float]]
    """By category, A's and B's points a round. The endgame has none."""
    names: Sequence[str] = field(default=("A", "B"), repr=False, compare=False, kw_only=True)
    fingerprints: Sequence[str] = field(default=(), repr=False, compare=False, kw_only=True)
    schedule: Schedule | None = field(default=None, repr=False, compare=False, kw_only=True)

    @classmethod
    def from_score(
        cls, score: Score, schedule: Schedule | None = None, names: Sequence[str] = ("A", "B")
    ) -> Self:
        sample = score.sample
        by_team = zip(*(score.points / max(1, sample.rounds)).tolist(), strict=True)
        points = (
            {} if schedule and schedule.endgame else dict(zip(CATEGORIES, by_team, strict=True))
        )
        figures = 2 * sample.shuffles, sample.margin(), sample.win_rate(), points
        return cls(*figures, names=names, schedule=schedule)

    def parts(self) -> Iterator[Part]:
        if self.schedule:
            yield from self.schedule.heading(self.games)
        row = dict(zip("ab", self.names, strict=True)) | shown_fields(self)
        row |= dict(zip(("a_fingerprint", "b_fingerprint"), self.fingerprints, strict=False))
        yield Table("duel", duel_columns(self.schedule.unit if self.schedule else "games"), [row])


def duel_columns(unit: str) -> list[Column]:
    names = Column("a", "agent"), Column("b", "against")
    return [*names, Column("margin", "margin", "+.3f"), Column("win_rate", f"{unit} won", ".1%")]


def duel(
    a: AgentLike,
    b: AgentLike,
    *,
    rules: GivenRules = None,
    players: int | None = None,
    target: int | None = None,
    rounds: int | None = None,
    matches: int | None = None,
    episode: EpisodeKind | None = None,
    position: GivenPosition | None = None,
    seed: int = 0,
    workers: int | None = 1,
    move_timeout: float | None = None,
    quiet: bool = False,
) -> DuelResult:
    """Play an even number of single rounds, endgames or whole matches, two to a shuffle.

    The seed decides the shuffles and the agents' random choices: both sides are reseeded.
    """
    rules = stated_rules(rules, players, target)
    sides = [Subject(each, move_timeout, rules.get("players")) for each in (a, b)]
    recipes = [side.recipe for side in sides]
    game = game_for(recipes, rules, episode, position, in_matches=matches is not None)
    schedule = Schedule.of(game, rounds, matches, seed)
    results, games = _Duel(sides, schedule).results(workers), 2 * schedule.shuffles
    return followed(results, games, lambda so_far: so_far.games, unit=schedule.unit, quiet=quiet)


class _Duel(SidesWorker[range, Score]):
    def __init__(self, sides: Sequence[Subject], schedule: Schedule) -> None:
        super().__init__(sides, schedule.seed)
        self._schedule = schedule

    def run(self, chunk: range) -> Score:
        names = [each.name for side in self.sides for each in side.recipe.partners]
        return score_of((self.team(0), self.team(1)), self._schedule, names, [chunk])

    def results(self, workers: int | None) -> Generator[DuelResult, None, None]:
        total, names = Score(), [side.name for side in self.sides]
        with closing(imap(self, self._schedule.chunks(), workers)) as scores:
            for _, score in scores:
                total += score
                found = DuelResult.from_score(total, self._schedule, names)
                yield replace(found, fingerprints=[side.fingerprint for side in self.sides])


def score_of(
    teams: tuple[Team, Team], schedule: Schedule, names: Sequence[str], chunks: Iterable[range] = ()
) -> Score:
    """Play these chunks of a schedule's shuffles, or by default all of it in a few large ones."""
    shuffles = range(schedule.shuffles)
    chunks = chunks or (shuffles[start:][:_AT_ONCE] for start in shuffles[::_AT_ONCE])
    batches = (DuelBatch(teams, schedule, chunk, names) for chunk in chunks)
    return sum((Scorer(batch).watch_all().score() for batch in batches), Score())
