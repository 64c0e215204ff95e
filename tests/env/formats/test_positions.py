"""Positions and views as plain data: what survives, what may be left out, and what is refused."""

import json
from contextlib import suppress
from copy import deepcopy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_rules import CARDS, in_order
from positions_by_hand import position_with
from random_play import games, played

from shkobba_env import Game, Rules, ShkobbaError
from shkobba_env.formats.positions import read_view, view_of, view_to_dict

SHARED_KEYS = {
    *("rules", "round", "winner", "scores", "shkobbas", "starter", "turn", "cut"),
    *("table", "piles", "last_capturer", "moves"),
}


def through_json(data):
    return json.loads(json.dumps(data))


def all_cards(position):
    places = [position["table"], position["deck"], *position["hands"], *position["piles"]]
    return in_order(card for cards in places for card in cards)


def at_cut():
    return Game(seed=0).position() | {"deck": CARDS, "cut": {"card": "1d", "choice": None}}


def two_moves_in():
    """Seat 0 kept 7d and took with it, and seat 1 laid 9c."""
    game = Game.from_position(
        position_with(
            "7d 2h 10h",
            "3s 4h 8c 10c",
            others="9c 5d 6s",
            deck="1d",
            cut={"card": "7d", "choice": "keep"},
        )
    )
    game.play("7d:3s+4h")
    game.play("9c")
    return game


def test_the_keys_are_the_documented_ones():
    game = played(5)
    assert set(game.position()) == SHARED_KEYS | {"hands", "deck"}
    assert set(game.view(0)) == SHARED_KEYS | {"seat", "hand", "hand_sizes", "deck_size", "legal"}


@given(games())
def test_the_forty_cards_are_always_accounted_for(game):
    assert all_cards(game.position()) == CARDS


@given(games())
def test_a_position_survives_a_round_trip(game):
    again = Game.from_position(through_json(game.position()))
    assert again.position() == game.position()
    assert (again.scores, again.winner) == (game.scores, game.winner)
    assert again.legal_moves() == game.legal_moves()


@given(games())
def test_a_view_survives_a_round_trip_with_its_clues(game):
    for seat in range(game.rules.players):
        views = read_view(through_json(game.view(seat)))
        assert view_to_dict(views[0]) == game.view(seat)
        assert (views == view_of(game.records[0], seat)).all()


@given(games(), st.integers(0, 36), st.booleans())
def test_an_app_may_keep_little_or_no_history(game, forgotten, as_null):
    at_the_cut = len(game.position()["deck"]) == 40

    def trimmed(data):
        optional = ["round", "winner", "legal"] + ["cut"] * (not at_the_cut)
        kept = {key: item for key, item in data.items() if key not in optional}
        nulls = dict.fromkeys(optional) if as_null else {}
        return kept | nulls | {"moves": data["moves"][forgotten:] or None, "app": "mine"}

    view = game.view(game.turn)
    assert sorted(Game.from_position(trimmed(game.position())).legal_moves()) == sorted(
        game.legal_moves()
    )
    read = view_to_dict(read_view(trimmed(view))[0])
    assert (read["legal"], read["winner"]) == (view["legal"], view["winner"])
    assert read["cut"] == (view["cut"] if at_the_cut else None)


def test_rules_that_are_left_out_have_their_defaults():
    position = played(5).position()
    assert Game.from_position(position | {"rules": None}).rules == Rules()
    assert Game.from_position(position | {"rules": {"target": 21}}).rules == Rules(target=21)


def test_cards_are_read_in_any_order_and_form():
    position = two_moves_in().position()
    typed = position | {"table": ["K♣", " q C", "JC"], "turn": 0.0}
    assert Game.from_position(typed).position() == position


def test_legal_moves_are_worked_out_anew():
    view = two_moves_in().view(0)
    assert view_to_dict(read_view(view | {"legal": ["7d"]})[0]) == view


def test_whether_play_could_reach_a_position_is_not_checked():
    position = position_with("7d 2h 10h", "1d 1h 1s 1c", shkobbas=(3, 2), round=0, scores=(9, 4))
    assert Game.from_position(position).position()["shkobbas"] == [3, 2]


