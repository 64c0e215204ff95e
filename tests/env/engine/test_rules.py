"""The rules, with cards that can be checked by eye."""

import numpy as np
import pytest
from plain_rules import CARDS, in_order
from positions_by_hand import game_with
from random_play import played
from scipy.stats import chisquare

from shkobba_env import Game, IllegalMoveError, Move, Rules, ShkobbaError
from shkobba_env.engine.matches import new_games

NINE_DIAMONDS = "1d 2d 3d 4d 5d 6d 7d 8d 9d"
TWO_TO_ONE = "1d 2d 3d 4d 5d 8d 7h 7s 7c 1h 1s 1c 2h 2s 2c 3h 3s 3c 4h 4s"
"""A pile with dinari and barmila, against the seven of diamonds."""


def legal(game):
    return sorted(map(str, game.legal_moves()))


def last_card(hand, table, **details):
    """Seat 1 is about to play the round's last card."""
    return game_with(hand, table, others=[""], deck_size=0, turn=1, **details)


@pytest.mark.parametrize(
    ("table", "card", "moves"),
    [
        ("3s 4h", "7d", ["7d:3s+4h"]),
        ("3s 4h 7c", "7d", ["7d:7c"]),
        ("2h 5d 5c", "5s", ["5s:5c", "5s:5d"]),
        ("2h 5d 5c", "10s", ["10s:5d+5c"]),
        ("1h 2s 4c 5d", "6h", ["6h:1h+5d", "6h:2s+4c"]),
        ("1h 2s 3c", "6h", ["6h:1h+2s+3c"]),
        ("9h 10c", "4d", ["4d"]),
        ("", "4d", ["4d"]),
    ],
)
def test_the_legal_moves_of_a_card(table, card, moves):
    assert legal(game_with(card, table)) == moves


def test_any_card_may_be_played_even_if_another_could_capture():
    assert legal(game_with("2h 7d", "3s 4h")) == ["2h", "7d:3s+4h"]


@pytest.mark.parametrize(
    ("table", "move", "shkobbas"),
    [
        ("3s 4h", "7d:3s+4h", 1),
        ("1h 2s 3c", "6h:1h+2s+3c", 1),
        ("3s 4h 7c", "7d:7c", 0),
        ("", "4d", 0),
    ],
)
def test_a_capture_that_empties_the_table_is_a_shkobba(table, move, shkobbas):
    game = game_with(move[:2], table)
    game.play(move)
    assert game.position()["shkobbas"] == [shkobbas, 0]
    assert game.scores == (0, 0)


@pytest.mark.parametrize(("counts", "shkobbas"), [(True, (0, 1)), (False, (0, 0))])
def test_the_last_card_makes_a_shkobba_if_the_rules_say_so(counts, shkobbas):
    game = last_card("7h", "3s 4h", rules=Rules(last_card_shkobba=counts))
    game.play("7h:3s+4h")
    assert game.rounds[0].shkobbas == shkobbas


@pytest.mark.parametrize("side", [0, 1])
def test_leftovers_go_to_the_last_capturer_and_are_no_shkobba(side):
    game = last_card("2h", "7d", last_capturer=side)
    game.play("2h")
    assert (game.rounds[0].hayya, game.rounds[0].shkobbas) == (side, (0, 0))


@pytest.mark.parametrize(
    ("pile", "points", "sides"),
    [
        (
            "1d 2d 3d 4d 7d 7h 6h 6s 6c 1h 1s 1c 2h 2s 2c 3h 3s 3c 4h 4s 4c",
            (3, 0),
            (0, None, 0, 0),
        ),
        ("1d 2d 3d 4d 5d 8d 7h 7s 7c 1h 1s 1c 2h 2s 2c 3h 3s 3c 4h 4s", (2, 1), (None, 0, 1, 0)),
        ("1d 2d 3d 4d 7h 7s 6h 6s 1h 1s 1c 2h 2s 2c 3h 3s 3c 4h", (0, 3), (1, 1, 1, None)),
    ],
)
def test_the_points_of_a_pile(pile, points, sides):
    game = last_card("10c", "9c", piles=(pile, None), last_capturer=1)
    game.play("10c")
    (result,) = game.rounds
    assert result.points == game.scores == points
    assert (result.karta, result.dinari, result.hayya, result.barmila) == sides


