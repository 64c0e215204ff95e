"""A player's error rate: the points that it loses a round against the judge, and where."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import nlargest
from typing import Any, NamedTuple

import numpy as np

from shkobba_agents.loading.levels import HARD
from shkobba_agents.loading.recipes import load_agent
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_agents.review import Evidence, Gauge
from shkobba_env.engine.records import (
    HAND_SIZE,
    ROUND_MOVES,
    UNDECIDED,
    Floats,
    Ints,
    Records,
)
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_to_dict
from shkobba_eval.judge import Judge, Judgement
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally

COSTLIEST = 5
"""How many of a player's moves are kept to be shown."""

DEALS = ("cut", "1", "2", "3", "4", "5", "6")

COMPARED_LEVELS = {"easy": 4, "medium": 4, "hard": 1, "expert": 1}
"""The levels that are rated on a player's turns too, and how often each is asked, since the weak
ones choose at random."""

_LEAST_SHOWN = 0.05  # points


class PlayedTurns(NamedTuple):
    """Some players' turns, forced ones too. Each array has the shape `(turns,)`."""

    views: Records
    moves: Ints
    actions: Ints
    owners: Ints
    """A number for each player."""
    observations: Ints
    """Turns with the same number here are not independent, such as those of one round."""
    seats_held: Ints
    """How many of the side's seats the player holds."""
    lines: Ints
    """Of the game in its file, or 0."""


