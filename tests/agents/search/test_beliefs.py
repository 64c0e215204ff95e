from collections import Counter

import numpy as np
import pytest
import torch
from positions_by_hand import game_with
from random_play import EVERY_OPTION, rules_id
from sample_turns import games_in_play, seeds, views_of
from scipy.stats import chisquare

from shkobba_agents.candidates import states_of
from shkobba_agents.loading.stored import load_models
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.paths import SHIPPED
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.beliefs import (
    deduced_worlds,
    guessed_worlds,
    pick_evenly,
    sample_worlds,
    thin_worlds,
)
from shkobba_env import Rules
from shkobba_env.engine.cards import ALL_CARDS, OF_VALUE, PLAIN, cards_in
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.views import views_to_move
from shkobba_env.formats.notation import parse_cards
from shkobba_env.stepping import play_moves
from shkobba_eval.yardsticks.playouts import moves_of


@pytest.fixture(scope="module")
def network():
    return load_models(SHIPPED)[2]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("rules", EVERY_OPTION[::3], ids=rules_id)
def test_a_world_agrees_with_all_that_the_seat_has_seen(rules, weighted, network):
    games = games_in_play(rules, 37)
    worlds = sample_worlds(views_of(games), seeds(len(games)), 6, network if weighted else None)
    assert np.add.reduceat(worlds.weights, worlds.starts[:-1]) == pytest.approx(1)
    for number, world in zip(worlds.views, worlds.states, strict=True):
        game = games[number]
        truth, view = game.records[0]["state"], game.view(game.turn)
        deck = [1 << int(card) for card in world["deck"][40 - world["deck_size"] :]]
        places = [*map(int, (*world["hands"], world["table"], *world["piles"])), *deck]
        assert sum(places) == ALL_CARDS
        assert sum(cards.bit_count() for cards in places) == 40
        assert world["hands"][game.turn] == truth["hands"][game.turn]
        assert [len(cards_in(hand)) for hand in world["hands"][: rules.players]] == view[
            "hand_sizes"
        ]
        cut, starter = parse_cards(filter(None, [(view["cut"] or {}).get("card")])), view["starter"]
        assert world["hands"][starter] & cut == truth["hands"][starter] & cut


def test_a_guessed_world_is_as_likely_as_the_product_of_its_factors():
    views = views_of([game_with("2h", "10c", others="3s")])
    factors = np.ones((1, 3, 10), dtype=np.float32)
    factors[0, 0, 7 - 1] = 8  # The four sevens then count as 32 cards.
    worlds = guessed_worlds(views, seeds(1), 400, factors)
    sevens = worlds.states["hands"][:, 1] & OF_VALUE[7] > 0
    unseen = 37 - sum(map(len, game_with("2h", "10c", others="3s").view(0)["piles"]))
    assert worlds.weights[sevens].sum() == pytest.approx(32 / (28 + unseen), abs=0.03)


@pytest.mark.parametrize("players", [2, 4])
def test_a_seat_that_left_the_seven_of_diamonds_is_guessed_to_hold_no_seven(players):
    game = game_with("1h 2s 3s", "7d 8s 9c 10c", rules=Rules(players))
    game.play("1h")
    guess = load_models(SHIPPED)[players].guess_hands(states_of(views_of([game])))[0, players - 2]
    assert guess[7 - 1] < 0.1 * np.median(guess)


def test_unweighted_worlds_are_uniform():
    game = game_with("1h 2h", "9c", deck_size=6)  # Two of eight unseen cards: 28 hands.
    worlds = sample_worlds(views_of([game] * 5600), seeds(5600), 1)
    hands = Counter(worlds.states["hands"][:, 1].tolist())
    assert len(hands) == 28
    assert chisquare(list(hands.values())).pvalue > 0.01
    assert abs(hands[game.records[0]["state"]["hands"][1]] - 200) < 3 * 200**0.5


@pytest.mark.slow
def test_the_true_hand_is_drawn_no_more_often_than_chance():
    games = games_in_play(Rules(), 300, [29])  # The other seat holds one of seven unseen cards.
    truths = np.array([game.records[0]["state"]["hands"][1] for game in games])
    worlds = sample_worlds(views_of(games * 10), seeds(10 * len(games)), 1)
    hits = worlds.states["hands"][:, 1] == np.tile(truths, 10)
    assert hits.mean() == pytest.approx(1 / 7, abs=0.02)


