"""The engine against the plain rules, move for move and point for point."""

import random
from dataclasses import asdict
from functools import partial

import numpy as np
import pytest
from plain_rules import CARDS, PlainMatch, diamonds, moves_with
from positions_by_hand import game_with
from random_play import EVERY_OPTION, rules_id

from shkobba_env import Game, action_name, observe
from shkobba_env.engine.matches import open_rounds
from shkobba_env.formats.positions import view_of


def blurred(move):
    """The name of a move's action."""
    return move if move in ("keep", "throw") else move.translate(str.maketrans("hsc", "xxx"))


def legal_actions(game):
    return np.flatnonzero(observe(view_of(game.records[0], game.turn))[1][0]).tolist()


def hoarding(moves, seat, chance):
    """Side 0 hunts diamonds and side 1 feeds it, so that ten diamonds happen."""

    def liking(move):
        cards = move.replace(":", "+").split("+")
        return diamonds(cards) * (1 if (":" in move) == (seat % 2 == 0) else -1)

    return max(chance.sample(moves, len(moves)), key=liking)


def at_random(moves, seat, chance):
    return chance.choice(moves)


def shuffled(seed, number):
    """The deck of a seed's round, as a game with the default rules shows it before the cut."""
    game = Game(seed=seed)
    game.records["round"] = number
    open_rounds(game.records)
    return game.position()["deck"]


def play_both(rules, seed, choose):
    game, chance = Game(rules, seed=seed), random.Random(seed)
    plain = PlainMatch(rules.to_dict(), partial(shuffled, seed))
    while True:
        legal = plain.legal()
        assert game.position() == plain.position()
        assert sorted(map(str, game.legal_moves())) == legal
        assert sorted(map(action_name, legal_actions(game))) == sorted(set(map(blurred, legal)))
        view = game.view(seat := chance.randrange(rules.players))
        assert view | {"legal": sorted(view["legal"])} == plain.view(seat)
        if not legal:
            break
        move = choose(legal, plain.turn, chance)
        game.play(move)
        plain.play(move)

    assert [asdict(result) for result in game.rounds] == plain.results()
    scored = [result["points"] for result in plain.results() if result["ten_diamonds"] is None]
    assert game.scores == tuple(sum(points[side] for points in scored) for side in (0, 1))
    assert game.winner == plain.winner
    return game


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=rules_id)
def test_a_random_match_agrees_with_the_plain_rules(rules):
    play_both(rules, EVERY_OPTION.index(rules), at_random)


@pytest.mark.slow
def test_many_matches_agree_with_the_plain_rules_in_rare_endings_too():
    games = [
        play_both(rules, 100 * index + seed, hoarding if seed % 2 else at_random)
        for index, rules in enumerate(EVERY_OPTION, start=1)
        for seed in range(4)
    ]
    results = [result for game in games for result in game.rounds]
    assert any(result.ten_diamonds is not None for result in results)
    for point in ("karta", "dinari", "barmila"):
        scored = [getattr(result, point) for result in results if result.ten_diamonds is None]
        assert set(scored) == {0, 1, None}


def test_captures_agree_with_the_plain_rules_on_crowded_tables():
    chance = random.Random(0)
    for _ in range(100):
        hand = chance.sample(CARDS[16:], 3)
        table = chance.sample([card for card in CARDS[:28] if card not in hand], 11)
        game = game_with(" ".join(hand), " ".join(table))
        legal = sorted(move for card in hand for move in moves_with(card, table))
        assert sorted(map(str, game.legal_moves())) == legal
        assert sorted(map(action_name, legal_actions(game))) == sorted(set(map(blurred, legal)))
