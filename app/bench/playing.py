"""The benchmark's figures for playing and searching, ours and the peers'."""

import random
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from itertools import cycle
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pettingzoo

import shkobba_env
from shkobba_agents.specs import load_agent
from shkobba_app.bench.process import Figures

GAMES = 1024
SIMULATIONS = 1000
OPENINGS = 16

_SLICES = 5
_FIRST_MOVE = """
import sys, time
started = time.perf_counter()
import shkobba_env
env = shkobba_env.env()
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
print(time.perf_counter() - started, "torch" in sys.modules)
"""


def speed_of(work: Callable[[], int], seconds: float) -> Figures:
    """Units of work a second: the median of a few slices of time, after a call to warm up."""
    work()
    speeds = []
    for _ in range(_SLICES):
        started, done = perf_counter(), work()
        while (elapsed := perf_counter() - started) < seconds / _SLICES:
            done += work()
        speeds.append(done / elapsed)
    return {"speed": median(speeds)}


def _random_batch(games: int) -> Callable[[], int]:
    batch, generator = shkobba_env.BatchEnv(games, seed=0), np.random.default_rng(0)
    step = batch.reset()

    def play_a_round() -> int:
        nonlocal step
        for _ in range(37):
            step = batch.step(shkobba_env.random_actions(step.action_mask, generator))
        return 37 * games

    return play_a_round


def batch_env(seconds: float) -> Figures:
    return speed_of(_random_batch(GAMES), seconds)


def batch_costs(seconds: float) -> Figures:
    """Milliseconds a step and peak megabytes, for a batch and for one ten times its size."""
    figures = {}
    for size, games in (("small", GAMES), ("large", 10 * GAMES)):
        figures[f"{size}_time"] = 1e3 * games / speed_of(_random_batch(games), seconds)["speed"]
        tracemalloc.start()  # It sees numpy's arrays, and compiled code allocates nothing.
        _random_batch(games)()
        figures[f"{size}_memory"] = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
    return figures


def leduc_poker(seconds: float) -> Figures:
    import pyspiel

    game, chance = pyspiel.load_game("leduc_poker"), random.Random(0)

    def play_a_game() -> int:
        state, moves = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                moves += 1
            state.apply_action(chance.choice(state.legal_actions()))  # Its deals are uniform too.
        return moves

    return speed_of(play_a_game, seconds)


def _aec_speed(env: Any, seconds: float) -> Figures:
    """The loop of PettingZoo's documentation."""
    env.reset(seed=0)
    for seed, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seed)

    def play_an_episode() -> int:
        env.reset()
        moves = 0
        for agent in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(env.action_space(agent).sample(observation["action_mask"]))
                moves += 1
        return moves

    return speed_of(play_an_episode, seconds)


def aec_env(seconds: float) -> Figures:
    return _aec_speed(pettingzoo.make("aec", "shkobba/shkobba-v0"), seconds)


def tic_tac_toe(seconds: float) -> Figures:
    return _aec_speed(pettingzoo.make("aec", "classic/tictactoe-v3"), seconds)


def first_move(_: float) -> Figures:
    """The median of three new interpreters, after one that fills the cache."""
    command = [sys.executable, "-P", "-c", _FIRST_MOVE]
    runs = [subprocess.check_output(command, text=True).split() for _ in range(4)][1:]
    if any(imported_torch == "True" for _, imported_torch in runs):
        return {"seconds": None, "note": "the first move imported torch."}
    return {"seconds": median(float(seconds) for seconds, _ in runs)}


def ismcts(seconds: float) -> Figures:
    """From the first card move, since the cut is not searched. Nor is a forced move."""
    batch = shkobba_env.BatchEnv(OPENINGS, seed=0)
    batch.reset()
    masks = batch.step(load_agent("greedy").act(batch.views())).action_mask
    openings = cycle(batch.views()[masks.sum(axis=1) > 1, None])
    agent = load_agent(f"ismcts:simulations={SIMULATIONS}", seed=0)

    def search() -> int:
        agent.act(next(openings))
        return SIMULATIONS

    return speed_of(search, seconds)


def hearts_ismcts(seconds: float) -> Figures:
    """From the first decision after the deal, with one random rollout a simulation."""
    import pyspiel

    game, chance = pyspiel.load_game("hearts"), random.Random(0)
    states: list[Any] = []
    while len(states) < OPENINGS:
        state = game.new_initial_state()
        while state.is_chance_node() or len(state.legal_actions()) == 1:
            state.apply_action(chance.choice(state.legal_actions()))
        states.append(state)
    openings = cycle(states)
    evaluator = pyspiel.RandomRolloutEvaluator(n_rollouts=1, seed=0)
    bot = pyspiel.ISMCTSBot(seed=0, evaluator=evaluator, uct_c=2.0, max_simulations=SIMULATIONS)

    def search() -> int:
        bot.step(next(openings))
        return SIMULATIONS

    return speed_of(search, seconds)
