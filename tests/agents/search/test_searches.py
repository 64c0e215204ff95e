"""Moves that can be checked by eye."""

import tracemalloc

import numpy as np
import pytest
from positions_by_hand import view_with
from random_play import played
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.bot import Bot, build
from shkobba_agents.candidates import Candidates
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_agents.search.beliefs import Worlds
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.race import race
from shkobba_env import Rules

SEARCHES = ["pimc", "ismcts", "hard", "hard:search=mcts,simulations=200", "expert:worlds=64"]


@pytest.fixture(scope="module", params=SEARCHES)
def choose(request):
    agent = load_agent(request.param, seed=0)
    return lambda *cards, **details: str(agent.choose(view_with(*cards, **details)))


@pytest.mark.parametrize("players", [2, 4])
def test_a_shkobba_is_taken(choose, players):
    assert choose("3h 9s 10c", "3s 6h", rules=Rules(players)) == "9s:3s+6h"


@pytest.mark.parametrize("players", [2, 4])
def test_the_tenth_diamond_comes_before_two_sevens(choose, players):
    piles = ("1d 3d 4d 5d 6d 7d 8d 9d 10d", None)
    assert choose("2h 7h", "2d 7s 10c", piles=piles, rules=Rules(players)) == "2h:2d"


def test_no_sweep_is_left_for_the_cut_card_that_the_opponent_is_known_to_hold(choose):
    def move(kept):
        cut = {"card": kept, "choice": "keep"}
        return choose("9s 9h 10s", "9c 10c", others=f"{kept} 2s", turn=1, cut=cut)

    assert move(kept="10d") == "10s:10c"
    assert move(kept="9d") == "9h:9c"


def test_only_close_calls_are_searched():
    views = views_of(games_in_play(Rules(), 40, range(1, 31)))

    def assessed(**settings):
        return build(Bot(**settings), load_models(SHIPPED), seed=0).assess(views)

    candidates, policy, critic = assessed()
    every, wide, narrow = (
        assessed(search="rollouts", worlds=16, within=within).values for within in (None, 99, 0.2)
    )
    assert wide == pytest.approx((every + 2 * critic) / 3, abs=1e-4)  # The critic counts as 32.

    untouched = candidates.total(np.abs(narrow - critic)) < 1e-5
    behind = critic[candidates.best(policy)][candidates.turns] - critic
    assert (untouched == (candidates.total(np.float32(behind <= 0.2)) == 1)).all()
    assert 0 < untouched.sum() < len(views)


def test_a_race_drops_a_move_once_it_clearly_gains_too_little():
    true_values, asked = np.array([1.0, 0.0, 1.05, 3.0]), []
    noise = np.random.default_rng(0)

    def draw(turns, size):
        return Worlds(np.array([0, size]), np.zeros(size), np.full(size, 1 / size, np.float32))

    def play(worlds, numbers, rows):
        asked.append(np.unique(rows).tolist())
        return true_values[rows] + noise.normal(0, 0.3, len(rows))

    candidates, needed = Candidates(np.array([0, 4]), np.arange(4)), np.array([0, 0, 0, np.inf])
    values, gains, errors, _ = race(candidates, np.array([0]), needed, [16, 2000], draw, play)
    assert asked == [[0, 1, 2], [0, 2]]
    assert values[[0, 2]] == pytest.approx([1, 1.05], abs=0.02)
    assert errors[2] == pytest.approx(0.3 * (2 / 2016) ** 0.5, rel=0.1)
    assert np.isnan(gains[3])


def test_a_growing_budget_is_spent_whole():
    assert list(Budget(288).growing(16, most=4096)) == [16, 48, 224]
    assert list(Budget(20).growing(16, most=8)) == [8, 8, 4]


def test_a_count_is_searched_in_portions_of_bounded_size():
    assert list(Budget(10).portions(first=2, most=4)) == [4, 4, 2]


def test_a_clock_never_lifts_the_count():
    assert sum(Budget(100, milliseconds=60_000).portions(first=8)) == 100


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["hard:search=mcts,simulations", "expert:worlds"])
def test_memory_grows_no_faster_than_the_budget(spec):
    game = played(1, seed=3)

    def peak(count):
        agent = load_agent(f"{spec}={count}", seed=0)
        agent.choose(game.view(0))
        tracemalloc.start()
        agent.choose(game.view(0))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(10_000) < 12 * peak(1000)
