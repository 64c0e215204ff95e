"""A tournament's results, worked out once for the terminal, the report and the JSON."""

import platform
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib import metadata
from math import nan
from typing import Any, Self

import numpy as np

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.records import Ints
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules, changed_options
from shkobba_eval.duels import DuelResult
from shkobba_eval.plain_data import plain
from shkobba_eval.scores import CATEGORIES, GROUPS
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.ratings import rate
from shkobba_eval.stats.sequential import SequentialTest, Verdict
from shkobba_eval.tournament.entrants import AgentSetup
from shkobba_eval.tournament.round_robin import Tournament
from shkobba_eval.tournament.saved import SavedTournament

RESULTS_VERSION = 1

_LIBRARIES = ("shkobba", "numpy", "numba", "torch", "onnxruntime")


@dataclass(frozen=True)
class Provenance:
    """The `setup` of a summary. `agents` has, by entrant, what each of its specs stood for."""

    command: str
    rules: Rules
    seed: int
    remove_luck: bool
    sprt: SequentialTest | None
    agents: dict[str, list[AgentSetup]]
    versions: dict[str, str]
    machine: str
    workers: int
    seconds: float
    finished_at: str

    @classmethod
    def of(cls, tournament: Tournament) -> Self:
        versions = {"python": platform.python_version()}
        for library in _LIBRARIES:
            with suppress(metadata.PackageNotFoundError):
                versions[library] = metadata.version(library)
        return cls(
            command=_command(tournament),
            rules=tournament.schedule.rules,
            seed=tournament.schedule.seed,
            remove_luck=tournament.schedule.remove_luck,
            sprt=tournament.sprt,
            agents=tournament.setups,
            versions=versions,
            machine=f"{platform.system()} {platform.machine()}",
            workers=tournament.workers,
            seconds=round(tournament.seconds, 2),
            finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )


def _command(tournament: Tournament) -> str:
    schedule, sprt = tournament.schedule, tournament.sprt
    options = [f"--{schedule.unit}", str(2 * schedule.shuffles), "--seed", str(schedule.seed)]
    for rule, value in changed_options(schedule.rules).items():
        has_flag = rule in ("players", "target")
        options += [f"--{rule}", str(value)] if has_flag else ["--rule", f"{rule}={value}".lower()]
    if schedule.remove_luck:
        options += ["--remove-luck"]
    if sprt:
        options += ["--sprt", "--sprt-gap", str(sprt.gap), "--sprt-error", str(sprt.error)]
    if tournament.move_timeout != DEFAULT_TIMEOUT:
        options += ["--move-timeout", f"{tournament.move_timeout:g}"]
    agents = [entrant.text for entrant in tournament.entrants]
    like_options = any(agent.startswith("-") for agent in agents)
    words = [*options, "--", *agents] if like_options else [*agents, *options]
    return shlex.join(["shkobba", "eval", *words])


@dataclass(frozen=True)
class _Names:
    a: str
    b: str


@dataclass(frozen=True)
class PairingResult(DuelResult, _Names):
    """How the entrant named `a` did against the one named `b`."""

    verdict: Verdict | None
    """The answer of the sequential test, if it reached one."""


@dataclass(frozen=True)
class Standing:
    """One entrant's figures over all its games, as docs/evaluation.md defines them.

    Points and margins are averages a round. What was not measured is NaN.
    """

    rank: int
    name: str
    rating: Estimate
    games: int
    win_rate: float
    margin: float
    points_for: Mapping[str, float]
    points_against: Mapping[str, float]
    margin_starting: float
    margin_following: float
    cut_keep_rate: float
    cut_keep_rates: Mapping[str, list[float]]
    """For "diamonds" and for "plain" cards, by value from 1 to 10."""
    last_deal_choices: int
    last_deal_mistake_rate: float
    last_deal_points_lost: float
    timed_choices: int
    seconds_median: float
    seconds_p99: float
    seconds_in_batches: float