@pytest.mark.parametrize("players", [2, 4])
def test_the_first_deal_follows_the_deck_from_the_starter(players):
    position = Game(Rules(players=players), seed=0).position()
    position |= {"deck": CARDS, "cut": {"card": "1d", "choice": None}, "starter": 1, "turn": 1}
    kept, thrown = Game.from_position(position), Game.from_position(position)
    kept.play("keep")
    thrown.play("throw")

    dealt = 3 * players
    hands = [CARDS[first : first + 3] for first in range(0, dealt, 3)]
    assert kept.position()["hands"] == [hands[-1], *hands[:-1]]
    assert kept.position()["table"] == CARDS[dealt : dealt + 4]
    assert thrown.position()["hands"][1] == ["1h", "1s", CARDS[dealt]]
    assert thrown.position()["table"] == ["1d", *CARDS[dealt + 1 : dealt + 4]]
    assert kept.position()["deck"] == thrown.position()["deck"] == CARDS[dealt + 4 :]
    assert kept.turn == thrown.turn == 1


@pytest.mark.parametrize(
    ("scores", "shkobbas", "after", "winner"),
    [
        ((8, 0), (0, 0), (10, 1), None),
        ((9, 0), (0, 0), (11, 1), 0),
        ((9, 10), (0, 0), (11, 11), None),
        ((9, 10), (0, 1), (11, 12), 1),
        ((12, 12), (0, 0), (14, 13), 0),
    ],
)
def test_the_higher_score_at_the_target_wins_and_a_tie_plays_on(scores, shkobbas, after, winner):
    game = last_card(
        "10c", "9c", piles=(TWO_TO_ONE, None), last_capturer=1, scores=scores, shkobbas=shkobbas
    )
    game.play("10c")
    position = game.position()
    assert (game.scores, game.winner) == (after, winner)
    if winner is None:
        assert (position["round"], position["starter"], legal(game)) == (1, 1, ["keep", "throw"])
        assert position["scores"] == list(after)
    else:
        assert (position["round"], position["scores"], legal(game)) == (0, list(scores), [])
        with pytest.raises(IllegalMoveError, match="the game is over"):
            game.play("keep")


@pytest.mark.parametrize(
    ("scores", "after", "winner"),
    [
        ((9, 8), (11, 9), 0),
        ((9, 9), (11, 10), None),
        ((8, 0), (10, 1), None),
        ((13, 12), (15, 13), 0),
        ((12, 13), (14, 14), None),
        ((7, 10), (9, 11), 1),
    ],
)
def test_a_win_by_two_needs_the_target_and_a_lead_of_two(scores, after, winner):
    game = last_card(
        "10c", "9c", piles=(TWO_TO_ONE, None), last_capturer=1, scores=scores, rules=Rules(win_by=2)
    )
    game.play("10c")
    assert (game.scores, game.winner) == (after, winner)


def test_ten_diamonds_need_no_lead_of_two():
    game = game_with(
        "10h", "10d", piles=(NINE_DIAMONDS, None), scores=(10, 11), rules=Rules(win_by=2)
    )
    game.play("10h:10d")
    assert (game.winner, game.scores) == (0, (10, 11))


@pytest.mark.parametrize("players", [2, 4])
def test_without_a_cut_every_round_opens_as_after_keep_with_nothing_shown(players):
    usual, uncut = Game(Rules(players), seed=0), Game(Rules(players, cut=False), seed=0)
    for _ in range(2):
        usual.play("keep")
        assert uncut.position() == usual.position() | {"rules": uncut.rules.to_dict(), "cut": None}
        assert uncut.view(1)["cut"] is None
        with pytest.raises(IllegalMoveError, match="play a card"):
            uncut.play("keep")
        for _ in range(36):
            usual.play(move := min(usual.legal_moves()))
            uncut.play(move)


@pytest.mark.parametrize(("queen_is_eight", "move"), [(False, "9h:4c+5s"), (True, "8h:3d+5s")])
def test_the_queen_is_nine_unless_the_rules_say_eight(queen_is_eight, move):
    rules = Rules(queen_is_eight=queen_is_eight)
    game = game_with("8h 9h", "3d 4c 5s", rules=rules)
    game.play(f"Q{move[1:]}")
    assert game.position()["moves"] == [move]
    assert Move.parse(move).pretty(rules).startswith("Q♥ takes")