def chance_of_a_seven(worlds):
    return worlds.weights[worlds.states["hands"][:, 0] & OF_VALUE[7] != 0].sum()


@pytest.fixture
def passed_up():
    """Seat 0 has laid a king, where a seven would have swept the table."""
    game = game_with("10h 1s 2c", "3s 4h", others="5h 9s 9c", deck_size=18)
    game.play("10h")
    return views_of([game])


def test_a_shkobba_that_was_passed_up_makes_its_card_unlikely(passed_up, network):
    uniform = chance_of_a_seven(sample_worlds(passed_up, seeds(1), 500))
    weighed = chance_of_a_seven(sample_worlds(passed_up, seeds(1), 500, network))
    assert uniform > 0.2
    assert 0 < weighed < uniform / 4


def test_a_move_that_the_policy_would_never_make_leaves_every_world_possible(passed_up):
    stubborn = Network(NetworkSpec(hidden=(8,)))
    with torch.no_grad():
        stubborn.body[-1].weight.mul_(1e9)
    worlds = sample_worlds(passed_up, seeds(1), 100, stubborn)
    assert worlds.weights.min() > 0
    assert worlds.weights.sum() == pytest.approx(1)


def test_thinning_and_picking_keep_the_beliefs(passed_up, network):
    worlds = sample_worlds(passed_up, seeds(1), 200, network)
    picks = pick_evenly(worlds, seeds(1), 1000)
    hits = np.bincount(picks[0], minlength=len(worlds.weights))
    assert np.abs(hits - 1000 * worlds.weights).max() <= 1.001
    thin = thin_worlds(worlds, seeds(1), 20)
    assert len(thin.states) <= 20
    assert thin.weights.sum() == pytest.approx(1)


@pytest.mark.parametrize("rules", [r for r in EVERY_OPTION if r.players == 4][::2], ids=rules_id)
def test_deduced_hands_are_unseen_cards_of_the_lowest_suits_or_the_cut_card(rules):
    games = games_in_play(rules, 24, range(1, 25))
    worlds = deduced_worlds(views_of(games), seeds(len(games)), 6, load_models(SHIPPED)[4])
    assert np.add.reduceat(worlds.weights, worlds.starts[:-1]) == pytest.approx(1)
    for number, world in zip(worlds.views, worlds.states, strict=True):
        truth, view = games[number].records[0]["state"], games[number].view(world["turn"])
        cut = parse_cards(filter(None, [(view["cut"] or {}).get("card")]))
        assert (world["hands"] & cut == truth["hands"] & cut).all()
        assert world["hands"][world["turn"]] == truth["hands"][world["turn"]]
        assert np.bitwise_count(world["hands"]).tolist() == view["hand_sizes"]
        held = int(np.bitwise_or.reduce(world["hands"]))
        in_deck = ALL_CARDS ^ held ^ int(world["table"] | world["piles"].sum())
        assert in_deck.bit_count() == world["deck_size"]
        for card in cards_in(held & ~cut & ~world["hands"][world["turn"]] & PLAIN):
            assert not in_deck & PLAIN & OF_VALUE[card // 4 + 1] & (1 << card) - 1


def test_deduced_worlds_know_the_hands_better_than_guessed_ones():
    games, model = new_games(Rules(4), np.arange(150, dtype=np.uint64)), load_models(SHIPPED)[4]
    rows, players = np.arange(len(games)), (PolicyAgent(model),) * 2
    for _ in range(1 + 12 + 7):  # The dealer is to play its second card of the second deal.
        play_moves(games, rows, moves_of(players, games, rows), whole_match=False)
    views, true_values = views_to_move(games, rows), value_of_last(games["state"]["hands"][:, :3])

    def right(worlds):
        found = value_of_last(worlds.states["hands"][:, :3]) == true_values[worlds.views]
        return np.add.reduceat(worlds.weights * found.mean(axis=1), worlds.starts[:-1])

    guessed = right(guessed_worlds(views, seeds(len(rows)), 200, model.guess_for(views)))
    gains = right(deduced_worlds(views, seeds(len(rows)), 200, model)) - guessed
    assert gains.mean() > 4 * gains.std() / len(rows) ** 0.5


def value_of_last(hands):
    return np.log2(hands).astype(int) // 4