class Rater:
    """`expert` as a judge, in this many worlds, and the levels that a player is compared with.

    Without worlds it is quick: the critic alone judges, and there are no levels.
    """

    def __init__(self, worlds: int | None) -> None:
        self._gauge = Gauge(HARD, load_models(SHIPPED))
        self._judge = Judge(load_agent(f"expert:worlds={worlds}")) if worlds else None
        self._levels = {name: load_agent(f"{name}:goal=round") for name in COMPARED_LEVELS}

    def error_rates(self, turns: PlayedTurns, seed: int) -> Iterator[tuple[int, "ErrorRate"]]:
        """Each owner with its figures. Where only half a round is known, it counts half."""
        if not len(turns.views):
            return
        state, found = turns.views["state"], None
        players, at_cut = state["rules"]["players"].astype(int), state["cut_choice"] == UNDECIDED
        deals = np.where(at_cut, 0, (ROUND_MOVES - state["deck_size"]) // (HAND_SIZE * players))
        shares = ~at_cut * players / (ROUND_MOVES * turns.seats_held)
        losses, evidence = self._gauge.measure(turns.views, turns.actions)
        figures = {"loss": losses}
        if self._judge:
            found, level_losses = self.rate(turns.views, turns.actions, seed)
            figures = {"loss": found.losses, **level_losses}
            figures |= {name: found.losses * (deals == deal) for deal, name in enumerate(DEALS)}

        order = np.argsort(turns.owners, kind="stable")
        for own in np.split(order, np.flatnonzero(np.diff(turns.owners[order])) + 1):
            _, observations = np.unique(turns.observations[own], return_inverse=True)
            sums = {name: np.bincount(observations, each[own]) for name, each in figures.items()}
            rate = ErrorRate(
                losses=Tally.of(np.bincount(observations, shares[own]), sums),
                evidence=Evidence(*evidence[own].sum(axis=0).tolist()),
                suspects=_suspects(turns, own, found, deals) if found else (),
                deals=frozenset(DEALS[deal] for deal in deals[own]) if found else frozenset(),
                with_partner=bool(players[own].max() == 4),
            )
            yield int(turns.owners[own[0]]), rate

    def rate(self, views: Records, actions: Ints, seed: int) -> tuple[Judgement, dict[str, Floats]]:
        """The judgement of some actions, and what each level would have lost at those turns."""
        assert self._judge
        generator = np.random.default_rng(seed)
        for level in self._levels.values():
            level.reseed(int(generator.integers(2**63)))
        names = np.repeat(list(COMPARED_LEVELS), list(COMPARED_LEVELS.values()))
        asked = [self._levels[name].act(views) for name in names]
        best, *figures = self._judge.judge(views, np.array([actions, *asked]), seed)
        by_level = {name: figures[-1][1:][names == name].mean(axis=0) for name in COMPARED_LEVELS}
        return Judgement(best, *(each[0] for each in figures)), by_level


class CostlyMove(NamedTuple):
    """Such moves are picked by the judge's first search, and `loss` comes from its second."""

    suspected: float
    loss: float
    played: Move
    best: Move
    view: dict[str, Any]
    deal: str
    line: int
    round: int


def _suspects(
    turns: PlayedTurns, own: Ints, found: Judgement, deals: Ints
) -> tuple[CostlyMove, ...]:
    return tuple(
        CostlyMove(
            float(found.suspected[turn]),
            float(found.losses[turn]),
            Move(int(turns.moves[turn])),
            Move(int(found.best[turn])),
            view_to_dict(turns.views[turn]),
            DEALS[deals[turn]],
            int(turns.lines[turn]),
            int(turns.views["round"][turn]) + 1,
        )
        for turn in own[np.argsort(-found.suspected[own], kind="stable")[:COSTLIEST]]
        if found.suspected[turn] >= _LEAST_SHOWN
    )


@dataclass(frozen=True)
class ErrorRate:
    """What is known so far of one player. Losses and results are points a round."""

    rounds: int = 0
    losses: Tally = field(default_factory=Tally)
    results: Tally = field(default_factory=Tally)
    """Of finished recorded rounds: `margin`, `luck`, and `skill`, which is their difference."""
    suspects: tuple[CostlyMove, ...] = ()
    deals: frozenset[str] = frozenset()
    """Those in which the player has moved."""
    with_partner: bool = False
    evidence: Evidence = field(default_factory=Evidence)

    def __add__(self, other: "ErrorRate") -> "ErrorRate":
        return ErrorRate(
            self.rounds + other.rounds,
            self.losses + other.losses,
            self.results + other.results,
            tuple(nlargest(COSTLIEST, self.suspects + other.suspects, lambda m: m.suspected)),
            self.deals | other.deals,
            self.with_partner or other.with_partner,
            self.evidence + other.evidence,
        )

    @property
    def loss(self) -> Estimate:
        return self.losses["loss"]

    @property
    def strength(self) -> Estimate:
        """On the dial, from 0 to 100."""
        return Estimate(*self.evidence.strength())

    @property
    def agreement(self) -> Estimate:
        """The share of choices in which the player made `hard`'s move."""
        return Estimate(*self.evidence.agreement())

    @property
    def by_deal(self) -> dict[str, Estimate]:
        return {deal: self.losses[deal] for deal in DEALS if deal in self.deals}

    @property
    def costliest(self) -> list[CostlyMove]:
        """The suspects that the second search bears out."""
        borne_out = (move for move in self.suspects if move.loss >= _LEAST_SHOWN)
        return sorted(borne_out, key=lambda move: -move.loss)

    @property
    def level_losses(self) -> dict[str, float]:
        """What each level would have lost on the same turns."""
        return {name: self.losses[name].mean for name in COMPARED_LEVELS}

    @property
    def nearest_level(self) -> str | None:
        """None if the player has played no card that could be judged."""
        return None if np.isnan(self.loss.mean) else self._nearest(self.loss.mean)

    @property
    def judge_too_weak(self) -> bool:
        """Whether enough rounds show the player to be nearer to `expert` than to `hard`."""
        return bool(np.isfinite(self.loss.high)) and self._nearest(self.loss.high) == "expert"

    @property
    def caveats(self) -> list[str]:
        """What the figures cannot tell, in sentences."""
        if self.nearest_level is None:
            return ["No card could be judged: the records do not give this player's whole hand."]
        loss, said = self.loss, []
        if self.judge_too_weak:
            said.append(
                "The judge is too weak to tell: this player is about as strong as it is, or "
                "stronger, and the errors that both make do not show."
            )
        elif not np.isfinite(loss.high):
            said.append("One round is too few to tell the level.")
        elif (weak := self._nearest(loss.high)) != (strong := self._nearest(loss.low)):
            said.append(f"More rounds are needed to tell the level: it is from {weak} to {strong}.")
        if self.with_partner:
            said.append(
                "With four players the judge is weak: it takes the partner to play as hard does, "
                "and in the last deal it takes all the cards to be known."
            )
        return said

    def _nearest(self, loss: float) -> str:
        levels = self.level_losses
        return min(reversed(levels), key=lambda name: abs(levels[name] - loss))
