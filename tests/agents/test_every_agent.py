"""What holds for every agent: it is fair, repeatable, and has a move for any turn."""

import random
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from positions_by_hand import game_with, view_with
from random_play import played, reshuffled
from sample_turns import QUICK_AGENTS, games_in_play, views_of

from shkobba_agents import Agent, load_agent
from shkobba_agents.candidates import join, list_candidates, states_of, take
from shkobba_agents.hints import rate_moves
from shkobba_env import Game, IllegalMoveError, Rules, ShkobbaError, action_of, observe
from shkobba_env.engine.views import views_to_move
from shkobba_env.formats import view_records

RULES = [
    Rules(),
    Rules(players=4, win_by=2),
    Rules(cut_shown=False),
    Rules(players=4, cut_shown=False),
]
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


@pytest.fixture(scope="module")
def twins(games):
    """The same games, with the cards that the seat to move cannot see in other places."""
    chance = random.Random(0)
    return [Game.from_position(reshuffled(game.position(), game.turn, chance)) for game in games]


def opinions(agent, games):
    """The agent's probabilities and values, from its search itself, shown every card.

    A view record hides those cards, so through one no agent could fail this test.
    """
    records = np.concatenate([game.records for game in games])
    views = views_to_move(records, np.arange(len(games)))
    views["state"]["hands"], views["state"]["deck"] = (
        records["state"][k] for k in ("hands", "deck")
    )
    agent.reseed(0)
    return np.nan_to_num(agent.assess(views)[1:]).tolist()


@pytest.fixture
def nothing_is_checked(monkeypatch):
    monkeypatch.setattr(view_records, "_first_fault", lambda *_: 0)


@pytest.mark.usefixtures("nothing_is_checked")
@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_an_agent_reads_no_hidden_card_even_if_it_is_shown_them(spec, games, twins):
    assert opinions(loaded(spec), games) == opinions(loaded(spec), twins)


@pytest.mark.usefixtures("nothing_is_checked")
def test_an_agent_that_peeked_would_be_caught(games, twins):
    class Peeker(Agent):
        def act(self, views):
            candidates = list_candidates(states_of(views))
            secrets = views["state"]["hands"][:, 1] % 7
            return candidates.actions(candidates.starts[:-1] + secrets % candidates.sizes)

    assert opinions(Peeker(), games) != opinions(Peeker(), twins)


@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_an_agent_takes_views_in_any_form_and_refuses_a_record_that_cannot_be(spec, games):
    plain, records = [game.view(game.turn) for game in games[:3]], views_of(games[:3])
    actions = fresh(spec).act(records).tolist()
    assert fresh(spec).act(plain).tolist() == actions
    assert fresh(spec).act(records[0]).tolist() == actions[:1]
    assert len(fresh(spec).act([])) == len(fresh(spec).assess([]).values) == 0
    records["state"]["turn"][1] = 99
    for method in (fresh(spec).act, fresh(spec).assess):
        with pytest.raises(ShkobbaError, match="view record 1 cannot be"):
            method(records)


def test_no_damage_to_a_record_crashes_an_agent(games):
    """Each byte of some records is spoilt in turn. What passes the check must be played legally."""
    generator, passed = np.random.default_rng(0), []
    for view in views_of(games[::5]):
        spoilt = np.tile(np.frombuffer(view.tobytes(), np.uint8), (view.itemsize, 1))
        np.fill_diagonal(spoilt, spoilt.diagonal() ^ 1 << generator.integers(8, size=len(spoilt)))
        for record in np.frombuffer(spoilt.tobytes(), view.dtype):
            with suppress(ShkobbaError):
                passed.append(view_records.as_views(record, to_move=True))
    views = join(passed)
    assert 1000 < len(views) < 0.9 * view.itemsize * len(games[::5])
    for spec in ("counter", "ismcts:simulations=5", "easy", "expert:worlds=1,solver=exact"):
        assert observe(views)[1][np.arange(len(views)), fresh(spec).act(views)].all()


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        ([0], r"Stubborn.act broke the rules: action 0 \(1d\) is not legal: seat 0 holds no such"),
        ([5000], "there is no action 5000"),
        ([1.0], "one whole number for each view"),
        (None, "one whole number for each view"),
    ],
)
def test_a_subclasss_illegal_action_is_named(actions, reason):
    class Stubborn(Agent):
        def act(self, views):
            return actions

    view = view_with("7d 2c", "3s 4h")
    with pytest.raises(IllegalMoveError, match=reason):
        Stubborn().choose(view)
    with pytest.raises(IllegalMoveError, match=reason):
        rate_moves(Stubborn(), view)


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


@pytest.mark.parametrize("spec", QUICK_AGENTS)
def test_choose_plays_what_act_does(spec, games):
    views = [game.view(game.turn) for game in games[::3]]
    agent = fresh(spec)
    chosen = [action_of(agent.choose(view)) for view in views]
    assert chosen == fresh(spec).act(views).tolist()
