import io

import numpy as np
import pytest
from hypothesis import given, settings
from plain_rules import CARDS
from positions_by_hand import game_with, view_with
from random_play import games, played

import shkobba_env
from shkobba_env import Rules
from shkobba_env.formats.notation import face_of
from shkobba_env.render.picture import HEIGHT, WIDTH, table_picture
from shkobba_env.render.text import table_text

TABLE = """\
Round 1, match to 11, 30 cards in the deck
Sami   8 │ 0 cards, 0 diamonds, 0 sevens, 0 shkobbas
Amira  3 │ 3 cards, 1 diamond, 1 seven (7♦), 0 shkobbas

Amira
┌────┐┌────┐
│ K♥ ││░░░░│
└────┘└────┘
Table
┌────┐┌────┐
│ J♣ ││ Q♣ │
└────┘└────┘
▶ Sami
┌────┐┌────┐┌────┐
│ A♣ ││ 5♦ ││ 6♠ │
└────┘└────┘└────┘
Last move, by Amira: 7♦ takes 3♠ 4♥"""


def test_the_text_shows_the_table_and_a_kept_cut_card():
    cut = {"card": "10h", "choice": "keep"}
    game = game_with("2h 7d 10h", "3s 4h 8c 9c", others="1c 5d 6s", cut=cut, scores=(3, 8))
    game.play("7d:3s+4h")
    assert table_text(game.view(1), ["Amira", "Sami"]) == TABLE


def test_the_text_follows_the_rules_of_other_tables():
    rules = Rules(win_by=2, cut=False, queen_is_eight=True)
    game = game_with("2h 8d", "8c 9s", others="1c 9h", rules=rules)
    game.play("Qd:Qc")
    text = table_text(game.view(1))
    assert text.startswith("Round 1, match to 11, win by 2, ")
    assert "│ J♠ │" in text
    assert "│ A♣ ││ J♥ │" in text
    assert text.endswith("Q♦ takes Q♣")


def test_a_picture_shows_an_eight_as_a_queen_where_the_rules_say_so():
    def hand(card, **rules):
        view = view_with(card, deck_size=30, rules=Rules(**rules))
        return table_picture(view, 0).crop((400, 490, 480, 590)).tobytes()

    assert hand("8d", queen_is_eight=True) == hand("9d") != hand("8d")


def test_on_a_narrow_terminal_the_three_other_hands_stay_side_by_side():
    cut = {"card": "10h", "choice": "keep"}
    others = ["1c 5d 6s", "1h 2s 2c", "3h 3c 4c"]
    game = game_with("2h 7d 10h", "3s 4h 8c 9c", others=others, cut=cut, rules=Rules(players=4))
    game.play("2h")
    hands = (
        "Seat 2       Seat 3       Seat 0\n"
        "┌──┐┌──┐┌──┐ ┌──┐┌──┐┌──┐ ┌──┐┌──┐\n"
        "│░░││░░││░░│ │░░││░░││░░│ │K♥││░░│\n"
    )
    assert hands in table_text(game.view(1), width=40)


def test_only_red_cards_are_coloured():
    text = table_text(view_with("7d", "3s 4h"), colour=True)
    assert text.count("\x1b[31m") == 2
    assert "│ 3♠ │" in text


def test_a_won_match_shows_its_final_score():
    game = played(1000)
    text = table_text(game.view(0))
    assert f"Seat 0 {game.scores[0]:2} │" in text
    assert f"Seat 1 {game.scores[1]:2} │" in text
    assert text.endswith(f"Match won by Seat {game.winner}")


@settings(max_examples=20)
@given(games())
def test_any_view_fits_a_terminal_and_a_picture(game):
    view = game.view(game.turn)
    assert max(map(len, table_text(view).splitlines())) <= 80
    for width in (40, 56, 57):  # Words may wrap, so the news of the last move is left out.
        drawn = table_text(view | {"moves": []}, width=width)
        assert max(map(len, drawn.splitlines())) <= width
    assert table_picture(view, bottom=0).size == (WIDTH, HEIGHT)


def test_every_card_has_its_own_picture():
    pictures = {
        table_picture(view_with(card, deck_size=30), 0).crop((400, 490, 480, 590)).tobytes()
        for card in CARDS
    }
    assert len(pictures) == 40


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_a_frame_follows_the_game(mode):
    env = shkobba_env.env(render_mode=mode)
    env.reset(seed=0)
    before = env.render()
    assert np.array_equal(env.render(), before)
    env.step(1094)
    assert not np.array_equal(env.render(), before)


def test_the_human_mode_prints_after_every_step(capsys):
    env = shkobba_env.env(render_mode="human")
    env.reset(seed=0)
    env.step(1094)
    assert capsys.readouterr().out.count("Round 1, match to 11") == 2


@pytest.mark.parametrize(("encoding", "card"), [("cp1252", "| 3h |"), ("cp437", "│ 3h │")])
def test_the_human_mode_prints_in_an_encoding_without_suits(encoding, card, monkeypatch):
    monkeypatch.setattr("sys.stdout", stdout := io.TextIOWrapper(io.BytesIO(), encoding))
    env = shkobba_env.env(render_mode="human")
    env.reset(seed=0)
    env.step(1094)
    stdout.seek(0)
    assert card in stdout.read()


def test_a_game_draws_itself_in_a_notebook_as_the_seat_to_move_sees_it():
    game = shkobba_env.Game(Rules(cut=False), seed=0)
    html, hands = game._repr_html_(), [game.view(seat)["hand"] for seat in range(2)]
    assert html.startswith("<img alt=")
    assert [{face_of(card) in html for card in hand} for hand in hands] == [{True}, {False}]
