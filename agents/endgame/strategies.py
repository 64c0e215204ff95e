"""Strategies in the fifth deal's tree: their values, the best responses, and the equilibrium.

A strategy gives each row the chance that its move is played at its turn. It covers both seats.
"""

import numpy as np

from shkobba_agents.endgame.tree import Tree
from shkobba_agents.payoffs import Doubles
from shkobba_env.engine.compiler import compiled, kernel
from shkobba_env.engine.records import Records

_ITERATIONS_A_CHECK = 4


def value_of(tree: Tree, first: Doubles, second: Doubles) -> float:
    """Seat 0's expected payoff, if it plays by one strategy and seat 1 by another."""
    rows = tree.leaves["rows"]
    chances = reach_of(tree, first)[rows[:, 0]] * reach_of(tree, second)[rows[:, 1]]
    return float((tree.leaves["payoff"] * chances).sum())


def reach_of(tree: Tree, strategy: Doubles) -> Doubles:
    """For each row, the chance that its seat makes all the choices up to it."""
    reach = np.ones_like(strategy)
    _write_reach(tree.turns, strategy, reach)
    return reach


def best_responses(tree: Tree, reach: Doubles) -> tuple[float, float]:
    """The most that each seat can expect, if the other plays up to each row with these chances."""
    values = np.empty_like(reach)
    first, second = (
        _best_response(tree.turns, tree.leaves, seat, reach, values) for seat in (0, 1)
    )
    return first, second


def exploitability(tree: Tree, strategy: Doubles) -> float:
    """What a best response wins against a strategy, as the mean over the two seats."""
    return sum(best_responses(tree, reach_of(tree, strategy))) / 2


class RegretMinimiser:
    """CFR+ (Tammelin, 2014). Iteration t counts t² times in the average strategy."""

    def __init__(self, tree: Tree) -> None:
        self._tree, self.iterations = tree, 0
        self._regrets, self._totals, self._values, self._current = np.zeros((4, tree.rows))
        self._reach = np.ones(tree.rows)
        _normalise(tree.turns, self._regrets, self._current)
        _write_reach(tree.turns, self._current, self._reach)

    def iterate(self, times: int = 1) -> None:
        arrays = self._regrets, self._current, self._reach, self._totals, self._values
        turns, leaves = self._tree.turns, self._tree.leaves
        for _ in range(times):
            self.iterations += 1
            for seat in range(2):
                _update(turns, leaves, seat, float(self.iterations**2), *arrays)

    def average(self) -> Doubles:
        strategy = np.ones_like(self._totals)
        _normalise(self._tree.turns, self._totals, strategy)
        return strategy

    def solve(self, tolerance: float) -> Doubles:
        """Iterate until the average strategy can be exploited for at most `tolerance`."""
        while exploitability(self._tree, self.average()) > tolerance:
            self.iterate(max(_ITERATIONS_A_CHECK, self.iterations // 4))
        return self.average()


@kernel
def _write_reach(turns: Records, strategy: Doubles, reach: Doubles) -> None:
    for number in range(len(turns)):
        turn = turns[number]
        for row in range(turn.start, turn.stop):
            reach[row] = reach[turn.parent] * strategy[row]


@kernel
def _normalise(turns: Records, weights: Doubles, strategy: Doubles) -> None:
    for number in range(len(turns)):
        _share_out(turns[number].start, turns[number].stop, weights, strategy)


@compiled
def _share_out(start: int, stop: int, weights: Doubles, strategy: Doubles) -> None:
    total = 0.0
    for row in range(start, stop):
        total += weights[row]
    for row in range(start, stop):
        strategy[row] = weights[row] / total if total > 0 else 1 / (stop - start)


@compiled
def _collect_payoffs(leaves: Records, seat: int, reach: Doubles, values: Doubles) -> None:
    """Give each of a seat's rows the payoffs of the lines that end with it, by their chances."""
    values[:] = 0
    sign = 1 - 2 * seat
    for number in range(len(leaves)):
        leaf = leaves[number]
        own, other = np.uint32(leaf.rows[seat]), np.uint32(leaf.rows[1 - seat])
        values[own] += sign * leaf.payoff * reach[other]


@kernel
def _best_response(
    turns: Records, leaves: Records, seat: int, reach: Doubles, values: Doubles
) -> float:
    _collect_payoffs(leaves, seat, reach, values)
    for number in range(len(turns) - 1, -1, -1):
        turn, best = turns[number], -np.inf
        if turn.seat == seat:
            for row in range(turn.start, turn.stop):
                best = max(best, values[row])
            values[turn.parent] += best
    return values[0]


@kernel
def _update(
    turns: Records,
    leaves: Records,
    seat: int,
    weight: float,
    regrets: Doubles,
    strategy: Doubles,
    reach: Doubles,
    totals: Doubles,
    values: Doubles,
) -> None:
    """One seat's half of an iteration."""
    _collect_payoffs(leaves, seat, reach, values)
    for number in range(len(turns) - 1, -1, -1):
        turn, expected = turns[number], 0.0
        if turn.seat == seat:
            for row in range(turn.start, turn.stop):
                expected += strategy[row] * values[row]
            for row in range(turn.start, turn.stop):
                regrets[row] = max(0.0, regrets[row] + values[row] - expected)
            values[turn.parent] += expected
            _share_out(turn.start, turn.stop, regrets, strategy)
    for number in range(len(turns)):
        turn = turns[number]
        if turn.seat == seat:
            for row in range(turn.start, turn.stop):
                reach[row] = reach[turn.parent] * strategy[row]
                totals[row] += weight * reach[row]