def test_the_data_is_fresh_each_time():
    game = played(5)
    before = deepcopy((game.position(), game.view(0)))
    for data in (game.position(), game.view(0)):
        data["piles"][0].append("7d")
        data["rules"].clear()
    game.rounds.append(None)
    assert (game.position(), game.view(0), game.rounds) == (*before, [])


REFUSED_IN_BOTH = [
    # A card twice, or none
    ({"table": ["8c", "9c", "10c", "7d"]}, "7d is there twice: on the table and in side 0's pile"),
    ({"table": ["8c", "9c", "10c", "KC"]}, "10c is there twice"),
    ({"table": ["8c", "9c", "11c"]}, "'11c' is not a card"),
    ({"table": "8c 9c 10c"}, '"table": expected a list'),
    # Sizes
    ({"turn": 1}, "hands of 2, 2 cards don't fit seat 1's turn"),
    ({"starter": 1}, "don't fit seat 0's turn in a round that seat 1 started"),
    ({"rules": {"players": 4}}, "expected 4 entries, not 2"),
    ({"piles": [[]]}, '"piles": expected 2 entries'),
    # Numbers
    ({"turn": 2}, '"turn": it must be a whole number from 0 to 1'),
    ({"starter": -1}, '"starter": it must be'),
    ({"turn": True}, '"turn": it must be'),
    ({"turn": "0"}, '"turn": it must be'),
    ({"round": -1}, '"round": it must be'),
    ({"scores": [-1, 0]}, '"scores": it must be'),
    ({"scores": [10**30, 10**30]}, '"scores": it must be'),
    ({"scores": [float("nan"), 0]}, '"scores": it must be'),
    ({"shkobbas": [19, 0]}, '"shkobbas": it must be a whole number from 0 to 18'),
    ({"last_capturer": 2}, '"last_capturer": a side must be'),
    ({"winner": 2}, '"winner": a side must be'),
    ({"rules": {"target": 52}}, "from 1 to 51"),
    ({"rules": {"targett": 21}}, 'unknown rule "targett". Did you mean "target"?'),
    # A match that is won, or not
    ({"scores": [11, 3]}, "side 0 has already won a match to 11"),
    ({"scores": [12, 13]}, "side 1 has already won"),
    ({"winner": 0}, '"winner" is 0, but the round is not over'),
    # The cut
    ({"cut": {"card": "7d", "choice": "throw"}}, "7d was thrown, but move 1 of the round plays it"),
    ({"cut": {"card": "9c", "choice": "keep"}}, "9c was kept, but move 2 of the round plays it"),
    ({"cut": {"card": "8c", "choice": "keep"}}, "on the table without having been played"),
    ({"cut": {"card": "2h", "choice": "throw"}}, "2h was thrown, but it is in seat 0's hand"),
    ({"cut": {"card": "5d", "choice": "keep"}}, "5d was kept, but it is"),
    ({"cut": {"card": "1d", "choice": "keep"}}, "1d was kept, but it is"),
    ({"cut": {"card": "7d", "choice": None}}, "cards have been dealt"),
    ({"cut": {"card": "7d", "choice": "hold"}}, 'must be "keep" or "throw"'),
    # The moves
    ({"moves": ["8c", "7d:3s+4h", "9c"]}, "has 3 moves, but only 2 cards were played"),
    ({"moves": ["keep", "9c"]}, 'belongs in "cut"'),
    ({"moves": ["7d:3s+4h", "5d"]}, "leaves 5d on the table"),
    ({"moves": ["7d:3s+4h"]}, "side 1 made it, and its pile lacks"),
    ({"moves": ["7d:3s", "9c"]}, "its values don't add up"),
    ({"moves": ["9c", "9c"]}, "an earlier move has already used 9c"),
    ({"moves": ["8c", "9c"]}, "none takes 3s 4h 7d"),
    # The last capturer
    ({"last_capturer": None}, "null, but cards have been captured"),
    ({"last_capturer": 1}, "that side's pile is empty"),
]


def refusal(read, data):
    with pytest.raises(ShkobbaError) as caught:
        read(data)
    return str(caught.value)


