"""Views as callers hand them in: in any form, and perhaps edited."""

import numpy as np
import pytest
from hypothesis import given
from positions_by_hand import game_with
from random_play import games, played

from shkobba_env import BatchEnv, ShkobbaError
from shkobba_env.formats.positions import view_of
from shkobba_env.formats.view_records import as_views


def a_view():
    game = played(4, seed=1)
    return view_of(game.records[0], game.turn)


@given(games())
def test_every_view_of_a_real_game_passes_in_every_form(game):
    for seat in range(game.rules.players):
        records, plain = view_of(game.records[0], seat), game.view(seat)
        for form in (records, records[0], [records[0]], plain, [plain], np.tile(records, 3)[::3]):
            assert as_views(form) == records


def test_records_that_numpy_saved_and_loaded_are_used_like_fresh_ones(tmp_path):
    np.save(tmp_path / "views.npy", a_view())
    for mode in (None, "r"):
        loaded = np.load(tmp_path / "views.npy", mmap_mode=mode)
        for form in (loaded, loaded[0], list(loaded)):
            assert BatchEnv.from_views(form, seed=0).views() == a_view()


def test_no_views_are_an_empty_batch():
    assert len(as_views([])) == 0


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("state.turn", 99, "turn"),
        ("seat", -1, "seat"),
        ("state.last_capturer", 2, "last capturer"),
        ("state.round_over", True, "winner"),
        ("state.rules.players", 3, "rules"),
        ("state.rules.target", 99, "rules"),
        ("state.rules.win_by", 0, "rules"),
        ("state.scores", -5, "scores"),
        ("state.scores", (30, 0), "scores"),
        ("state.shkobbas", 19, "shkobbas"),
        ("state.table", -1, "card twice"),
        ("state.hands", 1, "card twice"),
        ("state.deck_size", 24, "add up to 40"),
        ("state.starter", 1, "do not fit its turn"),
        ("state.cut_card", 40, "cut"),
        ("state.cut_choice", 0, "cut"),
        ("history.size", 37, "history"),
        ("history.moves", 1 << 60, "history"),
        ("state.clues.played", -1, "clues"),
    ],
)
def test_a_record_that_cannot_be_is_refused(field, value, reason):
    views = part = np.tile(a_view(), 3)
    for name in field.split("."):
        part = part[name]
    part[2] = value
    with pytest.raises(ShkobbaError, match=f"view record 2 cannot be: .*{reason}"):
        as_views(views)


def test_a_capture_of_this_deal_must_be_in_the_pile_of_the_side_that_made_it():
    game = game_with("7d 2c", "7h 3s")
    game.play("7d:7h")
    views = view_of(game.records[0], game.turn)
    views["state"]["piles"] = views["state"]["piles"][:, ::-1].copy()
    with pytest.raises(ShkobbaError, match="history"):
        as_views(views)


@pytest.mark.parametrize("other", [None, "7d", np.zeros(3), [[]], [3]])
def test_anything_else_is_refused(other):
    with pytest.raises(ShkobbaError, match="expected views"):
        as_views(other)


def test_a_finished_match_is_refused_with_how_it_ended():
    game = played(1000)
    won, lost = sorted(game.scores, reverse=True)
    with pytest.raises(
        ShkobbaError, match=f'by {won} to {lost}, since "target" is 11 and "win_by"'
    ):
        as_views(game.view(game.turn), to_move=True)
    game = game_with("10h 2c", "10d 3s", piles=("1d 2d 3d 4d 5d 6d 7d 8d 9d", None))
    game.play("10h:10d")
    with pytest.raises(ShkobbaError, match="side 0 has won the match by taking all ten diamonds"):
        as_views(game.view(game.turn), to_move=True)
