import numpy as np
import pytest
from positions_by_hand import view_with

from benchmarks.levels import match_points
from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.models.model import Model
from shkobba_agents.wrappers.sensible import PrizeTakingPolicy
from shkobba_env import Move, Rules


def texts(moves):
    return [str(Move.from_code(code)) for code in moves]


class Indifferent(Model):
    """It likes all moves alike, and values them at 0 unless it is told otherwise."""

    def __init__(self, values):
        self.values = values

    def judge(self, states, candidates, histories=None):
        values = np.float32([self.values.get(move, 0) for move in texts(candidates.moves)])
        return np.zeros_like(values), values


def kept(view, values=None):
    candidates, probabilities, _ = PrizeTakingPolicy(Indifferent(values or {})).assess(
        read_turn(view)
    )
    return " ".join(texts(candidates.moves[probabilities > 0]))


def winning(view):
    states = states_of(read_turn(view))
    candidates = list_candidates(states)
    return " ".join(texts(candidates.moves[match_points(states, candidates)]))


@pytest.mark.parametrize(
    ("hand", "table", "moves"),
    [
        ("2c 3h 8h", "3s 5c", "8h:3s+5c"),
        ("2c 7h 9h", "7d 9c", "7h:7d"),
        ("2c 7d 9h", "7s 9c", "7d:7s"),
        ("2c 7h 9h", "2s 7d", "9h:2s+7d"),  # Two prizes come before one.
        ("5h 9h", "5d 5s 9c", "5h:5d 9h:9c"),  # The twin does not say which value to play.
        ("5d 5h", "5s 9c", "5d:5s"),
        ("8h 10c", "3d 3s 5d 5s 9c", "8h:3d+5d 10c:5d+5s"),
        ("8h 10c", "2d 3s 5s 6s 9c", "8h:2d+6s 8h:3s+5s 10c:2d+3s+5s"),  # These are no twins.
        ("4d 4h", "9c", "4d 4h"),
    ],
)
def test_a_prize_rules_out_the_moves_that_pass_it_up(hand, table, moves):
    assert kept(view_with(hand, table)) == moves


def test_waiting_must_be_clearly_better_than_a_prize():
    view = view_with("2c 8h", "8s")
    assert kept(view, {"2c": 0.14}) == "8h:8s"
    assert kept(view, {"2c": 0.16}) == "2c 8h:8s"


@pytest.mark.parametrize(
    ("pile", "moves"),
    [
        ("1h", ""),
        ("1d 2d 3d 4d 8d", "9h:9d"),
        ("7s 7c", "7h:3s+4s"),
        ("7s 7c 6h 6c", "6s:2s+4s 7h:3s+4s"),
        ("7s 6h 6c", ""),
        ("7d", ""),  # It is at the target already.
        ("1h 1s 1c 2h 2c 3h 3c 4h 4c 5h 5s 5c 8h 8s 8c 9s 9c 10h", "6s:2s+4s 7h:3s+4s"),
    ],
)
def test_a_point_that_is_made_certain_reaches_the_target(pile, moves):
    hand, table = "6s 7h 9h", "2s 3s 4s 9d"
    view = view_with(
        hand, table, piles=(pile, None), scores=(10, 0), deck="7d" * ("7d" not in pile)
    )
    assert winning(view) == moves


@pytest.mark.parametrize(
    ("details", "wins"),
    [
        ({"scores": (10, 5)}, True),
        ({"scores": (9, 5)}, False),
        ({"scores": (9, 5), "shkobbas": (1, 0)}, True),
        ({"scores": (5, 10), "turn": 1}, True),
        ({"scores": (10, 10), "shkobbas": (0, 1)}, False),
        ({"scores": (10, 9), "rules": Rules(win_by=2)}, True),
        ({"scores": (10, 10), "rules": Rules(win_by=2)}, False),
        ({"scores": (13, 12), "rules": Rules(win_by=2)}, True),
    ],
)
def test_a_shkobba_reaches_the_target_only_with_the_lead_that_wins(details, wins):
    assert winning(view_with("2c 8h", "8s", deck_size=18, **details)) == "8h:8s" * wins