def test_the_tenth_diamond_wins_at_once_and_leaves_the_scores():
    game = game_with("10h 2c", "10d 3s", piles=(NINE_DIAMONDS, None), scores=(1, 10))
    game.play("10h:10d")
    assert (game.winner, game.scores, legal(game)) == (0, (1, 10), [])
    assert (game.rounds[0].points, game.rounds[0].ten_diamonds) == ((10, 0), 0)
    assert game.position()["hands"][0] == ["2c"]


def test_leftovers_can_complete_the_ten_diamonds():
    game = last_card("10d", "3s", piles=(NINE_DIAMONDS, None), last_capturer=0)
    game.play("10d")
    assert (game.winner, game.rounds[0].ten_diamonds) == (0, 0)


def test_ten_diamonds_are_played_out_if_the_rules_say_so():
    rules = Rules(ten_diamonds_wins=False)
    game = game_with("10h 2c", "10d 3s", piles=(NINE_DIAMONDS, None), rules=rules)
    game.play("10h:10d")
    assert (game.winner, game.rounds) == (None, [])


def test_a_made_up_position_cannot_pass_the_most_shkobbas():
    game = last_card("7h", "3s 4h", shkobbas=(0, 18))
    game.play("7h:3s+4h")
    assert game.rounds[0].shkobbas == (0, 18)


def test_a_rounds_deck_depends_only_on_the_seed_and_its_number():
    def decks(seed, pick):
        game, seen = Game(Rules(target=51, ten_diamonds_wins=False), seed=seed), []
        for _ in range(3):
            seen.append(tuple(game.position()["deck"]))
            for _ in range(37):
                game.play(pick(game.legal_moves()))
        return seen

    assert decks(1, min) == decks(1, max)
    assert len({*decks(1, min), *decks(2, min)}) == 6


def test_a_seed_gives_the_same_deck_in_every_version():
    assert Game(seed=0).position()["deck"][:6] == ["3h", "10h", "3d", "8h", "10c", "1s"]


def test_every_card_is_as_likely_in_every_place():
    decks = new_games(Rules(), np.arange(8000, dtype=np.uint64))["state"]["deck"]
    counts = [np.bincount(column, minlength=40) for column in decks.T]
    assert chisquare(np.ravel(counts), ddof=39).pvalue > 0.001


def test_a_position_goes_on_with_the_decks_of_its_seed():
    game = played(36, seed=5)
    resumed = Game.from_position(game.position(), seed=5)
    for each in (game, resumed):
        each.play(each.legal_moves()[0])
    assert game.position() == resumed.position()
    assert in_order(game.position()["deck"]) == CARDS


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("7d:3s+4h", "7d cannot take 3s+4h: 7c is on the table, and an equal card comes first."),
        ("7d", "7d cannot stay on the table: a card that can capture must (7d:7c)."),
        ("7d:7h", "7h is not on the table"),
        ("2h:3s", "that makes 3, not 2"),
        ("10h:3s+4h+7c", "that makes 14, not 10"),
        ("9c", "9c is not in the hand of seat 0"),
        ("keep", "the cut has been made"),
        ("7d:", "is not a move"),
        (None, "is not a move"),
        (3, "is not a move"),
    ],
)
def test_an_illegal_move_says_why_and_changes_nothing(move, reason):
    game = game_with("2h 7d 10h", "3s 4h 7c")
    before = game.records.tobytes()
    with pytest.raises(ShkobbaError) as caught:
        game.play(move)
    assert reason in str(caught.value)
    assert game.records.tobytes() == before


def test_no_card_is_played_before_the_cut():
    with pytest.raises(IllegalMoveError, match="keep or throw"):
        Game(seed=0).play("7d")


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: Rules(players=3), "2 or 4"),
        (lambda: Rules(target=0), "from 1 to 51"),
        (lambda: Rules(target=52), "from 1 to 51"),
        (lambda: Rules(target=True), "from 1 to 51"),
        (lambda: Rules(win_by=3), "1 or 2"),
        (lambda: Rules(cut_shown="no"), "true or false"),
        (lambda: Rules.from_dict({"player": 4}), 'Did you mean "players"'),
        (lambda: Game(4), "expected rules"),
        (lambda: Game(seed=-1), "a seed must be"),
        (lambda: Game().view(2), "a seat must be"),
        (lambda: Game().view(-1), "a seat must be"),
    ],
)
def test_a_bad_argument_is_refused(attempt, reason):
    with pytest.raises(ShkobbaError, match=reason):
        attempt()
