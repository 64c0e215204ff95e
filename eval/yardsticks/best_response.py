"""`exploit`: what a best response wins against an agent, by search or exactly."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from shkobba_agents.endgame.fifth_deal import DRAWS, Solved
from shkobba_agents.loading.recipes import AgentLike
from shkobba_env.episodes import Episode, GivenPosition
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import one_of
from shkobba_eval.display.progress import followed
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Column, Line, Part, Table, warning_if_partial
from shkobba_eval.keywords import GivenRules, game_for, refuse_given, stated_rules
from shkobba_eval.plain_data import plain
from shkobba_eval.schedule import Schedule
from shkobba_eval.sides import Subject
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.yardsticks import exact, exploiting

FEWEST_ROUNDS = 60
"""Below this, a few large gains decide a margin, and its interval cannot be trusted."""

_BY_SUITS, _ROUNDING = "exploitability_by_suits", 5e-4


@dataclass(frozen=True, repr=False)
class SearchedResponse(Result):
    """What a response by search wins, in points a round: a lower bound on the exploitability."""

    agent: str
    fingerprint: str
    schedule: Schedule
    worlds: int
    rounds: int
    margin: Estimate
    base: Estimate
    gain: Estimate
    played: Estimate

    def parts(self) -> Iterator[Part]:
        yield from self.schedule.heading(self.rounds, f"{self.worlds:,} worlds")
        yield Table("figures", (), [self._figures()])
        steps = f"{exploiting.BASE}, without search", "what the search adds", "the best response"
        margins = dict(zip(steps, (self.base, self.gain, self.margin), strict=True))
        yield _margins(self.agent, margins, "+.3f")
        if self.rounds < FEWEST_ROUNDS:
            advice = f"Play at least {FEWEST_ROUNDS}."
            yield Line(f"These are too few rounds for a bound. {advice}", "strong")
        else:
            yield bound_line(self.agent, self.margin, "More rounds or more worlds")

    def to_dict(self) -> dict[str, Any]:
        about = {"method": "search", "base": exploiting.BASE, "worlds": self.worlds}
        return plain(self._figures() | about | self.schedule.to_dict(self.rounds))

    def _figures(self) -> dict[str, Any]:
        about = {"agent": self.agent, "fingerprint": self.fingerprint, "rounds": self.rounds}
        parts = {"base_margin": self.base, "gain": self.gain, "played_margin": self.played}
        return about | {"margin": self.margin} | parts


def _margins(agent: str, margins: Mapping[str, Estimate | float], spec: str) -> Table:
    columns = Column("step", f"against {agent}"), Column("margin", "points a round", spec)
    rows = [{"step": step, "margin": margin} for step, margin in margins.items()]
    return Table("", columns, rows, strong_rows=[len(rows) - 1])


def bound_line(agent: str, margin: Estimate, remedy: str) -> Line:
    if margin.low > 0:
        bound = f"at least {margin.low:.3f} points a round"
        return Line(f"So {agent} can be exploited for {bound}.", "strong")
    return Line(f"It found no clear weakness. {remedy} still might.", "strong")


@dataclass(frozen=True, repr=False)
class ExactResponse(Result):
    """The fifth deal's figures in points. Intervals are over the positions, so one has none."""

    agent: str
    fingerprint: str
    planned: int
    positions: tuple[Solved, ...]

    @property
    def rounds(self) -> int:
        """How many positions were solved."""
        return len(self.positions)

    @property
    def exploitability(self) -> Estimate:
        return self._mean("exploitability")

    @property
    def loss(self) -> Estimate:
        """What the agent loses to the equilibrium."""
        return self._mean("loss")

    @property
    def is_exact(self) -> bool:
        return all(each.is_exact for each in self.positions)

    def _mean(self, figure: str) -> Estimate:
        values = [getattr(each, figure) for each in self.positions]
        return Tally.of(np.ones(len(values)), {figure: values})[figure]

    def parts(self) -> Iterator[Part]:
        yield from warning_if_partial(self.rounds, self.planned, "positions")
        solved = f"solved from {self.rounds:,} position{'s' * (self.rounds != 1)}"
        yield Line(f"The fifth deal, {solved}, with the last deal played perfectly", "faint")
        yield Table("figures", (), [self._figures()])
        yield Table("positions", (), [each._asdict() for each in self.positions])
        margins = {"the equilibrium wins": self.loss, "a best response wins": self.exploitability}
        means = {step: margin.mean for step, margin in margins.items()}
        yield _margins(self.agent, margins if self.rounds > 1 else means, ".4f")
        if (by_suits := self._mean(_BY_SUITS).mean) > self.exploitability.mean + _ROUNDING:
            told = "This agent tells hearts, spades and clubs apart."
            yield Line(f"{told} A response that does so too wins {by_suits:.4f}.")
        if not self.is_exact:
            yield Line(
                f"This agent chooses at random, so its chances were estimated from {DRAWS} moves "
                "in each view. That overstates what a best response wins.",
                "warning",
            )

    def to_dict(self) -> dict[str, Any]:
        about = {"method": "exact", "partial": self.rounds < self.planned}
        return plain(self._figures() | about | {"positions": self.table("positions")})

    def _figures(self) -> dict[str, Any]:
        about = {"agent": self.agent, "fingerprint": self.fingerprint, "exact": self.is_exact}
        return about | {key: self._mean(key) for key in ("exploitability", "loss", _BY_SUITS)}


