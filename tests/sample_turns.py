"""Turns for agents to play in tests, and agents with budgets that a test can afford."""

import numpy as np
from random_play import played

from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import join

QUICK_AGENTS = [
    "random",
    "greedy",
    "counter",
    "counter:solver=true",
    "pimc:worlds=4",
    "ismcts:simulations=50",
    "easy",
    "medium",
    "hard",
    "hard:history=false",
    "hard:search=mcts,simulations=24",
    "expert:worlds=8",
]


def games_in_play(rules, size, moves=range(37)):
    """Seeded random games, each stopped at a turn of its first round."""
    games = (played(moves[seed % len(moves)], rules, seed) for seed in range(size))
    return [game for game in games if game.winner is None and not game.rounds]


def views_of(games):
    return join([read_turn(game.view(game.turn)) for game in games])


def seeds(size):
    return np.arange(1, size + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
