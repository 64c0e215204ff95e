"""What the look ahead finds, in positions that can be checked by eye."""

import pytest
from positions_by_hand import view_with

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.features import feature_set
from shkobba_agents.features.lookahead import LOOK_SCALE
from shkobba_agents.features.reading import read_hands
from shkobba_env import Rules
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import read_view

SETTLED = ("1d 2d 3d 4d 5d 6d 7d 8d 9d 7h 7s 7c 1h 1s 1c 2s 2c 3h 3c 4s 4c 6h 6s 6c", "10d")
"""Piles that decide every race, so that only shkobbas are left to play for."""


def looks(hand, table, others, **details):
    view = view_with(hand, table, others=others, piles=SETTLED, deck_size=0, **details)
    states, features = states_of(read_view(view)), feature_set(1)
    candidates = list_candidates(states)
    rows = features.compute(states, read_hands(states, None), candidates)
    found = rows[:, features.index("look")] / LOOK_SCALE
    return {
        str(Move.from_code(move)): look for move, look in zip(candidates.moves, found, strict=True)
    }


def test_a_card_that_the_next_seat_must_sweep_costs_a_point():
    found = looks("5h 9h", "", "5s 5c")
    assert found["5h"] == pytest.approx(-1)
    assert found["9h"] == pytest.approx(0)


def test_a_partners_shkobba_counts_for_this_side():
    """The others hold fives. The next seat must lay one, which the partner then sweeps."""
    assert looks("9h", "9s", ["5h", "5s", "5c"], rules=Rules(4))["9h:9s"] == pytest.approx(1)


def test_a_value_that_is_on_the_table_twice_is_not_swept_at_once():
    assert looks("9h 10h", "9s 5h 5s", "5c 8c")["9h:9s"] == pytest.approx(0)
    assert looks("9h 10h", "9s 5h", "5c 5s")["9h:9s"] == pytest.approx(-1)