@dataclass(frozen=True)
class Summary:
    """A tournament's results."""

    partial: bool
    """Whether it was stopped before all its games were played."""
    unit: str
    """What `games` counts: "rounds" or "matches"."""
    games: int
    standings: list[Standing]
    """Best first. An entrant that has not finished a game is left out."""
    pairings: list[PairingResult]
    setup: Provenance
    saved: SavedTournament | None = field(default=None, repr=False, compare=False)
    """What its report keeps, so that the tournament can be resumed."""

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


def summarise(tournament: Tournament) -> Summary:
    """The results of a tournament that has finished at least one game."""
    names = [entrant.name for entrant in tournament.entrants]
    played = {
        pair: each for pair, each in tournament.pairings.items() if each.score.sample.shuffles
    }
    if not played:
        raise ShkobbaError("the tournament has not finished any game.")

    wins = np.zeros((len(names), len(names), GROUPS))
    for (a, b), pairing in played.items():
        wins[a, b], wins[b, a] = pairing.score.half_wins / 2
    present = sorted({entrant for pair in played for entrant in pair})
    ratings = rate(wins[np.ix_(present, present)], tournament.schedule.seed)
    standings = [_standing(tournament, *each) for each in zip(present, ratings, strict=True)]
    standings.sort(key=lambda each: (-round(each.rating.mean, 6), -each.margin))

    return Summary(
        partial=tournament.games_left > 0,
        unit=tournament.schedule.unit,
        games=tournament.games,
        standings=[replace(each, rank=rank) for rank, each in enumerate(standings, 1)],
        pairings=[
            PairingResult(
                **vars(DuelResult.from_score(each.score)),
                a=names[a],
                b=names[b],
                verdict=each.verdict,
            )
            for (a, b), each in played.items()
        ],
        setup=Provenance.of(tournament),
        saved=tournament.saved(),
    )


def _standing(tournament: Tournament, entrant: int, rating: Estimate) -> Standing:
    """An entrant's figures over all its pairings. The caller fills in its rank."""
    scores = [
        (pairing.score, pair.index(entrant))
        for pair, pairing in tournament.pairings.items()
        if entrant in pair
    ]

    def total(name: str, *, own: bool = True) -> Any:
        return sum(getattr(score, name)[team if own else 1 - team] for score, team in scores)

    games = sum(2 * score.sample.shuffles for score, _ in scores)
    rounds = sum(score.sample.rounds for score, _ in scores)
    scored, conceded = total("points") / rounds, total("points", own=False) / rounds
    habits = tournament.habits_of(entrant)
    solved = habits.last_deal_choices > 0
    median, p99 = np.quantile(habits.choice_seconds or [nan], [0.5, 0.99])
    return Standing(
        rank=0,
        name=tournament.entrants[entrant].name,
        rating=rating,
        games=games,
        win_rate=_ratio(total("half_wins").sum(), 2 * games),
        margin=_ratio(sum((1 - 2 * team) * score.sample.lead for score, team in scores), rounds),
        points_for=dict(zip(CATEGORIES, scored.tolist(), strict=True)),
        points_against=dict(zip(CATEGORIES, conceded.tolist(), strict=True)),
        margin_starting=_ratio(total("lead_when_starting"), total("started")),
        margin_following=_ratio(
            -total("lead_when_starting", own=False), total("started", own=False)
        ),
        cut_keep_rate=_ratio(habits.cuts_kept.sum(), habits.cuts.sum()),
        cut_keep_rates={
            kind: list(
                map(_ratio, _by_value(habits.cuts_kept, suits), _by_value(habits.cuts, suits))
            )
            for kind, suits in (("diamonds", slice(1)), ("plain", slice(1, None)))
        },
        last_deal_choices=habits.last_deal_choices,
        last_deal_mistake_rate=_ratio(habits.last_deal_mistakes, habits.last_deal_choices),
        last_deal_points_lost=habits.last_deal_regret / rounds if solved else nan,
        timed_choices=len(habits.choice_seconds),
        seconds_median=float(median),
        seconds_p99=float(p99),
        seconds_in_batches=_ratio(habits.seconds, habits.moves),
    )


def _by_value(by_card: Ints, suits: slice) -> Ints:
    return by_card.reshape(VALUES, -1)[:, suits].sum(axis=1)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else nan
