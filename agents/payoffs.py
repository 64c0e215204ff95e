"""What the end of a round is worth: its margin, or what it does to the chance of winning the match.

A payoff table is indexed by side 0's points and side 1's, and says what side 0 gets. Ten diamonds
count as TEN_DIAMONDS points there, one more than a side can score otherwise.
"""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.records import MAX_POINTS, NOBODY, RESULT, Floats, Records, Result, State
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS, score_round, winner_at
from shkobba_env.rules import MAX_TARGET

Goal: TypeAlias = Literal["round", "match"]

ROUND_ONLY = 0
"""In place of a state's target: the round is played for its margin, whatever the match score."""

TEN_DIAMONDS = MAX_POINTS + 1
OUTCOMES = (TEN_DIAMONDS + 1, TEN_DIAMONDS + 1)

_POINTS = np.array([*range(TEN_DIAMONDS), TEN_DIAMONDS_POINTS], dtype=np.float32)
MARGINS = _POINTS[:, None] - _POINTS
"""The payoff table for playing a round on its own."""

MIN_POINT_VALUE = 0.02
"""A floor on the winning chance that a point is worth, or lost matches would pay huge swings."""

MARGIN_SHARE = 0.01
"""A trace of the margin in match payoffs, so that points still count where the match is decided."""


class MatchOdds:
    """The chance of winning a match from each score, if its rounds end as `outcomes` says.

    `outcomes` counts rounds by the starting side's points and the other's. Both tables here are
    indexed by the points that the starting side needs and that the other needs.
    """

    def __init__(self, outcomes: NDArray[Any]) -> None:
        shares = outcomes.astype(np.float64)
        shares[0, 0] = 0  # Someone always takes the seven of diamonds.
        shares[1:5, 0] += 1e-3  # Before any round is counted, a rough guess.
        shares[0, 1:5] += 1e-3
        shares /= shares.sum()
        self.chances, self.point_values = np.zeros((2, MAX_TARGET + 1, MAX_TARGET + 1))
        _fill_odds(shares, self.chances, self.point_values)

    def winning_chances(self, states: Records, payoffs: Floats) -> Floats:
        """The moving side's chance of winning the match, from the payoff that it expects."""
        first, rows = states["starter"] & 1, np.arange(len(states))
        needs = np.maximum(1, states["rules"]["target"][:, None] - states["scores"])
        score = needs[rows, first], needs[rows, 1 - first]
        before = np.where(states["turn"] & 1 == first, self.chances[score], 1 - self.chances[score])
        return (before + payoffs * self.point_values[score]).clip(0, 1).astype(np.float32)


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
def payoff(state: State, table: Floats) -> float:
    """What side 0 gets for a round that is over."""
    result: Result = local(RESULT)
    score_round(state, result)
    if result.ten_diamonds == NOBODY:
        return table[result.points[0], result.points[1]]
    return table[TEN_DIAMONDS, 0] if result.ten_diamonds == 0 else table[0, TEN_DIAMONDS]


@compiled
def _chance_after(
    chances: NDArray[np.float64], needs: tuple[int, int], points: tuple[int, int]
) -> float:
    """The starting side's chance after a round. The other side starts the next."""
    if max(points[0], points[1]) == TEN_DIAMONDS:
        return 1.0 if points[0] == TEN_DIAMONDS else 0.0
    own, other = needs[0] - points[0], needs[1] - points[1]
    winner = winner_at(-own, -other, np.int64(0), np.int64(1))  # type: ignore[arg-type]
    if winner != NOBODY:
        return 1.0 - winner
    # In overtime any lead wins, as it does when each side needs one point.
    return 1 - chances[max(1, other), max(1, own)]


@kernel
def _fill_odds(
    shares: NDArray[np.float64], chances: NDArray[np.float64], point_values: NDArray[np.float64]
) -> None:
    margin_square = 0.0
    for points in np.ndindex(OUTCOMES):
        margin_square += float(shares[points] * MARGINS[points] ** 2)
    for total in range(2, 2 * MAX_TARGET + 1):
        for own in range(max(1, total - MAX_TARGET), min(MAX_TARGET, total - 1) + 1):
            needs = (own, total - own)
            mean = square = 0.0
            for _ in range(30 if total == 2 else 1):  # Overtime depends on itself.
                mean = square = 0.0
                for points in np.ndindex(OUTCOMES):
                    if shares[points] > 0:
                        chance = _chance_after(chances, needs, points)
                        mean += float(shares[points] * chance)
                        square += float(shares[points] * chance**2)
                chances[needs] = mean
            swing = max(0.0, square - mean**2) / margin_square
            point_values[needs] = max(MIN_POINT_VALUE, swing**0.5)


@kernel
def _write_match_payoffs(
    states: Records, chances: NDArray[np.float64], point_values: NDArray[np.float64], tables: Floats
) -> None:
    for row in range(len(states)):
        state = states[row]
        target, first = state.rules.target, state.starter & 1
        if target == ROUND_ONLY:
            continue
        needs = (max(1, target - state.scores[first]), max(1, target - state.scores[1 - first]))
        for points in np.ndindex(OUTCOMES):
            change = _chance_after(chances, needs, points) - chances[needs]
            value = change / point_values[needs] + MARGIN_SHARE * MARGINS[points]
            if first == 0:
                tables[row, points[0], points[1]] = value
            else:
                tables[row, points[1], points[0]] = -value
