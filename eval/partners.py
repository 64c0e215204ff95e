"""Cross-play: how well agents do as each other's partners, against one opponent."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_env.errors import ShkobbaError
from shkobba_eval.batches import DuelBatch
from shkobba_eval.display.progress import followed
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table, cross_table
from shkobba_eval.keywords import GivenRules, rules_among, stated_rules
from shkobba_eval.parallel import imap
from shkobba_eval.plain_data import plain
from shkobba_eval.schedule import DEFAULT_GAMES, Schedule
from shkobba_eval.scores import Scorer
from shkobba_eval.sides import SidesWorker, Subject
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.tournament.entrants import Field, read_entrants

_MEANS = {"self_play": "with its own copy", "cross_play": "with another", "gap": "the gap"}


@dataclass(frozen=True, repr=False)
class CrossPlay(Result):
    """Margins in points a round. Its tables are "partners" and "means"."""

    against: str
    rounds: int
    """Played by each pair of partners."""
    margins: dict[tuple[str, str], Estimate]
    """By the names of the partners, in either order."""
    self_play: Estimate
    """The mean margin of the agents, each with its own copy."""
    cross_play: Estimate
    """The mean margin of the pairs of different agents."""
    gap: Estimate
    """Self-play less cross-play. Its interval is paired by shuffle, and is for these agents."""
    fingerprints: dict[str, str]
    schedule: Schedule

    def parts(self) -> Iterator[Part]:
        names = list(dict.fromkeys(name for name, _ in self.margins))
        yield from self.schedule.heading(self.rounds, f"each pair against {self.against}")
        yield Table("partners", (), self._rows())
        yield cross_table("margin with", names, lambda a, b: self.margins[a, b], "+.3f")
        means = [{"partner": words, "margin": getattr(self, key)} for key, words in _MEANS.items()]
        columns = Column("partner", "on average"), Column("margin", "margin", "+.3f")
        yield Table("means", columns, means)
        verdicts = (
            "These rounds show no clear gap between self-play and cross-play.",
            "These agents do better with their own copies than with each other.",
            "These agents do worse with their own copies than with each other.",
        )
        yield Line(verdicts[self.gap.side_of(0)], "strong")

    def to_dict(self) -> dict[str, Any]:
        about = {"against": self.against, "rounds": self.rounds, "fingerprints": self.fingerprints}
        figures = {key: getattr(self, key) for key in _MEANS} | {"partners": self._rows()}
        return plain(about | self.schedule.to_dict(self.rounds) | figures)

    def _rows(self) -> list[dict[str, Any]]:
        return [{"a": a, "b": b, "margin": margin} for (a, b), margin in self.margins.items()]


def cross_play(
    agents: Field,
    against: AgentLike = "counter",
    *,
    rounds: int = DEFAULT_GAMES,
    rules: GivenRules = None,
    players: int = 4,
    target: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    move_timeout: float | None = None,
    quiet: bool = False,
) -> CrossPlay:
    """Every two of the agents, and each with its own copy, play the same shuffles as partners."""
    entrants, opponent = read_entrants(agents, 4), Recipe.of(against, 4)
    if paired := [each.name for each in entrants if len(each.recipe.partners) > 1]:
        raise ShkobbaError(f'cross-play pairs single agents, and "{paired[0]}" is already a pair.')
    recipes = [*(each.recipe for each in entrants), opponent]
    if players != 4 or stated_rules(rules, None, None).get("players", 4) != 4:
        raise ShkobbaError("cross-play is between partners, who need four players.")
    rules = rules_among(recipes, stated_rules(rules, players, target))
    schedule = Schedule.of(rules, rounds, None, seed)
    names = [*(each.name for each in entrants), opponent.name]
    worker = _Partnerships([Subject(each, move_timeout) for each in recipes], names, schedule)
    results = worker.results(workers)
    return followed(results, 2 * schedule.shuffles, lambda so_far: so_far.rounds, quiet=quiet)


class _Partnerships(SidesWorker[range, Tally]):
    """Plays a chunk of shuffles with every pair. The last side is the opponent."""

    def __init__(self, sides: Sequence[Subject], names: Sequence[str], schedule: Schedule) -> None:
        super().__init__(sides, schedule.seed)
        self._names, self._schedule = names, schedule
        self._pairs = list(combinations_with_replacement(range(len(sides) - 1), 2))

    def run(self, chunk: range) -> Tally:
        leads = np.array([self._leads(pair, chunk) for pair in self._pairs])
        is_own = np.array([a == b for a, b in self._pairs])
        own, other = leads[is_own].mean(axis=0), leads[~is_own].mean(axis=0)
        figures = {str(pair): each for pair, each in zip(self._pairs, leads, strict=True)}
        figures |= {"self_play": own, "cross_play": other, "gap": own - other}
        return Tally.of(np.full(len(chunk), 2), figures)

    def _leads(self, pair: tuple[int, int], chunk: range) -> Any:
        places = sorted(set(pair))
        teams = [self.team(place)[0] for place in places], self.team(-1)
        names = [self._names[place] for place in places] + [self._names[-1]] * len(teams[1])
        return Scorer(DuelBatch(teams, self._schedule, chunk, names)).watch_all().leads()

    def results(self, workers: int | None) -> Generator[CrossPlay, None, None]:
        *names, against = self._names
        prints = {
            name: side.fingerprint for name, side in zip(self._names, self.sides, strict=True)
        }
        total = Tally()
        with closing(imap(self, self._schedule.chunks(), workers)) as tallies:
            for _, tally in tallies:
                total += tally
                margins = {
                    (a, b): total[str((min(row, column), max(row, column)))]
                    for row, a in enumerate(names)
                    for column, b in enumerate(names)
                }
                means = total["self_play"], total["cross_play"], total["gap"]
                yield CrossPlay(against, 2 * total.size, margins, *means, prints, self._schedule)
