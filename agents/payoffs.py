"""What the end of a round is worth: its margin, or what it does to the chance of winning the match.

`shkobba_env.outcomes` says what a payoff table is.
"""

from math import sqrt
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.compiler import compiled, kernel
from shkobba_env.engine.records import (
    NOBODY,
    Floats,
    Ints,
    Records,
    State,
)
from shkobba_env.engine.scoring import winner_at
from shkobba_env.outcomes import MARGINS, OUTCOMES, TEN_DIAMONDS
from shkobba_env.rules import MAX_TARGET

Doubles: TypeAlias = NDArray[np.float64]
Goal: TypeAlias = Literal["round", "match"]

ROUND_ONLY = 0
"""In place of a state's target: the round is played for its margin, whatever the match score."""

MIN_POINT_VALUE = 0.02
"""A floor on the winning chance that a point is worth, or lost matches would pay huge swings."""

MARGIN_SHARE = 0.01
"""A trace of the margin in match payoffs, so that points still count where the match is decided."""


_OVERTIME_ROUNDS = 60


class MatchOdds:
    """The chance of winning a match from each score, if its rounds end as `outcomes` says.

    `outcomes` counts rounds by the starting side's points and the other's. Both tables here are
    indexed by the rule `win_by` less one, by the points that the starting side needs, and by those
    that the other needs. Past the target only the lead matters, so there both scores are lowered
    until the higher is one short of it.
    """

    def __init__(self, outcomes: NDArray[Any]) -> None:
        shares = outcomes.astype(np.float64)
        shares[0, 0] = 0  # Someone always takes the seven of diamonds.
        shares[1:5, 0] += 1e-3  # Before any round is counted, a rough guess.
        shares[0, 1:5] += 1e-3
        shares /= shares.sum()
        self.chances, self.point_values = np.zeros((2, 2, MAX_TARGET + 1, MAX_TARGET + 1))
        seen = np.argwhere(shares).copy(), shares[shares > 0]
        margin_square = float((shares * MARGINS**2).sum())
        _fill_odds(*seen, margin_square, self.chances, self.point_values)

    def stakes(self, states: Records) -> tuple[Floats, Floats]:
        """The moving side's chance of the match before the round, and what a payoff of 1 adds."""
        first, rows, rules = states["starter"] & 1, np.arange(len(states)), states["rules"]
        needs = rules["target"][:, None] - states["scores"]
        needs += np.maximum(0, 1 - needs.min(axis=1, keepdims=True))
        score = rules["win_by"] - 1, needs[rows, first], needs[rows, 1 - first]
        before = np.where(states["turn"] & 1 == first, self.chances[score], 1 - self.chances[score])
        return before.astype(np.float32), self.point_values[score].astype(np.float32)

    def winning_chances(self, states: Records, payoffs: Floats) -> Floats:
        """The moving side's chance of winning the match, from the payoff that it expects."""
        before, point_value = self.stakes(states)
        return (before + payoffs * point_value).clip(0, 1)


def payoff_tables(states: Records, odds: MatchOdds | None) -> Floats:
    """A table for each state: for the match if there are odds and a target, else for the round.

    Match payoffs are scaled to swing about as much as margins do, so one critic can learn both.
    """
    tables = np.empty((len(states), *OUTCOMES), dtype=np.float32)
    tables[:] = MARGINS
    if odds is not None:
        _write_match_payoffs(states, odds.chances, odds.point_values, tables)
    return tables


def outcomes_of(results: Records) -> NDArray[np.int64]:
    """Each result's place in a payoff table, `(results, 2)`."""
    won_outright = results["ten_diamonds"][:, None] == np.arange(2)
    return np.where(won_outright, TEN_DIAMONDS, results["points"].astype(np.int64))


@compiled
def _lowered(own: int, other: int) -> tuple[int, int]:
    """The points that two sides need, as the tables of `MatchOdds` are indexed by them."""
    shift = max(0, 1 - min(own, other))
    return own + shift, other + shift


@compiled
def _needs_at(state: State) -> tuple[int, int]:
    """The points that the starting side needs and those that the other does, lowered."""
    target, first = state.rules.target, state.starter & 1
    return _lowered(target - state.scores[first], target - state.scores[1 - first])


@compiled
def stakes_at(state: State, chances: Doubles, point_values: Doubles) -> tuple[float, float]:
    """`MatchOdds.stakes` for one state, from that class's tables."""
    own, other = _needs_at(state)
    chance = chances[state.rules.win_by - 1, own, other]
    before = 1 - chance if (state.turn ^ state.starter) & 1 else chance
    return before, point_values[state.rules.win_by - 1, own, other]


@compiled
def _chance_after(
    chances: Doubles, win_by: int, needs: tuple[int, int], points: tuple[int, int]
) -> float:
    """The starting side's chance after a round. The other side starts the next."""
    if max(points[0], points[1]) == TEN_DIAMONDS:
        return 1.0 if points[0] == TEN_DIAMONDS else 0.0
    own, other = needs[0] - points[0], needs[1] - points[1]
    winner = winner_at(-own, -other, 0, win_by)
    if winner != NOBODY:
        return 1.0 - winner
    own, other = _lowered(own, other)
    return 1 - chances[win_by - 1, other, own]


@kernel
def _fill_odds(
    outcomes: Ints, shares: Doubles, margin_square: float, chances: Doubles, point_values: Doubles
) -> None:
    """Work backwards from the match's end. Its last scores can recur, so they are iterated."""
    for win_by in range(1, 3):
        for step in range(-2 * _OVERTIME_ROUNDS, 2 * MAX_TARGET + 1):
            total = step if step > 3 else 2 + (step & 1)
            for own in range(max(1, total - MAX_TARGET), min(MAX_TARGET, total - 1) + 1):
                needs, mean, square = (own, total - own), 0.0, 0.0
                for index in range(len(shares)):
                    points = outcomes[index, 0], outcomes[index, 1]
                    chance = _chance_after(chances, win_by, needs, points)
                    mean += shares[index] * chance
                    square += shares[index] * chance * chance
                swing = sqrt(max(0.0, square - mean * mean) / margin_square)
                chances[win_by - 1, own, total - own] = mean
                point_values[win_by - 1, own, total - own] = max(MIN_POINT_VALUE, swing)


@kernel
def _write_match_payoffs(
    states: Records, chances: Doubles, point_values: Doubles, tables: Floats
) -> None:
    for row in range(len(states)):
        state = states[row]
        target, first, win_by = state.rules.target, state.starter & 1, state.rules.win_by
        if target == ROUND_ONLY:
            continue
        needs = _needs_at(state)
        before = chances[win_by - 1, needs[0], needs[1]]
        point_value = point_values[win_by - 1, needs[0], needs[1]]
        for own in range(OUTCOMES[0]):
            for other in range(OUTCOMES[1]):
                change = _chance_after(chances, win_by, needs, (own, other)) - before
                value = change / point_value + MARGIN_SHARE * MARGINS[own, other]
                if first == 0:
                    tables[row, own, other] = value
                else:
                    tables[row, other, own] = -value
