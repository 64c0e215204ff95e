"""A tournament's results, described once for the terminal, a notebook, the report and the JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Self

from shkobba_env.errors import ShkobbaError
from shkobba_eval.display.numbers import duration
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table, cross_table, warning_if_partial
from shkobba_eval.display.wording import CATEGORY_NAMES
from shkobba_eval.duels import DuelResult, duel_columns
from shkobba_eval.plain_data import flat_columns, plain, shown_fields
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.sequential import Verdict
from shkobba_eval.tournament.provenance import Provenance
from shkobba_eval.tournament.saved import SavedTournament
from shkobba_eval.tournament.standings import Standing, standings_of

RESULTS_VERSION = 1

_SMALLEST_LEADS = {"rounds": 0.02, "matches": 0.01}
"""A measured lead below this is too close to zero to plan a longer run by."""
_POWER = (1.96 + 0.84) / 1.96
"""A lead of this many half-intervals comes out clear four times in five."""

_ENTRANT = Column("rank", "#"), Column("name", "agent")
_TOPICS = {
    "shkobbas": [
        Column("points_for_shkobbas", "made", ".3f"),
        Column("points_against_shkobbas", "given away", ".3f"),
    ],
    "margin": [
        Column("margin_starting", "starting", "+.3f"),
        Column("margin_following", "following", "+.3f"),
    ],
    "cuts": [Column("cut_keep_rate", "kept", ".0%")],
    "last deal": [
        Column("last_deal_mistake_rate", "mistakes", ".1%"),
        Column("last_deal_points_lost", "points lost", ".3f"),
    ],
    "a move": [
        Column("seconds_median", "median", duration),
        Column("seconds_p99", "99th percentile", duration),
    ],
}


@dataclass(frozen=True)
class _Names:
    a: str
    b: str


@dataclass(frozen=True, repr=False)
class PairingResult(DuelResult, _Names):
    """How the entrant named `a` did against the one named `b`."""

    verdict: Verdict | None
    """The answer of the sequential test, if it reached one."""


@dataclass(frozen=True, repr=False)
class Summary(Result):
    """A tournament's results. Its tables are "standings" and "pairings"."""

    partial: bool
    """Whether it was stopped before all its games were played."""
    unit: str
    """What `games` counts: "rounds" or "matches"."""
    games: int
    standings: list[Standing]
    """Best first. An entrant that has not finished a game is left out."""
    pairings: list[PairingResult]
    setup: Provenance
    saved: SavedTournament = field(repr=False, compare=False)
    """What its report keeps, so that the tournament can be resumed."""

    @classmethod
    def of(cls, saved: SavedTournament) -> Self:
        if not saved.games:
            raise ShkobbaError("the tournament has not finished any game.")
        pairings = [
            PairingResult(
                *names,
                **vars(DuelResult.from_score(each.score, saved.schedule, names)),
                verdict=each.verdict,
            )
            for names, each in saved.pairings.items()
            if each.played.shuffles
        ]
        counts = saved.games_left > 0, saved.schedule.unit, saved.games
        return cls(*counts, standings_of(saved), pairings, Provenance.of(saved), saved)

    def between(self, a: str, b: str) -> tuple[Estimate, Estimate] | None:
        """The margin and the win rate of `a` against `b`, if they have met."""
        for pairing in self.pairings:
            if (pairing.a, pairing.b) == (a, b):
                return pairing.margin, pairing.win_rate
            if (pairing.a, pairing.b) == (b, a):
                return pairing.margin.mirrored(), pairing.win_rate.mirrored(0.5)
        return None

    def lead(self, a: str, b: str) -> Estimate | None:
        """The figure that decides between two who met: the margin, or the matches won less half."""
        if (met := self.between(a, b)) is None:
            return None
        margin, wins = met
        if self.unit == "rounds":
            return margin
        return Estimate(wins.mean - 0.5, wins.low - 0.5, wins.high - 0.5)

    def clear_lead(self, a: str, b: str) -> int:
        """1 if `a` is the stronger, -1 if `b` is, and 0 if their games do not show it.

        The sequential test decides if there is one, and otherwise the 95% interval.
        """
        if not self.setup.sprt:
            return lead.side_of(0) if (lead := self.lead(a, b)) else 0
        leaders = {
            {Verdict.A_STRONGER: each.a, Verdict.B_STRONGER: each.b}.get(
                each.verdict or Verdict.CLOSE
            )
            for each in self.pairings
            if {each.a, each.b} == {a, b}
        }
        return (a in leaders) - (b in leaders)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data. With two entrants, their pairing's fields are at the top level too."""
        only_pairing = plain(self.pairings[0]) if len(self.setup.agents) == 2 else {}
        return {"version": RESULTS_VERSION} | only_pairing | plain(self)

    def parts(self) -> Iterator[Part]:
        is_duel = len(self.setup.agents) == 2
        yield from warning_if_partial(self.games, self.games + self.saved.games_left, self.unit)
        yield Line(self.conditions(), "faint")
        yield self.ranking()
        yield Line(self.saved.schedule.units(), "faint")
        if not is_duel:
            yield self._cross_table()
        yield self._breakdown(named=is_duel)
        rows = [shown_fields(each) | {"partial": self.partial} for each in self.pairings]
        yield Table("pairings", duel_columns(self.unit) if is_duel else (), rows)
        if self.setup.sprt:
            yield from (Line(self.conclusion(each), "strong") for each in self.pairings)
        else:
            yield Line(self.headline(), "strong")
        if advice := self.how_to_settle():
            yield Line(advice)

    def ranking(self) -> Table:
        figures = (
            ("rating", "Elo", "+.0f"),
            ("win_rate", "wins", ".1%"),
            ("margin", "margin", "+.2f"),
        )
        columns = [*_ENTRANT, *(Column(*each) for each in figures), Column("games", self.unit, ",")]
        rows = [flat_columns(vars(each)) | {"partial": self.partial} for each in self.standings]
        return Table("standings", columns, rows)

    def topics(self) -> dict[str, Table]:
        """How each entrant plays, in those respects that these games can show."""
        rules, rows, is_whole = self.setup.rules, self.ranking().rows, not self.setup.position
        shown = dict.fromkeys(_TOPICS, is_whole) | {"a move": True}
        shown["cuts"] &= bool(rules.cut)
        shown["last deal"] &= rules.players == 2
        return {key: Table("", [*_ENTRANT, *_TOPICS[key]], rows) for key in _TOPICS if shown[key]}

    def _breakdown(self, *, named: bool) -> Table:
        categories = {} if self.setup.position else CATEGORY_NAMES
        columns = [Column("label", "a round")]
        columns += [Column(f"points_for_{key}", name, ".3f") for key, name in categories.items()]
        for topic in self.topics():
            fresh = (each for each in _TOPICS[topic] if not each.key.startswith("points_for"))
            columns += [each._replace(heading=f"{topic}, {each.heading}") for each in fresh]
        rows = [
            {"label": row["name"] if named else f"#{row['rank']}", **row}
            for row in self.ranking().rows
        ]
        return Table("", columns, rows, transposed=True)

    def _cross_table(self) -> Table:
        by_wins = self.unit == "matches"
        return cross_table(
            "wins against" if by_wins else "margin against",
            [each.name for each in self.standings],
            lambda a, b: met[by_wins] if (met := self.between(a, b)) else None,
            ".1%" if by_wins else "+.2f",
            self.clear_lead,
        )

    def conditions(self) -> str:
        return self.saved.schedule.conditions(self.games)

    def headline(self) -> str:
        """The first entrant's lead over the second, judged by their own games against each other.

        Their ratings' intervals may overlap although that paired difference is clear.
        """
        if len(self.standings) == 2:
            return self.conclusion(self.pairings[0])
        first, second = self.standings[:2]
        lead = round(first.rating.mean) - round(second.rating.mean)  # As the table shows them.
        opening = f"{first.name} ranks first, {lead} Elo above {second.name}"
        if self.between(first.name, second.name) is None:
            return f"{opening}, but the two have not met."
        return {
            1: f"{opening}, and is the stronger head to head.",
            0: f"{opening}, but head to head there is no clear difference.",
            -1: f"{opening}, but is the weaker head to head.",
        }[self.clear_lead(first.name, second.name)]

    def how_to_settle(self) -> str:
        """If the first two show no clear difference, about how many games would. Else empty."""
        a, b = (each.name for each in self.standings[:2])
        if self.setup.sprt or (lead := self.lead(a, b)) is None or lead.side_of(0):
            return ""
        games = next(each.games for each in self.pairings if {each.a, each.b} == {a, b})
        gap, reach = max(abs(lead.mean), _SMALLEST_LEADS[self.unit]), (lead.high - lead.low) / 2
        if games < 20 or not reach:  # There is no spread to go by.
            return ""
        needed = float(f"{max(100, 2 * games, games * (_POWER * reach / gap) ** 2):.2g}")
        size = (
            f"{gap:.2f} points a round" if self.unit == "rounds" else f"{0.5 + gap:.1%} of the wins"
        )
        return f"About {int(needed) // 2 * 2:,} {self.unit} would settle a lead of {size}."

    def conclusion(self, pairing: PairingResult) -> str:
        """Who is stronger: by the sequential test if there is one, else by the 95% interval."""
        a, b, by_wins = pairing.a, pairing.b, self.unit == "matches"
        if sprt := self.setup.sprt:
            gap = f"{sprt.gap:g} {'in win rate' if by_wins else 'points a round'}"
            return {
                Verdict.A_STRONGER: f"{a} is stronger than {b}",
                Verdict.B_STRONGER: f"{b} is stronger than {a}",
                Verdict.CLOSE: f"{a} and {b} are within {gap}",
                None: f"{a} against {b} is undecided",
            }[pairing.verdict] + f" (sequential test, {pairing.games:,} {self.unit})."
        return {
            1: f"{a} is stronger than {b}.",
            0: f"These {self.unit} show no clear difference between {a} and {b}.",
            -1: f"{b} is stronger than {a}.",
        }[self.clear_lead(a, b)]
