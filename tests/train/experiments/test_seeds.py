"""The intervals across seeds, against scipy's and on simulated runs whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from shkobba_train.experiments.seeds import contrast, mean_of

TRIALS = 3000


def coverage(estimates, truth):
    return np.mean([each.low <= truth <= each.high for each in estimates])


@pytest.mark.parametrize("seeds", [2, 3, 5, 10])
def test_a_groups_interval_covers_the_truth_95_times_in_100(seeds):
    runs = np.random.default_rng(seeds).normal(0.4, 0.03, (TRIALS, seeds))
    assert coverage(map(mean_of, runs.tolist()), 0.4) == pytest.approx(0.95, abs=0.012)


def test_an_interval_of_two_standard_errors_would_not():
    runs = np.random.default_rng(0).normal(0.4, 0.03, (TRIALS, 3))
    assert np.mean(abs(runs.mean(axis=1) - 0.4) < 1.96 * stats.sem(runs, axis=1)) < 0.85


@pytest.mark.parametrize("shared_luck", [0, 0.05])
@pytest.mark.parametrize("other_seeds", [range(3), range(10, 16)], ids=["paired", "unpaired"])
def test_a_differences_interval_covers_the_truth_95_times_in_100(other_seeds, shared_luck):
    generator, estimates = np.random.default_rng(1), []
    for _ in range(TRIALS):
        luck = generator.normal(0, shared_luck, 16)
        a = {seed: 0.45 + luck[seed] + generator.normal(0, 0.02) for seed in range(3)}
        b = {seed: 0.40 + luck[seed] + generator.normal(0, 0.04) for seed in other_seeds}
        estimates.append(contrast(a, b).estimate)
    assert coverage(estimates, 0.05) == pytest.approx(0.95, abs=0.015)


def test_the_intervals_are_the_paired_t_and_welchs():
    a, b = {0: 0.41, 1: 0.47, 2: 0.40}, {2: 0.33, 0: 0.38, 1: 0.45}
    paired, unpaired = contrast(a, b), contrast(a, b | {7: 0.2})
    expected = (
        stats.ttest_rel([0.41, 0.47, 0.40], [0.38, 0.45, 0.33]),
        stats.ttest_ind([0.41, 0.47, 0.40], [0.38, 0.45, 0.33, 0.2], equal_var=False),
    )
    assert (paired.is_paired, unpaired.is_paired) == (True, False)
    for (estimate, _), test in zip((paired, unpaired), expected, strict=True):
        assert (estimate.low, estimate.high) == pytest.approx(test.confidence_interval())


@pytest.mark.parametrize(
    ("a", "b"),
    [({0: 1}, {0: 0}), ({0: 1}, {0: 0, 1: 0.1}), ({0: 0.3, 1: 0.7}, {0: 0.1, 1: 0.5})],
    ids=["one seed", "one on a side", "no spread"],
)
def test_without_a_spread_nothing_is_claimed(a, b):
    assert contrast(a, b).estimate.low == -np.inf
