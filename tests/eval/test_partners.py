import json

import pytest
from command_line import shkobba

from shkobba_agents import load_agent
from shkobba_env import ShkobbaError
from shkobba_eval import Estimate, cross_play, duel


def test_each_cell_is_the_duel_of_those_partners_and_the_gap_is_their_difference():
    found = cross_play(["greedy", "counter", "random"], against="greedy", rounds=40, workers=1)
    for side, pair in {"counter": ["counter"] * 2, "greedy+random": ["random", "greedy"]}.items():
        alone, cell = duel(side, "greedy", players=4, rounds=40).margin, found.margins[tuple(pair)]
        assert vars(cell) == pytest.approx(vars(alone))
    own = [row["margin"] for row in found.table() if row["a"] == row["b"]]
    mixed = [row["margin"] for row in found.table() if row["a"] != row["b"]]
    assert (len(own), len(mixed)) == (3, 6)
    assert found.gap.mean == pytest.approx(sum(own) / 3 - sum(mixed) / 6)
    assert found.gap.low < found.gap.mean < found.gap.high


def test_two_copies_of_one_agent_have_no_gap_however_the_cards_fall():
    class Stubborn:
        def choose(self, view):
            return view["legal"][0]

    found = cross_play({"a": "greedy", "b": load_agent("greedy")}, Stubborn(), rounds=20, workers=1)
    assert found.self_play.low < found.self_play.high
    assert found.gap == Estimate(0, 0, 0)


def test_the_command_prints_the_table_and_the_gap():
    line = "eval greedy mine=random --players 4 --cross-play counter --rounds 8 --workers 1"
    data, out = json.loads(shkobba(*line.split(), "--json").out), shkobba(*line.split()).out
    assert data["gap"] == pytest.approx(data["self_play"] - data["cross_play"])
    assert {f"{each['margin']:+.3f}" for each in data["partners"] if each["margin"]} < {
        *out.split()
    }
    assert "#2 mine" in out


def test_a_pair_cannot_have_a_partner():
    with pytest.raises(ShkobbaError, match="already a pair"):
        cross_play(["greedy+counter", "random"])
