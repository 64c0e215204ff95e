"""What holds for every agent: it is fair, repeatable, and has a move for any turn."""

import random
from functools import cache

import numpy as np
import pytest
from positions_by_hand import game_with, view_with
from random_play import played, reshuffled
from sample_turns import QUICK_AGENTS, games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.candidates import take
from shkobba_env import Game, Rules, ShkobbaError
from shkobba_env.engine.views import views_to_move

RULES = [Rules(), Rules(players=4), Rules(cut_shown=False), Rules(players=4, cut_shown=False)]
ONE_STEP = [
    "pimc:worlds=1",
    "ismcts:simulations=1",
    "hard:search=mcts,simulations=1",
    "expert:worlds=1",
]
BY_THE_CLOCK = [
    "pimc:milliseconds=1",
    "ismcts:milliseconds=1",
    "hard:search=mcts,milliseconds=3",
    "expert:milliseconds=3",
]

loaded = cache(load_agent)


def fresh(spec, seed=0):
    loaded(spec).reseed(seed)
    return loaded(spec)


@pytest.fixture(scope="module")
def games():
    return [game for rules in RULES for game in games_in_play(rules, 13, range(0, 37, 3))]


@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_hidden_cards_change_no_move(spec, games):
    chance = random.Random(0)
    twins = [Game.from_position(reshuffled(game.position(), game.turn, chance)) for game in games]
    assert sum(a.position() != b.position() for a, b in zip(games, twins, strict=True)) > 40

    def batched(some):
        records = np.concatenate([game.records for game in some])
        return fresh(spec).act(views_to_move(records, np.arange(len(some)))).tolist()

    def singly(some):
        return [fresh(spec).choose(game.view(game.turn)) for game in some[::3]]

    assert batched(games) == batched(twins)
    assert singly(games) == singly(twins)


@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_a_batch_plays_as_its_views_would_one_by_one_and_is_left_as_it_was(spec, games):
    views = views_of(games)
    before = views.tobytes()
    together = fresh(spec).act(views).tolist()
    agent = fresh(spec)
    assert [agent.act(take(views, np.array([row])))[0] for row in range(len(views))] == together
    assert views.tobytes() == before


@pytest.mark.parametrize("spec", QUICK_AGENTS + ONE_STEP + BY_THE_CLOCK)
def test_awkward_turns_get_a_legal_move(spec):
    crowded = "1d 1h 1s 1c 2d 3d 4d 5d 6d 7d"  # Four aces are dealt, and the rest laid high to low.
    awkward = [
        Game(seed=1),
        Game(Rules(players=4, cut_shown=False), seed=1),
        game_with("4h", "9c", deck_size=6),
        game_with("4h", "9c", deck_size=0),
        game_with("4h 5h 6h", ""),
        game_with("8d 9d 10d", crowded, others="8h 9h 10h", deck_size=6),
        played(9, Rules(players=4), seed=2),
    ]
    for game in awkward:
        view = game.view(game.turn)
        assert fresh(spec).choose(view) in game.legal_moves()
        if view["hand"]:
            assert fresh(spec).choose(view | {"moves": None, "cut": None}) in game.legal_moves()


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4])
def test_the_search_of_a_table_that_play_cannot_reach_still_ends(players):
    crowded = "1d 1h 1s 1c 2d 2h 2s 2c 3d 3h 3s 3c 4d 4h 4s 4c 5d 5h 5s 6d 6h 7d 7h"
    others = ["8h 9h 10h", "8s 9s 10s", "8c 9c 10c"][: players - 1]
    game = game_with("8d 9d 10d", crowded, others=others, deck_size=0, rules=Rules(players))
    for spec in ("hard", "pimc:worlds=4"):
        assert fresh(spec).choose(game.view(0)) in game.legal_moves()


@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_probabilities_add_up_to_one_in_each_turn(spec, games):
    candidates, probabilities, _ = fresh(spec).assess(views_of(games))
    assert candidates.total(probabilities) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("spec", ["greedy", "ismcts", "expert"])
def test_a_view_that_cannot_be_played_says_why(spec):
    with pytest.raises(ShkobbaError, match="view of seat 1, but it is seat 0's turn"):
        fresh(spec).choose(Game(seed=0).view(1))
    with pytest.raises(ShkobbaError, match="7d"):
        fresh(spec).choose(view_with("7d 2h", "3s") | {"table": ["7d"]})
    won = played(1000)
    with pytest.raises(ShkobbaError, match="has won the match"):
        fresh(spec).choose(won.view(won.turn))
