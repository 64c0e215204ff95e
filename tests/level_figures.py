"""How the levels' manners are measured: by the tests on a small sample, and in full by

python tests/level_figures.py dial|prizes|lead [--size N] [--players 4]
"""

import argparse

import numpy as np

from shkobba_agents import load_agent
from shkobba_agents.candidates import join, take
from shkobba_env import Move, Rules
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import moves_for, play_moves
from shkobba_eval import duel

SEED = 2026


def play_rounds(agents, rules, scores, size, seed=SEED):
    """Finished rounds from a score, with an agent for each side, and all side 0's views."""
    games = new_games(rules, draw_seeds(np.random.default_rng(seed), size))
    games["state"]["scores"] = scores
    games["state"]["starter"] = games["state"]["turn"] = np.arange(size) % rules.players
    seen = []
    while not games["state"]["round_over"].all():
        for side, agent in enumerate(agents):
            state = games["state"]
            rows = np.flatnonzero((state["round_over"] == 0) & (state["turn"] & 1 == side))
            views = views_to_move(games, rows)
            play_moves(games, rows, moves_for(games, rows, agent.act(views)), whole_match=False)
            seen += [views] * (side == 0)
    return games, join(seen)


def margins_of(games):
    points = games["result"]["points"].astype(float)
    return points[:, 0] - points[:, 1]
