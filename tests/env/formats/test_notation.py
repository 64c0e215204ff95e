import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain_rules import CARDS, in_order

from shkobba_env import Move, ShkobbaError


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("AD", "1d"),
        ("jh", "8h"),
        ("Qs", "9s"),
        ("K♣", "10c"),
        ("7♦\ufe0f", "7d"),
        ("7\u2764\ufe0f", "7h"),
        ("7♤", "7s"),
        ("\u0667d", "7d"),
        ("\u06f1\u06f0 c", "10c"),
        ("\u200f7d\u00a0", "7d"),
        (" 7D : 4H + 3S\n", "7d:3s+4h"),
        ("10s:5c+5d", "10s:5d+5c"),
        (" KEEP ", "keep"),
        ("Throw", "throw"),
    ],
)
def test_a_move_is_read_as_people_type_it(typed, clean):
    assert str(Move.parse(typed)) == clean


@pytest.mark.parametrize(
    "text", ["", "7", "d", "0d", "11d", "7x", "7d:", ":3s", "7d:3s+", "7d:3s+3s", "7d:7d", "7d 3s"]
)
def test_other_text_is_refused(text):
    with pytest.raises(ShkobbaError, match="is not a move"):
        Move.parse(text)


def test_a_long_text_is_refused_in_few_words():
    with pytest.raises(ShkobbaError) as caught:
        Move.parse("7d" + " " * 10**6)
    assert len(str(caught.value)) < 100


@given(st.lists(st.sampled_from(CARDS), min_size=1, max_size=8, unique=True))
def test_a_move_survives_its_text(cards):
    card, *taken = cards
    move = Move.parse(f"{card}:{'+'.join(taken)}" if taken else card)
    assert (move.card, move.taken) == (card, tuple(in_order(taken)))
    assert Move.parse(str(move)) == move


def test_people_see_faces_and_suit_symbols():
    moves = ["9h:1d+8s", "10c", "keep"]
    assert [Move.parse(move).pretty() for move in moves] == ["Q♥ takes A♦ J♠", "K♣", "keep"]
