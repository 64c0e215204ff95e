"""Means and 95% intervals. One observation is a shuffle, with the pair of games played on it."""

from dataclasses import dataclass, field
from math import inf, nan, sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.records import Ints

_ONE, _LEAD, _ROUNDS, _HALF_WINS = range(4)
HALF_WINS_A_SHUFFLE = 4
"""Wins are counted in halves, since a drawn round is half a win, and a shuffle has two games."""


@dataclass(frozen=True)
class Estimate:
    """A measured value with its 95% interval. It prints as `+0.449 [+0.439, +0.459]`."""

    mean: float
    """The value itself, such as a margin in points a round or a win rate from 0 to 1."""
    low: float
    """The interval's lower end. With too few games, it is the least value that there can be."""
    high: float
    """The interval's upper end, likewise."""

    def __format__(self, spec: str) -> str:
        spec = spec or "+.3f"
        return f"{self.mean:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"

    def __str__(self) -> str:
        return format(self)

    def side_of(self, level: float) -> int:
        """1 if the whole interval lies above this level, -1 if below it, and otherwise 0."""
        return (self.low > level) - (self.high < level)

    def mirrored(self, middle: float = 0.0) -> "Estimate":
        """The same estimate from the other side: about 0 for a margin, and 0.5 for a win rate."""
        return Estimate(2 * middle - self.mean, 2 * middle - self.high, 2 * middle - self.low)


@dataclass(frozen=True)
class Moments:
    """The size, the mean and the summed squared deviations of a sample."""

    size: int
    mean: float
    squares: float

    def variance_of_mean(self) -> float:
        return self.squares / (self.size * (self.size - 1))


@dataclass(eq=False)
class Sample:
    """The sufficient statistics of any number of shuffles: the sums of products of their figures.

    They are multiples of a power of two, so samples add up to the same in any order.
    """

    products: NDArray[np.float64] = field(default_factory=lambda: np.zeros((4, 4)))

    @classmethod
    def of(cls, leads: NDArray[Any], rounds: Ints, half_wins: Ints) -> Self:
        """From three arrays `(shuffles,)`, each a total over a shuffle's two games.

        They hold A's points less B's, the rounds played, and A's wins counted in halves.
        """
        columns = np.array([np.ones(len(leads)), np.round(leads * 256) / 256, rounds, half_wins])
        return cls(columns @ columns.T)

    def __add__(self, other: "Sample") -> "Sample":
        return Sample(self.products + other.products)

    @property
    def shuffles(self) -> int:
        return int(self.products[_ONE, _ONE])

    @property
    def rounds(self) -> int:
        return int(self.products[_ONE, _ROUNDS])

    @property
    def lead(self) -> float:
        return float(self.products[_ONE, _LEAD])

    def margin_moments(self) -> Moments:
        """Matches differ in length, so the margin is a ratio of sums (the delta method)."""
        if not self.shuffles:
            return Moments(0, nan, nan)
        mean = self.lead / self.rounds
        residual = np.zeros(4)
        residual[[_LEAD, _ROUNDS]] = 1, -mean
        squares = max(0.0, float(residual @ self.products @ residual))
        return Moments(self.shuffles, mean, squares * (self.shuffles / self.rounds) ** 2)

    def win_moments(self) -> Moments:
        if not self.shuffles:
            return Moments(0, nan, nan)
        total, squares = map(int, self.products[_HALF_WINS, [_ONE, _HALF_WINS]])
        return Moments(
            self.shuffles,
            total / (HALF_WINS_A_SHUFFLE * self.shuffles),
            (squares * self.shuffles - total**2) / (HALF_WINS_A_SHUFFLE**2 * self.shuffles),
        )

    def margin(self) -> Estimate:
        """A's points a round less B's, with Student's interval."""
        moments = self.margin_moments()
        if moments.size < 2:
            return Estimate(moments.mean, -inf, inf)
        reach = student(moments.size) * sqrt(moments.variance_of_mean())
        return Estimate(moments.mean, moments.mean - reach, moments.mean + reach)

    def win_rate(self) -> Estimate:
        """A's share of the games, with Wilson's interval at the pairs' effective sample size.

        It stays within 0 and 1, and keeps a width when one agent wins every game.
        """
        moments = self.win_moments()
        rate = moments.mean
        if moments.size < 2:
            return Estimate(rate, 0.0, 1.0)
        variance = moments.variance_of_mean()
        size = rate * (1 - rate) / variance if variance else moments.size
        return wilson(rate, size, moments.size)


def wilson(rate: float, size: float, observations: int) -> Estimate:
    """A share with Wilson's interval, for an effective sample size."""
    pull = student(observations) ** 2 / size
    middle = (rate + pull / 2) / (1 + pull)
    reach = sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return Estimate(rate, min(rate, max(0.0, middle - reach)), max(rate, min(1.0, middle + reach)))


def student(size: float) -> float:
    """How many standard errors a 95% interval reaches on a sample of this size."""
    from scipy.special import stdtrit  # Only once a duel is over: it is slow to import.

    return float(stdtrit(size - 1, 0.975))
