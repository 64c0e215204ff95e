from copy import copy
from types import SimpleNamespace

import numpy as np
import pytest
from positions_by_hand import game_with
from random_play import EVERY_OPTION, rules_id
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent
from shkobba_agents.hints import rate_moves
from shkobba_agents.search.alphabeta import WHOLE_DEAL, new_stack, value_of_move
from shkobba_agents.search.solver import Solver, last_deal_regrets
from shkobba_env import Game, Rules
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.compiler import kernel
from shkobba_env.outcomes import MARGINS, TEN_DIAMONDS


def margin(game):
    points = game.rounds[0].points
    return points[0] - points[1]


def brute_force(game, move, payoff=margin):
    """Side 0's payoff after this move and best play, by trying everything through `Game`."""
    after = copy(game)
    after.play(move)
    if after.rounds:
        return payoff(after)
    best = min if after.turn % 2 else max
    return best(brute_force(after, reply, payoff) for reply in after.legal_moves())


def near_ten_diamonds(game):
    """The same game with every captured diamond in side 0's pile."""
    position = game.position()
    ours, theirs = position["piles"]
    piles = [ours + [c for c in theirs if c[-1] == "d"], [c for c in theirs if c[-1] != "d"]]
    return Game.from_position(position | {"piles": piles, "moves": None, "cut": None})


def assert_solved(game):
    for move, _, value, *_ in rate_moves(Solver(), game.view(game.turn)):
        assert value == (-1) ** game.turn * brute_force(game, move), (game.position(), move)


@pytest.mark.parametrize("rules", [r for r in EVERY_OPTION if r.players == 2], ids=rules_id)
def test_the_solver_equals_brute_force(rules):
    for game in games_in_play(rules, 12, range(31, 37)):
        assert_solved(game)
        if any(card[-1] == "d" for card in sum(game.position()["hands"], game.position()["table"])):
            assert_solved(near_ten_diamonds(game))


def test_the_last_capturer_decides_the_leftovers():
    values = []
    for side in (0, 1):
        game = game_with("2h", "7d 10c", others="1s", deck_size=0, last_capturer=side)
        assert_solved(game)
        values.append(rate_moves(Solver(), game.view(0))[0].value)
    assert values[0] >= values[1] + 2


def test_leftovers_that_complete_ten_diamonds_are_seen_coming():
    piles = ("1d 2d 3d 4d 5d 6d 7d 8d 9d", None)
    game = game_with("2h 5s", "10d 5c", others="8s 9c", piles=piles, deck_size=0, last_capturer=1)
    assert_solved(game)
    assert rate_moves(Solver(), game.view(0))[0].value == 10


@kernel
def search_world(state, move, payoffs, stack):
    return value_of_move(state, move, WHOLE_DEAL, 10**9, payoffs, stack)


@pytest.mark.parametrize("players", [2, 4])
def test_each_world_is_solved_for_any_payoffs(players):
    table = np.random.default_rng(0).normal(size=MARGINS.shape).astype(np.float32)

    def payoff(game):
        result = game.rounds[0]
        outright = {0: (TEN_DIAMONDS, 0), 1: (0, TEN_DIAMONDS), None: result.points}
        return table[outright[result.ten_diamonds]]

    for game in games_in_play(Rules(players), 15, range(37 - 2 * players - 1, 35)):
        for move in game.legal_moves():
            found = search_world(game.records[0]["state"], move.code, table, new_stack())
            assert found == pytest.approx(brute_force(game, move, payoff))


def test_a_solver_that_is_told_the_hands_solves_that_world():
    piles = ("1d 2d 3d 4d 5d 6d 7d 8d 9d", "10d")  # No diamond is in doubt.
    others = ["3h 9s", "4h 10c", "6s 8c"]
    game = game_with("2h 7h", "1s 5c", others=others, piles=piles, deck_size=0, rules=Rules(4))
    factors = np.full((1, 3, 10), 1e-4, dtype=np.float32)
    for seat, values in enumerate([(3, 9), (4, 10), (6, 8)]):
        factors[0, seat, np.subtract(values, 1)] = 1
    told_by = SimpleNamespace(guess_for=lambda _: factors)
    told = rate_moves(Solver(0, worlds=64, guesser=told_by), game.view(0))
    truth = [brute_force(game, each.move) for each in told]
    assert [each.value for each in told] == pytest.approx(truth, abs=0.01)
    untold = rate_moves(Solver(0, worlds=64), game.view(0))
    assert any(abs(each.value - brute_force(game, each.move)) > 0.1 for each in untold)


def test_regret_is_the_gap_to_the_best_move():
    game = game_with("7h 2s", "3s 4h", others="2h 9c", deck_size=0)
    values = {move: brute_force(game, move) for move in game.legal_moves()}
    actions = np.array([action_of(move.code) for move in values])
    regrets = last_deal_regrets(views_of([game] * len(values)), actions)
    assert regrets.tolist() == [max(values.values()) - value for value in values.values()]
    assert regrets.max() > 0


def test_the_setting_hands_only_the_last_deal_to_the_solver():
    games = games_in_play(Rules(), 111)
    views = views_of(games)
    plain, solving = (load_agent(spec).act(views) for spec in ("greedy", "greedy:solver=true"))
    last = views["state"]["deck_size"] == 0
    assert (plain == solving)[~last].all()
    assert last_deal_regrets(views, plain)[last].max() > 0
    assert last_deal_regrets(views, solving)[last].max() == 0


def fate(game):
    """For side 0: 1 if the round wins the match, -1 if it loses it, 0 if the match goes on."""
    return {0: 1, 1: -1, None: 0}[game.winner]


def assert_hard_prefers(game, wise, best_margin, fates):
    assert str(load_agent("hard").choose(game.view(0))) == wise
    assert brute_force(game, wise) < brute_force(game, best_margin)
    assert [brute_force(game, move, fate) for move in (wise, best_margin)] == fates


def test_hard_gives_up_margin_to_win_the_match():
    piles = ("1d 1s 1c 2c 3c 4c 6d 6h 6s 6c 7d 8d 8h 8s 9h", None)
    late = {"others": "3h 7h", "piles": piles, "deck_size": 0, "last_capturer": 1}
    game = game_with("3d 5d", "2d 3s 7s", scores=(9, 1), **late)
    assert_hard_prefers(game, "5d:2d+3s", "3d:3s", fates=[1, 0])


def test_hard_gives_up_margin_to_save_the_match():
    piles = ("1d 1h 1s 1c 2d 4d 4h 4s 4c 6d 6h 6s 6c 7d 7h 8h 8c 9h 9c 10h", None)
    late = {"others": "5c 8d", "piles": piles, "deck_size": 0, "last_capturer": 0}
    game = game_with("3c 10d", "3d 5s", scores=(1, 10), **late)
    assert_hard_prefers(game, "10d", "3c:3d", fates=[0, -1])
