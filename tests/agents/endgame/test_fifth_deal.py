"""The expected figures come from another solver, written in C."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from positions_by_hand import position_with

from shkobba_agents import load_agent, mixture
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.endgame import strategies, tree
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_env import BatchEnv, Rules, ShkobbaError
from shkobba_env.endgame.positions import read_opening
from shkobba_env.episodes import Episode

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
    strategy = deal.strategy_of(load_agent(spec), every_suit=False)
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


def test_a_mixtures_members_count_by_how_likely_each_is_to_reach_a_turn():
    deal, agent = deal_at(SMALLEST), mixture({"greedy": 0.5, "random": 0.5}, seed=0)
    greedy, random, both = (deal.strategy_of(each) for each in (*agent.members, agent))
    by_episode = [strategies.value_of(deal.tree, each, greedy) for each in (greedy, random)]
    assert strategies.value_of(deal.tree, both, greedy) == pytest.approx(np.mean(by_episode))
    # After a first move that greedy never makes, the mixture goes on at random.
    turns = deal.tree.turns
    later = turns[
        (turns["parent"] > 0) & (strategies.reach_of(deal.tree, greedy)[turns["parent"]] == 0)
    ]
    assert both[later["start"]] == pytest.approx(1 / (later["stop"] - later["start"]))


class BySuits:
    """Plays its cards in a fixed order of suits."""

    def __init__(self, order):
        self.order = order

    def choose(self, view):
        def rank(move):
            card, *taken = move.replace(":", "+").split("+")
            kinds = sorted((int(each[:-1]), each[-1] == "d") for each in taken)
            return -len(taken), self.order.index(card[-1]), int(card[:-1]), kinds

        return min(view["legal"], key=rank)


@pytest.mark.slow
def test_a_bot_that_tells_the_plain_suits_apart_gets_the_same_figures_in_a_mirror():
    position = POSITIONS[SMALLEST] | {"moves": None, "cut": None}
    swap = {"h": "c", "c": "h"}
    mirrored = re.sub(r'(?<=\d)[hc](?=")', lambda suit: swap[suit[0]], json.dumps(position))
    one, other = (
        FifthDeal(read_opening(each)).measure(load_agent(BySuits(order)))
        for each, order in ((position, "cshd"), (json.loads(mirrored), "hscd"))
    )
    assert one == pytest.approx(other, abs=1e-6)
    assert one.exploitability_by_suits > one.exploitability + 0.005


def test_telling_the_suits_apart_gains_nothing_against_an_agent_that_does_not():
    deal, greedy = deal_at(SMALLEST), load_agent("greedy")
    found = deal.measure(greedy)
    assert found.exploitability_by_suits == pytest.approx(found.exploitability, abs=1e-6)
    assert deal.strategy_of(greedy, every_suit=False) == pytest.approx(deal.strategy_of(greedy))


@pytest.mark.parametrize(("position", "must_mix"), [(None, True), ("shipped", False)])
def test_in_the_default_position_the_equilibriums_likeliest_moves_are_exploited(position, must_mix):
    deal = FifthDeal(Episode.of("endgame", position=position).opening)
    likeliest = np.zeros(deal.tree.rows)
    for start, stop in deal.tree.turns[["start", "stop"]].tolist():
        likeliest[start + deal.equilibrium[start:stop].argmax()] = 1
    assert (deal.exploitability(likeliest) >= 0.05) == must_mix


def test_every_turn_has_its_views_moves():
    deal = deal_at(SMALLEST)
    views = deal.views(deal.tree.turns)
    sizes = deal.tree.turns["stop"] - deal.tree.turns["start"]
    assert list_candidates(states_of(views)).sizes.tolist() == sizes.tolist()
    assert views["seat"].tolist() == deal.tree.turns["seat"].tolist()


def test_a_crowded_table_gets_more_room_up_to_a_limit(monkeypatch):
    opening = read_opening(POSITIONS[SMALLEST])
    monkeypatch.setattr(tree, "_LEAF_CAPACITIES", (1 << 10, 1 << 18))
    assert len(FifthDeal(opening).tree.leaves) == len(deal_at(SMALLEST).tree.leaves)
    monkeypatch.setattr(tree, "_LEAF_CAPACITIES", (1 << 10,))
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
