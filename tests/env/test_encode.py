import numpy as np
import pytest
from random_play import played

from shkobba_env import BatchEnv, Move, Rules, ShkobbaError, action_name, action_of, observe


@pytest.mark.parametrize(
    ("move", "name"),
    [("7d:3s+4h", "7d:3x+4x"), ("Q♥", "9x"), ("keep", "keep"), (Move.parse("5c:5d"), "5x:5d")],
)
def test_a_move_or_its_text_has_an_action(move, name):
    assert type(action_of(move)) is int
    assert action_name(action_of(move)) == name


def test_the_rules_say_which_action_a_queen_is():
    assert action_name(action_of("Qd", Rules(queen_is_eight=True))) == "8d"


@pytest.mark.parametrize("move", ["7d:3s+3h", "2h:9c+10c", "7d:", 7, Move(1)])
def test_a_move_that_no_table_allows_has_no_action(move):
    with pytest.raises(ShkobbaError, match=r"legal on no table|is not a move"):
        action_of(move)


def test_views_are_observed_in_any_form():
    batch = BatchEnv(2, seed=0)
    batch.reset()
    step = batch.step([action_of("keep"), action_of("throw")])
    plain = [batch.game(row).view(0) for row in range(2)]
    for views in (plain, batch.views(), list(batch.views()), [plain[0], batch.views()[1]]):
        observations, masks = observe(views)
        assert np.array_equal(observations, step.observation)
        assert np.array_equal(masks, step.action_mask)
    assert np.array_equal(observe(plain[1])[0], step.observation[1:])
    assert not observe([played(1).view(1)])[1].any()


def test_a_view_record_that_cannot_be_is_not_observed():
    batch = BatchEnv(2, seed=0)
    batch.reset()
    views = batch.views()
    views["state"]["turn"][1] = 99
    with pytest.raises(ShkobbaError, match="view record 1 cannot be"):
        observe(views)
