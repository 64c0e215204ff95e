"""Running means a round of any named figures, with 95% intervals."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf, nan, sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shkobba_eval.stats.intervals import Estimate, student


@dataclass(frozen=True)
class Tally:
    """The sufficient statistics of some independent observations. Tallies add up.

    An observation may span any number of rounds, or part of one, so a mean is a ratio of sums, and
    its interval comes from the delta method.
    """

    size: int = 0
    products: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """For each figure, the sums of the products of 1, the rounds and the figure, `(3, 3)`."""

    @classmethod
    def of(cls, rounds: NDArray[Any], figures: Mapping[str, ArrayLike]) -> Self:
        """From each observation's rounds, and its total of each figure, all `(observations,)`."""
        ones = np.ones(len(rounds))
        columns = {name: np.array([ones, rounds, totals]) for name, totals in figures.items()}
        return cls(len(rounds), {name: each @ each.T for name, each in columns.items()})

    def __add__(self, other: "Tally") -> "Tally":
        if not (self.size and other.size):
            return self if self.size else other
        sums = {name: each + other.products[name] for name, each in self.products.items()}
        return Tally(self.size + other.size, sums)

    def __getitem__(self, name: str) -> Estimate:
        """A figure's mean a round, which is NaN if there are no rounds."""
        products = self.products[name] if self.size else np.zeros((3, 3))
        _, rounds, total = products[0].tolist()
        mean = total / rounds if rounds else nan
        if self.size < 2 or not rounds:
            return Estimate(mean, -inf, inf)
        residual = np.array([0, -mean, 1])
        squares = max(0.0, float(residual @ products @ residual))
        reach = student(self.size) * sqrt(squares * self.size / (self.size - 1)) / rounds
        return Estimate(mean, mean - reach, mean + reach)
