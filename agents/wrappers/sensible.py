"""Common sense on top of a network, a search or the solver: prizes, and the end of a match.

A network that plays for the match learns next to nothing where the match is as good as decided,
since all its moves are then paid alike. Its policy there is careless, and its critic strays past
what a won match pays. So it is asked again, for the round, and the match only rules moves out.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, Candidates, states_of, take
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MARGIN_SHARE, ROUND_ONLY, Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.prizes import match_points, without_passed_prizes
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.records import Floats, Records, Seeds

CLEARLY_BETTER = 0.15
"""How many points more a move must be worth than a prize, to be played in its place."""

DECIDED = 0.9
"""A match is as good as decided when one side has this chance of winning it."""

RISK = 0.03
"""A move risks the match if its chance of winning is this far below the best move's."""

ROUNDING = 1e-4
"""Exact values that are this close are equal."""

_UNLIKELY = 200
"""Less this, a value is below the logarithm of any probability."""


class Sensible(PolicyAgent):
    """Takes prizes and winning points, and plays for the round once the match is decided.

    The model plays, unless an `agent` is given that plays by it, such as a search.
    """

    def __init__(
        self, model: Model, goal: Goal | None = None, agent: SearchAgent | None = None
    ) -> None:
        super().__init__(model, goal=goal)
        self.agent = agent

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        states = states_of(views)
        margins = np.full(len(views), CLEARLY_BETTER, dtype=np.float32)
        if self.odds is None or not self.sees_match:
            opinion = self._ask(views, seeds)
            anything = np.ones_like(opinion.values, dtype=np.bool_)
            return opinion._replace(probabilities=_policy(states, opinion, anything, margins))

        opinion = super().search(views, seeds)
        candidates, turns = opinion.candidates, opinion.candidates.turns
        before, point_value = (each[turns] for each in self.odds.stakes(states))
        chances = (before + opinion.values * point_value).clip(0, 1)
        decided = _is_decided(candidates, chances)
        self._ask_again(views, seeds, decided, opinion)
        decided, points = decided[turns], opinion.values
        chances = np.where(decided, chances, (before + points * point_value).clip(0, 1))
        allowed = _allowed(states, candidates, chances, decided)

        # The critic cannot tell a decided match's safe moves apart, so the points rank them.
        behind = points - _highest(candidates, np.where(allowed, points, -np.inf))
        chances = np.where(decided & allowed, _highest(candidates, chances), chances)
        values = (chances - before) / point_value + decided * MARGIN_SHARE * behind.clip(max=0)
        probabilities = _policy(states, opinion, allowed, margins)
        return Assessment(candidates, probabilities, values.astype(np.float32))

    def _ask(self, views: Records, seeds: Seeds) -> Assessment:
        return self.agent.search(views, seeds) if self.agent else super().search(views, seeds)

    def _ask_again(
        self, views: Records, seeds: Seeds, decided: NDArray[np.bool_], opinion: Assessment
    ) -> None:
        """Overwrite the network's opinion with the agent's: for the round, where `decided`."""
        if len(turns := np.flatnonzero(decided | (self.agent is not None))):
            asked = take(views, turns)
            asked["state"]["rules"]["target"][decided[turns]] = ROUND_ONLY
            _, rows = opinion.candidates.of_turns(turns)
            answer = self._ask(asked, seeds[turns])
            opinion.probabilities[rows], opinion.values[rows] = answer[1:]


class SensibleSolver(Solver):
    """The solver, taking prizes and winning points. With two players they only break its ties."""

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        states = states_of(views)
        candidates, _, values = super().search(views, seeds)
        allowed = np.ones_like(values, dtype=np.bool_)
        margins = np.where(states["rules"]["players"] == 2, ROUNDING, CLEARLY_BETTER)
        if self._odds is not None:
            before, point_value = (each[candidates.turns] for each in self._odds.stakes(states))
            chances = (before + values * point_value).clip(0, 1)
            allowed = _allowed(states, candidates, chances, np.zeros_like(allowed))
            margins[_is_decided(candidates, chances)] *= MARGIN_SHARE
        margins = margins.clip(min=ROUNDING).astype(np.float32)
        kept = without_passed_prizes(states, candidates, allowed, values, margins)
        return Assessment.of_best(candidates, np.where(kept, values, -np.inf), values)


def _highest(candidates: Candidates, values: Floats) -> Floats:
    """For each row, the highest value of its turn."""
    return values[candidates.best(values)].repeat(candidates.sizes)


def _is_decided(candidates: Candidates, chances: Floats) -> NDArray[np.bool_]:
    best = chances[candidates.best(chances)]
    return (best >= DECIDED) | (best <= 1 - DECIDED)


def _allowed(
    states: Records, candidates: Candidates, chances: Floats, decided: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The safe moves that reach the target, if any do. Else the safe ones, or all if undecided."""
    safe = chances >= _highest(candidates, chances) - RISK
    winning = safe & match_points(states, candidates)
    return np.where(_highest(candidates, winning.astype(np.float32)), winning, safe | ~decided)


def _policy(
    states: Records, opinion: Assessment, allowed: NDArray[np.bool_], margins: Floats
) -> Floats:
    """The probabilities among the allowed moves that pass up no prize without cause."""
    candidates, probabilities, values = opinion
    kept = without_passed_prizes(states, candidates, allowed, values, margins)
    # A search may give them all no probability at all, and then their values rank them.
    logits = np.log(probabilities, out=values - np.float32(_UNLIKELY), where=probabilities > 0)
    return candidates.softmax(np.where(kept, logits, -np.inf))
