from math import inf, isnan

import numpy as np
import pytest
from scipy.stats import ttest_1samp

from shkobba_eval.stats.tallies import Tally


def test_with_equal_observations_the_interval_is_students():
    totals = np.random.default_rng(0).normal(1, 3, 30)
    parts = (Tally.of(np.full(len(part), 2), {"x": part}) for part in np.split(totals, [7, 7]))
    found = sum(parts, Tally())["x"]
    assert found.mean == pytest.approx(totals.mean() / 2)
    assert [found.low, found.high] == pytest.approx(
        ttest_1samp(totals / 2, 0).confidence_interval()
    )


def test_half_a_round_counts_half():
    found = Tally.of(np.array([1, 0.5, 2]), {"x": [4, 2, 8]})["x"]
    assert (found.mean, found.low, found.high) == (4, 4, 4)


def test_too_few_observations_give_no_interval():
    assert Tally.of(np.ones(1), {"x": [3]})["x"].high == inf
    assert isnan(Tally()["x"].mean)
