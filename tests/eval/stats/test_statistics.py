"""The statistics, on simulated results whose truth is known."""

from collections import Counter
from itertools import combinations
from math import isfinite

import numpy as np
import pytest
from scipy import stats

from shkobba_env import Rules
from shkobba_env.errors import ShkobbaError
from shkobba_eval import Estimate, SequentialTest
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.intervals import Sample
from shkobba_eval.stats.ratings import rate
from shkobba_eval.stats.sequential import Verdict


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def single_rounds(generator, shuffles, margin):
    """Luck helps A in one game of a pair and B in the other. One game in 100 is ten diamonds."""
    luck = generator.integers(-3, 4, shuffles) * np.array([[1], [-1]])
    skill = generator.poisson(2 + margin / 2, (2, shuffles)) - generator.poisson(
        2 - margin / 2, (2, shuffles)
    )
    leads = luck + skill + generator.choice([-10, 0, 10], (2, shuffles), p=[0.005, 0.99, 0.005])
    return np.array([leads.sum(axis=0), np.full(shuffles, 2), (1 + np.sign(leads)).sum(axis=0)])


def won_games(generator, shuffles, win_rate):
    """In half the pairs, A's luck in one game is B's in the other: the two are not independent."""
    draws = generator.random((2, shuffles))
    draws[1] = np.where(generator.random(shuffles) < 0.5, 1 - draws[0], draws[1])
    return (draws < win_rate).sum(axis=0)


def matches(generator, shuffles, win_rate, margin=0.0):
    rounds = generator.integers(6, 16, shuffles)
    leads = generator.poisson((3 + margin) * rounds) - generator.poisson(3 * rounds)
    return np.array([leads, rounds, 2 * won_games(generator, shuffles, win_rate)])


def samples_of(columns, count):
    return [Sample.of(*part) for part in np.hsplit(columns, count)]


@pytest.mark.parametrize("shuffles", [10, 500])
def test_a_margins_interval_covers_the_truth_19_times_in_20(shuffles):
    generator = np.random.default_rng(0)
    samples = samples_of(single_rounds(generator, 2000 * shuffles, 0.4), 2000)
    hits = [covers(each.margin(), 0.4) for each in samples]
    assert 0.935 < np.mean(hits) < 0.965


@pytest.mark.parametrize(("shuffles", "win_rate"), [(40, 0.5), (40, 0.9), (500, 0.6)])
def test_the_intervals_of_matches_cover_the_truth_19_times_in_20(shuffles, win_rate):
    generator = np.random.default_rng(1)
    samples = samples_of(matches(generator, 2000 * shuffles, win_rate, margin=0.5), 2000)
    assert 0.93 < np.mean([covers(each.win_rate(), win_rate) for each in samples]) < 0.97
    assert 0.93 < np.mean([covers(each.margin(), 0.5) for each in samples]) < 0.97


def test_the_margins_interval_is_students_on_the_pairs():
    leads = np.array([3, -1, 0, 4, 2, -2, 5])
    margin = Sample.of(leads, np.full(7, 2), np.full(7, 2)).margin()
    expected = stats.ttest_1samp(leads / 2, 0).confidence_interval()
    assert (margin.mean, margin.low, margin.high) == pytest.approx((11 / 14, *expected))


def test_winning_every_game_is_not_taken_for_certainty():
    win_rate = Sample.of(np.full(20, 6), np.full(20, 2), np.full(20, 4)).win_rate()
    assert (win_rate.mean, win_rate.high) == (1, 1)
    assert 0.75 < win_rate.low < 0.9


def test_one_shuffle_gives_no_interval():
    sample = Sample.of(np.array([3]), np.array([2]), np.array([4]))
    assert sample.margin() == Estimate(1.5, -np.inf, np.inf)


def sequential_runs(test, whole_match, lead, runs=400):
    """The verdicts and the games played, looking as often as a tournament does."""
    generator = np.random.default_rng(2)
    verdicts, games, unused = Counter(), [], np.empty((3, 0))
    for _ in range(runs):
        sample = Sample()
        for chunk in Schedule.of(Rules(), 10**6, None, 0).chunks():
            if unused.shape[1] < len(chunk):
                draw = matches if whole_match else single_rounds
                unused = draw(generator, 50_000, 0.5 * whole_match + lead)
            sample += Sample.of(*unused[:, : len(chunk)])
            unused = unused[:, len(chunk) :]
            if verdict := test.verdict(sample, whole_match):
                break
        verdicts[verdict] += 1 / runs
        games.append(2 * sample.shuffles)
    return verdicts, np.mean(games)


@pytest.mark.parametrize(("whole_match", "gap"), [(False, 0.2), (True, 0.05)])
def test_the_sequential_test_keeps_its_error_rates(whole_match, gap):
    test = SequentialTest(gap, error=0.05)
    equal, _ = sequential_runs(test, whole_match, 0)
    ahead, _ = sequential_runs(test, whole_match, gap)
    behind, _ = sequential_runs(test, whole_match, -gap)
    # 400 runs measure an error rate of 0.05 to within 0.02.
    assert 0.93 < equal[Verdict.CLOSE] < 0.999
    assert ahead[Verdict.A_STRONGER] > 0.93
    assert behind[Verdict.B_STRONGER] > 0.93


def test_the_sequential_test_needs_fewer_games_than_one_of_fixed_length():
    variance_of_a_game = 4 + 1
    fixed = variance_of_a_game * ((stats.norm.ppf(0.975) + stats.norm.ppf(0.95)) / 0.2) ** 2
    assert sequential_runs(SequentialTest(0.2), False, 0.2, runs=100)[1] < 0.8 * fixed
    assert sequential_runs(SequentialTest(0.2), False, 1.0, runs=100)[1] < 0.1 * fixed


@pytest.mark.parametrize("settings", [{"gap": 0}, {"gap": np.nan}, {"error": 0}, {"error": 0.5}])
def test_a_sequential_test_that_could_not_end_is_refused(settings):
    with pytest.raises(ShkobbaError, match="must be above 0"):
        SequentialTest(**settings)


def round_robin(generator, ratings, shuffles):
    wins = np.zeros((len(ratings), len(ratings), shuffles))
    for a, b in combinations(range(len(ratings)), 2):
        chance = 1 / (1 + 10 ** ((ratings[b] - ratings[a]) / 400))
        wins[a, b] = won_games(generator, shuffles, chance)
        wins[b, a] = 2 - wins[a, b]
    return wins


def test_the_ratings_come_back():
    truth = [250, 100, 0, -50, -300]
    ratings = rate(round_robin(np.random.default_rng(3), truth, 5000), seed=0)
    assert [rating.mean for rating in ratings] == pytest.approx(truth, abs=8)


@pytest.mark.slow
@pytest.mark.parametrize(("groups", "size"), [(20, 1), (25, 8)])
def test_the_ratings_intervals_cover_the_truth_19_times_in_20(groups, size):
    generator, truth = np.random.default_rng(4), [120, 0, -120]
    hits = []
    for seed in range(300):
        wins = round_robin(generator, truth, groups * size).reshape(3, 3, groups, size).sum(axis=3)
        hits += map(covers, rate(wins, seed), truth)
    assert 0.925 < np.mean(hits) < 0.985


def test_an_agent_that_wins_every_game_gets_a_finite_rating():
    wins = round_robin(np.random.default_rng(5), [0, 0, 0], 500)
    wins[0, 1:], wins[1:, 0] = 2, 0
    best, *others = rate(wins, seed=0)
    assert all(isfinite(end) for each in (best, *others) for end in vars(each).values())
    assert max(other.high for other in others) < best.low < best.mean < best.high