def exploit(
    agent: AgentLike,
    *,
    method: Literal["search", "exact"] | None = None,
    rules: GivenRules = None,
    players: int | None = None,
    target: int | None = None,
    episode: Literal["round", "endgame"] | None = None,
    position: GivenPosition | None = None,
    positions: exact.GivenPositions | None = None,
    rounds: int | None = None,
    worlds: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    move_timeout: float | None = None,
    quiet: bool = False,
) -> Any:
    """Find a best response to an agent, and measure what it wins.

    "search" gives a `SearchedResponse` for whole rounds. "exact" gives an `ExactResponse` for the
    fifth deal: of an endgame, of some `positions`, or of as many usual ones as `rounds`. The
    default is "exact" for an endgame or a run that was trained on one, and otherwise "search".
    """
    if str(method) == "train":  # The trainer imports this package, not the other way round.
        raise ShkobbaError("to train a response, call shkobba_train.train_response.")
    one_of(method or "search", "`method`", ("search", "exact"))
    one_of(episode or "round", "`episode`", ("round", "endgame"))
    rules = stated_rules(rules, players, target)
    dealing = {"`rounds`": rounds, "`seed`": seed}
    endgame = {"`episode`": episode, "`position`": position}
    if method != "exact":
        refuse_given({"`positions`": positions}, 'is for `method="exact"`')
    if positions is not None:
        unused = dealing | endgame | {f'the rule "{key}"': True for key in rules}
        refuse_given(unused, "has no effect on positions that you give")
    is_dealt = bool(rules) or (rounds, seed, positions) != (None, None, None)
    if (method == "search" or (method and is_dealt)) and position is None:
        episode = episode or "round"  # Even for a run of an endgame.

    subject = Subject(agent, move_timeout, rules.get("players"))
    game = game_for([subject.recipe], rules, episode, position)
    if isinstance(game, Episode):
        advice = 'is not for the endgame, which is solved exactly. Or give `episode="round"`'
        refuse_given({'`method="search"`': method == "search"} | dealing, advice)
        positions, game = [game.position or {}], game.rules
    elif method != "exact":
        rounds = exploiting.DEFAULT_ROUNDS[game.players] if rounds is None else rounds
        worlds = exploiting.DEFAULT_WORLDS if worlds is None else worlds
        schedule = Schedule.of(game, rounds, None, seed or 0)
        searched = _searched(subject, schedule, worlds, workers)
        return followed(searched, 2 * schedule.shuffles, _rounds, remark=_margin, quiet=quiet)
    refuse_given({"`worlds`": worlds}, 'is for `method="search"`')
    if positions is None:
        size = exact.POSITIONS if rounds is None else rounds
        positions = exact.usual_positions(game, size, seed or 0)
    listed = exact.read_positions(positions)
    solved = _solved(subject, listed, workers)
    return followed(solved, len(listed), _rounds, unit="positions", quiet=quiet)


def _rounds(so_far: SearchedResponse | ExactResponse) -> int:
    return so_far.rounds


def _margin(so_far: SearchedResponse) -> str:
    return f", margin {so_far.margin}" if so_far.rounds >= FEWEST_ROUNDS else ""


def _searched(
    subject: Subject, schedule: Schedule, worlds: int, workers: int | None
) -> Generator[SearchedResponse, None, None]:
    with closing(exploiting.exploit_by_search(subject, schedule, worlds, workers)) as results:
        for found in results:
            yield SearchedResponse(subject.name, subject.fingerprint, schedule, worlds, *found)


def _solved(
    subject: Subject, positions: Mapping[str, exact.Position], workers: int | None
) -> Generator[ExactResponse, None, None]:
    with closing(exact.exploit_exactly(subject, positions, workers)) as results:
        for found in results:
            yield ExactResponse(subject.name, subject.fingerprint, len(positions), found)