@pytest.mark.parametrize(("change", "reason"), REFUSED_IN_BOTH)
def test_a_position_or_view_at_odds_with_itself_is_refused(change, reason):
    game = two_moves_in()
    assert reason in refusal(Game.from_position, game.position() | change)
    assert reason in refusal(read_view, game.view(0) | change)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"table": ["8c", "9c"]}, "there are 39 cards, not 40"),
        ({"hand": ["2h"]}, '"hand" has 1 cards, but "hand_sizes" gives seat 0 2'),
        ({"hand_sizes": [2, 3], "deck_size": 29}, "the deck has 29 cards"),
        ({"hand_sizes": [2, 4]}, '"hand_sizes": it must be'),
        ({"deck_size": 41}, '"deck_size": it must be'),
        ({"seat": 2}, '"seat": it must be'),
    ],
)
def test_a_view_with_wrong_counts_is_refused(change, reason):
    assert reason in refusal(read_view, two_moves_in().view(0) | change)


@pytest.mark.parametrize(
    ("position", "reason"),
    [
        ([], "a position must be a JSON object"),
        ({}, '"last_capturer" are missing'),
        (at_cut() | {"deck": CARDS[:-1]}, "cards are missing: 10c"),
        (at_cut() | {"deck": [*CARDS, "7d"]}, "7d is there twice"),
        (at_cut() | {"cut": None}, "no card has been dealt"),
        (at_cut() | {"cut": {"card": "1d", "choice": "keep"}}, "no card has been dealt"),
        (at_cut() | {"cut": {"card": None, "choice": None}}, "must name the card"),
        (at_cut() | {"cut": {"card": "7d", "choice": None}}, "the deck's top card is 1d"),
        (at_cut() | {"turn": 1}, "don't fit"),
        (position_with("1d 2d 3d 4d", deck_size=12), "a hand has 4 cards"),
        (position_with("1d 2d 3d", others="4d", deck_size=12), "hands of 3, 1 cards don't fit"),
        (position_with("1d", deck_size=11), "the deck has 11 cards"),
        (position_with("", deck_size=12), "give the position after the next deal"),
        (position_with("", deck_size=0), "the match is at the next round's cut"),
        (
            position_with("7d", deck_size=12, cut={"card": "7d", "choice": "keep"}),
            "it was not played in the first deal",
        ),
        (
            position_with("2c", piles=("1h", "5h 5s"), last_capturer=0, moves=["5h:5s"]),
            'side 1 made the last capture in "moves"',
        ),
    ],
)
def test_a_position_that_cannot_be_is_refused(position, reason):
    assert reason in refusal(Game.from_position, position)


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 41) | st.floats() | st.sampled_from(CARDS),
    lambda values: (
        st.lists(values, max_size=4)
        | st.dictionaries(st.sampled_from(["card", "choice", "players"]), values)
    ),
    max_leaves=5,
)


@settings(max_examples=150)
@given(games(40), st.sampled_from(sorted(SHARED_KEYS | {"hands", "deck"})), JSON_VALUES)
def test_a_damaged_position_is_refused_or_else_plays_out_its_round(game, key, junk):
    damaged = None
    with suppress(ShkobbaError):
        damaged = Game.from_position(game.position() | {key: junk})
    while damaged and damaged.winner is None and not damaged.rounds:
        damaged.play(damaged.legal_moves()[0])
        assert all_cards(damaged.position()) == CARDS


@pytest.mark.parametrize(
    ("meant", "written"),
    [("moves", "history"), ("moves", "move"), ("moves", "moveHistory"), ("rules", "target")],
)
def test_a_likely_mistake_for_an_optional_key_is_refused(meant, written):
    view = played(5).view(0)
    mistaken = {written if key == meant else key: value for key, value in view.items()}
    with pytest.raises(ShkobbaError, match=f'"{written}" would be ignored. Did you mean "{meant}"'):
        read_view(mistaken)
    for allowed in (view | {written: "mine"}, mistaken | {meant: None, "table_id": 7}):
        assert view_to_dict(read_view(allowed)[0])["hand"] == view["hand"]


def test_every_missing_key_is_named_at_once():
    view = played(5).view(0)
    with pytest.raises(ShkobbaError, match=r'^"hand", "table" and "piles" are missing\.$'):
        read_view({key: view[key] for key in view.keys() - {"hand", "table", "piles"}})
