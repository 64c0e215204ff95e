"""The benchmark's figures for searching, ours and the peers'."""

import random
from itertools import cycle
from typing import Any

import numpy as np

from benchmarks.playing import speed_of
from benchmarks.process import Figures
from shkobba_agents.loading.recipes import load_agent
from shkobba_env import BatchEnv, Game, action_of
from shkobba_env.engine.records import Records

SIMULATIONS = 1000
OPENINGS = 16
WORLDS = 256
"""As in `examples/flat_monte_carlo.py`."""


def _openings() -> Records:
    """View records of a round's first card move, where it is not forced."""
    batch = BatchEnv(OPENINGS, seed=0)
    batch.reset()
    masks = batch.step(load_agent("greedy").act(batch.views())).action_mask
    return batch.views()[masks.sum(axis=1) > 1]


def _hearts_openings() -> list[Any]:
    """States at the first decision after the deal."""
    import pyspiel

    game, chance = pyspiel.load_game("hearts"), random.Random(0)
    states: list[Any] = []
    while len(states) < OPENINGS:
        state = game.new_initial_state()
        while state.is_chance_node() or len(state.legal_actions()) == 1:
            state.apply_action(chance.choice(state.legal_actions()))
        states.append(state)
    return states


def ismcts(seconds: float) -> Figures:
    openings = cycle(_openings()[:, None])
    agent = load_agent(f"ismcts:simulations={SIMULATIONS}", seed=0)

    def search() -> int:
        agent.act(next(openings))
        return SIMULATIONS

    return speed_of(search, seconds)


def hearts_ismcts(seconds: float) -> Figures:
    """OpenSpiel's C++ search, with one random rollout a simulation."""
    import pyspiel

    openings = cycle(_hearts_openings())
    evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=0)
    bot = pyspiel.ISMCTSBot(seed=0, evaluator=evaluator, uct_c=2.0, max_simulations=SIMULATIONS)

    def search() -> int:
        bot.step(next(openings))
        return SIMULATIONS

    return speed_of(search, seconds)


def flat_monte_carlo(seconds: float) -> Figures:
    """The search of `examples/flat_monte_carlo.py`, from a plain view to its rollouts' margins."""
    views = cycle([Game.from_view(view, seed=0).view(0) for view in _openings()])

    def search() -> int:
        view = next(views)
        actions = list({action_of(move) for move in view["legal"]})
        worlds = BatchEnv.from_views([view], worlds=WORLDS, seed=0, compact=True)
        batch = worlds.copy(np.tile(np.arange(WORLDS), len(actions)))
        batch.step(np.repeat(actions, WORLDS))
        return len(batch.play_out())

    return speed_of(search, seconds)


def hearts_rollouts(seconds: float) -> Figures:
    """A world from the information state, and then random moves from Python to the game's end."""
    import pyspiel

    openings, chance = cycle(_hearts_openings()), random.Random(0)
    sampler = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)

    def roll_out() -> int:
        opening = next(openings)
        state = opening.resample_from_infostate(opening.current_player(), sampler)
        while not state.is_terminal():
            state.apply_action(chance.choice(state.legal_actions()))
        state.returns()
        return 1

    return speed_of(roll_out, seconds)
