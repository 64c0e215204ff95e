"""Moves that can be checked by eye."""

import tracemalloc

import numpy as np
import pytest
from positions_by_hand import view_with
from random_play import played
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.search.budget import Budget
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

    def values(settings):
        return load_agent(f"hard:solver=false,sensible=false,{settings}", seed=0).assess(views)

    candidates, _, critic = values("search=none")
    search = "search=rollouts,worlds=40"
    every, wide, narrow = (
        values(search + more).values for more in ("", ",within=99", ",within=0.2")
    )
    chosen = candidates.sizes.repeat(candidates.sizes) > 1
    assert wide[chosen] == pytest.approx(every[chosen], abs=1e-4)

    untouched = candidates.total(np.abs(narrow - critic)) < 1e-5
    behind = critic[candidates.best(critic)][candidates.turns] - critic
    assert untouched[candidates.total(np.float32(behind < 0.5)) == 1].all()
    close = candidates.total(np.float32(behind < 0.03)) > 1
    assert close.any()
    assert not untouched[close].any()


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
