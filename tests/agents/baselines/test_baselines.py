"""The baselines are fixed. If one of these fails, a yardstick has changed: give it a new name."""

from pathlib import Path

import pytest
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_env import Game, Rules

PINNED = Path(__file__).parents[2] / "data" / "baseline_games.txt"
BASELINES = ("random", "greedy", "counter", "pimc", "ismcts")


def round_played(name, players, seed):
    game, agent, moves = Game(Rules(players), seed=seed), load_agent(name, seed=seed), []
    while not game.rounds:
        moves.append(agent.choose(game.view(game.turn)))
        game.play(moves[-1])
    return " ".join(map(str, moves))


@pytest.mark.parametrize("players", [2, 4])
@pytest.mark.parametrize("name", BASELINES)
def test_a_baseline_plays_its_recorded_games(name, players):
    recorded = dict(line.split(" | ") for line in PINNED.read_text().splitlines())
    for seed in range(3):
        assert round_played(name, players, seed) == recorded[f"{name} {players} {seed}"]


def choice(name, hand, table, **details):
    return str(load_agent(name, seed=0).choose(view_with(hand, table, **details)))


def test_greedy_takes_the_most_worth():
    assert choice("greedy", "5h 6h 9s", "5d 6c 9c") == "6h:6c"  # Two sixes beat one diamond,
    assert choice("greedy", "5d 6h 9s", "2d 3c 6c") == "5d:2d+3c"  # but not two.


def test_greedy_lays_its_least_card_and_the_lowest_of_equals():
    assert choice("greedy", "1d 3s 4h", "9c 10c") == "3s"


def test_counter_does_not_leave_a_sweep_for_a_small_gain():
    cards = {"hand": "10h 9s", "table": "3c 9c", "others": "3h 3s", "deck_size": 0}
    assert choice("greedy", **cards) == "9s:9c"
    assert choice("counter", **cards) == "10h"


@pytest.mark.parametrize("name", BASELINES[1:])
def test_the_cut_card_is_kept_if_it_is_a_diamond_or_at_least_six(name):
    agent, seen = load_agent(name, seed=0), set()
    for seed in range(60):
        view = Game(seed=seed).view(0)
        card = view["cut"]["card"]
        seen.add(move := str(agent.choose(view)))
        assert move == ("keep" if card[-1] == "d" or int(card[:-1]) >= 6 else "throw")
    assert seen == {"keep", "throw"}
