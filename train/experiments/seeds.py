"""Means and 95% intervals across seeds. One observation is a whole run.

A run's margin already carries the luck of its own games, so the spread between runs covers both.
"""

from collections.abc import Collection, Mapping
from math import fsum, inf, nan, sqrt
from typing import NamedTuple

from shkobba_eval.stats.intervals import Estimate, Moments, student

_NO_SPREAD = 1e-24  # What rounding leaves of the squared deviations of equal numbers.


class Contrast(NamedTuple):
    estimate: Estimate
    is_paired: bool


def mean_of(values: Collection[float]) -> Estimate:
    """The mean with Student's interval, which is unbounded unless the values show a spread."""
    moments = _moments(values)
    if moments.size < 2 or moments.squares < _NO_SPREAD:
        return Estimate(moments.mean, -inf, inf)
    return _around(moments.mean, moments.variance_of_mean(), moments.size)


def contrast(a: Mapping[int, float], b: Mapping[int, float], *, may_pair: bool = True) -> Contrast:
    """The mean of `a` less that of `b`, each a value by seed.

    Runs of one seed share their first weights and their shuffles. So where both have the same seeds
    they are compared in pairs, and otherwise by Welch's interval, which allows unequal spreads.
    """
    if may_pair and a.keys() == b.keys():
        return Contrast(mean_of([a[seed] - b[seed] for seed in a]), True)
    both = _moments(a.values()), _moments(b.values())
    difference = both[0].mean - both[1].mean
    if min(each.size for each in both) < 2 or sum(each.squares for each in both) < _NO_SPREAD:
        return Contrast(Estimate(difference, -inf, inf), False)
    variance = sum(each.variance_of_mean() for each in both)
    freedom = variance**2 / sum(each.variance_of_mean() ** 2 / (each.size - 1) for each in both)
    return Contrast(_around(difference, variance, freedom + 1), False)


def _moments(values: Collection[float]) -> Moments:
    mean = fsum(values) / len(values) if values else nan
    return Moments(len(values), mean, fsum((value - mean) ** 2 for value in values))


def _around(mean: float, variance: float, size: float) -> Estimate:
    reach = student(size) * sqrt(variance)
    return Estimate(mean, mean - reach, mean + reach)
