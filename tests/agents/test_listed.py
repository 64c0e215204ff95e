"""A view's `legal` limits an agent."""

import pytest
from positions_by_hand import view_with

from shkobba_agents import load_agent, rate_moves
from shkobba_env.errors import ShkobbaError

VIEW = view_with("7d 2c 9h", "3s 4h 9s 9c")


@pytest.mark.parametrize("spec", ["random", "greedy", "easy", "hard", "hard:sample=true"])
def test_an_agent_keeps_to_the_listed_moves(spec):
    agent = load_agent(spec, seed=0)
    for listed in (["2c"], ["2c", "Qh:Qc"], ["7d:4h+3s", "10c", "9h"]):
        allowed = {each.replace("Q", "9").replace("4h+3s", "3s+4h") for each in listed}
        assert {str(agent.choose(VIEW | {"legal": listed})) for _ in range(8)} <= allowed


def test_the_best_listed_move_is_played_and_advised():
    hard = load_agent("hard")
    best, second, *_ = (str(each.move) for each in rate_moves(hard, VIEW))
    view = VIEW | {"legal": [move for move in VIEW["legal"] if move != best]}
    rated = rate_moves(hard, view)
    assert (best, str(hard.choose(view)), str(rated[0].move)) == ("7d:3s+4h", second, second)
    assert sorted(str(each.move) for each in rated) == sorted(view["legal"])
    assert sum(each.probability for each in rated) == pytest.approx(1)


def test_the_same_move_in_another_plain_suit_will_do():
    view = view_with("9h 2c", "9s 9c")
    assert str(load_agent("greedy").choose(view)) == "9h:9s"
    assert str(load_agent("greedy").choose(view | {"legal": ["2c", "9h:9c"]})) == "9h:9c"


@pytest.mark.parametrize(
    ("listed", "reason"),
    [
        ([], "no move that the rules allow: it is empty"),
        (["7d"], "no move that the rules allow: 7d cannot stay on the table"),
        (["7x"], "\"legal\": '7x' is not a move"),
        ("7d:3s+4h", '"legal": expected a list'),
    ],
)
def test_a_list_without_a_legal_move_is_refused(listed, reason):
    with pytest.raises(ShkobbaError, match=reason):
        load_agent("greedy").choose(VIEW | {"legal": listed})
