"""The benchmark's figures for the environments, ours and the peers'."""

import multiprocessing
import random
import subprocess
import sys
import tracemalloc
from collections.abc import Callable
from importlib import import_module
from statistics import median
from time import perf_counter
from typing import Any

import numpy as np
import pettingzoo

import shkobba_env
from benchmarks.process import Figures

GAMES = 1024
GAMES_A_CORE = 16_384
"""Where two cores are compared. A step must be long beside the waking of a thread."""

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


def _random_batch(games: int, **settings: Any) -> Callable[[], int]:
    batch, generator = shkobba_env.BatchEnv(games, seed=0, **settings), np.random.default_rng(0)
    step = batch.reset()

    def play_a_round() -> int:
        nonlocal step
        for _ in range(37):
            step = batch.step(step.random_actions(generator))
        return 37 * games

    return play_a_round


def batch_env(seconds: float) -> Figures:
    return speed_of(_random_batch(GAMES), seconds)


def compact_batch(seconds: float) -> Figures:
    return speed_of(_random_batch(GAMES, compact=True), seconds)


def two_threads(seconds: float) -> Figures:
    return speed_of(_random_batch(2 * GAMES_A_CORE, compact=True, threads=2), seconds)


def two_processes(seconds: float) -> Figures:
    """What two processes make together, each with half the games of `two_threads`."""
    context = multiprocessing.get_context("spawn")
    with context.Manager() as manager, context.Pool(2) as pool:
        speeds = pool.starmap(_one_of_two, [(seconds, manager.Barrier(2))] * 2, chunksize=1)
    return {"speed": sum(speeds)}


def _one_of_two(seconds: float, both_ready: Any) -> float:
    work = _random_batch(GAMES_A_CORE, compact=True)
    both_ready.wait()
    return speed_of(work, seconds)["speed"]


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


def pgx_leduc_holdem(seconds: float) -> Figures:
    """A batch on the CPU. One jitted call draws the actions, steps, and restarts finished games."""
    jax, pgx, tools = map(import_module, ("jax", "pgx", "pgx.experimental"))  # No extra has them.
    jax.config.update("jax_platforms", "cpu")
    env = pgx.make("leduc_holdem")
    step_all = jax.vmap(tools.auto_reset(env.step, env.init))

    def step(state: Any, key: Any) -> tuple[Any, Any]:
        key, to_act, to_deal = jax.random.split(key, 3)
        actions = tools.act_randomly(to_act, state.legal_action_mask)
        return step_all(state, actions, jax.random.split(to_deal, GAMES)), key

    key, jitted = jax.random.PRNGKey(0), jax.jit(step)
    state = jax.jit(jax.vmap(env.init))(jax.random.split(key, GAMES))

    def play_some_steps() -> int:
        nonlocal state, key
        for _ in range(37):
            state, key = jitted(state, key)
        jax.block_until_ready(state)
        return 37 * GAMES

    return speed_of(play_some_steps, seconds)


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
