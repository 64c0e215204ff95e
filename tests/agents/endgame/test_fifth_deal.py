"""The expected figures come from another solver, written in C."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from positions_by_hand import position_with

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.endgame import strategies, tree
from shkobba_agents.endgame.fifth_deal import FifthDeal, read_opening
from shkobba_agents.stored import SHIPPED, load_models
from shkobba_env import BatchEnv, Rules, ShkobbaError

DATA = Path(__file__).parents[2] / "data"
POSITIONS = [json.loads(line) for line in (DATA / "endgames.jsonl").read_text().splitlines()]
EXPECTED = json.loads((DATA / "endgames-expected.json").read_text())
SMALLEST = 2


@cache
def deal_at(number):
    return FifthDeal(read_opening(POSITIONS[number]))


@pytest.mark.parametrize("number", range(len(POSITIONS)))
def test_values_and_exploitabilities_are_the_known_ones(number):
    deal = deal_at(number)
    for key, wanted in EXPECTED["positions"][number].items():
        found = (
            deal.value if key == "value" else deal.exploitability(deal.strategy_of(load_agent(key)))
        )
        assert found == pytest.approx(wanted, abs=EXPECTED["tolerance"][key]), key


def test_the_other_starter_has_the_same_game():
    position = POSITIONS[SMALLEST]
    swapped = {key: position[key][::-1] for key in ("piles", "shkobbas", "hands")}
    other = position | swapped | {"starter": 1, "turn": 1, "moves": None, "cut": None}
    deal = FifthDeal(read_opening(other))
    assert deal.value == pytest.approx(deal_at(SMALLEST).value, abs=3e-4)
    assert deal.exploitability(deal.strategy_of(load_agent("greedy"))) == pytest.approx(
        0.2053, abs=1e-3
    )


@pytest.mark.parametrize("spec", ["greedy:solver=equilibrium", "hard:solver=equilibrium"])
def test_the_equilibrium_agent_cannot_be_exploited(spec):
    odds = load_models(SHIPPED)[2].odds() if spec.startswith("hard") else None
    deal = FifthDeal(read_opening(POSITIONS[SMALLEST] | {"scores": [19, 17]}), odds)
    strategy = deal.strategy_of(load_agent(spec))
    assert 0 <= deal.exploitability(strategy) < 2e-4
    assert abs(deal.loss(strategy)) < 2e-4
    assert ((strategy > 0.1) & (strategy < 0.9)).any()


def test_a_mixed_policy_earns_in_real_games_what_the_tree_says():
    deal, spec = deal_at(SMALLEST), "hard:release=2,goal=round,temperature=5"
    agent = load_agent(spec, seed=0)
    strategy = deal.strategy_of(agent)
    games = BatchEnv(20_000, position=POSITIONS[SMALLEST], seed=0)
    games.reset()
    margins = games.play_out(agent)[:, 0]
    error = float(margins.std()) / len(margins) ** 0.5
    assert strategies.value_of(deal.tree, strategy, strategy) == pytest.approx(
        margins.mean(), abs=3 * error
    )
    assert error < 0.015


def test_every_turn_has_its_views_moves():
    deal = deal_at(SMALLEST)
    views = deal.views(np.arange(len(deal.tree.turns)))
    sizes = deal.tree.turns["stop"] - deal.tree.turns["start"]
    assert list_candidates(states_of(views)).sizes.tolist() == sizes.tolist()
    assert views["seat"].tolist() == deal.tree.turns["seat"].tolist()


def test_a_crowded_table_gets_more_room_up_to_a_limit(monkeypatch):
    opening = read_opening(POSITIONS[SMALLEST])
    monkeypatch.setattr(tree, "_ROOMS", (1 << 10, 1 << 18))
    assert len(FifthDeal(opening).tree.leaves) == len(deal_at(SMALLEST).tree.leaves)
    monkeypatch.setattr(tree, "_ROOMS", (1 << 10,))
    with pytest.raises(ShkobbaError, match="too crowded"):
        FifthDeal(opening)


@pytest.mark.parametrize(
    ("position", "message"),
    [
        (position_with("2h 3h 4h", deck_size=12, rules=Rules(4)), "here four play"),
        (position_with("2h 3h 4h", deck_size=12), "in deal 4, with 6 cards"),
        (position_with("2h 3h", deck_size=6), "in deal 5, with 4 cards"),
    ],
)
def test_another_position_is_refused(position, message):
    with pytest.raises(ShkobbaError, match=message):
        read_opening(position)
