"""The benchmark's figures for the levels: what a choice costs, and what it costs to start."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.playing import speed_of
from benchmarks.process import Figures, megabytes
from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import join
from shkobba_agents.loading.recipes import load_agent
from shkobba_env.game import Game

WORLDS = 256

# A process's peak starts at its parent's, so the parent must be a small one.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class ProcessCost(NamedTuple):
    seconds: float
    megabytes: float  # resident, at the peak


def cost_of_python(arguments: Sequence[str], **environment: str) -> ProcessCost:
    """What a new interpreter with these arguments takes, from its start to its exit."""
    command = [sys.executable, "-S", "-c", _LAUNCHER, sys.executable, "-P", *arguments]
    seconds, peak = subprocess.check_output(command, env=os.environ | environment).split()
    return ProcessCost(float(seconds), megabytes(int(peak)))


def _choices(rounds: int) -> list[dict[str, Any]]:
    """The views in rounds of `greedy`'s that leave a choice of card moves, before the last deal."""
    greedy, views = load_agent("greedy"), []
    for seed in range(rounds):
        game = Game(seed=seed)
        while not game.rounds:
            view = game.view(game.turn)
            if len({card[:-1] for card in view["hand"]}) > 1 and view["deck_size"]:
                views.append(view)
            game.play(greedy.choose(view))
    return views


def hard_choice(seconds: float) -> Figures:
    agent, views = load_agent("hard", seed=0), _choices(4)
    speed = speed_of(lambda: len(list(map(agent.choose, views))), seconds)["speed"]
    return {"milliseconds": 1e3 / speed}


def rollouts(seconds: float) -> Figures:
    """Milliseconds a choice in batches, in `WORLDS` worlds and in ten times as many."""
    views = join([read_turn(view) for view in _choices(1)])

    def milliseconds(worlds: int) -> float:
        agent = load_agent(f"expert:worlds={worlds}", seed=0)
        return 1e3 / speed_of(lambda: len(agent.act(views)), seconds)["speed"]

    return {"few": milliseconds(WORLDS), "many": milliseconds(10 * WORLDS)}


def _hint(folder: str, **environment: str) -> ProcessCost:
    (view := Path(folder) / "view.json").write_text(json.dumps(_choices(1)[0]))
    return cost_of_python(
        ["-m", "shkobba_app", "hint", str(view), "--agent", "hard"], **environment
    )


def warm_hint(_: float, runs: int = 3) -> Figures:
    """The median of some runs, after one that fills the cache."""
    with TemporaryDirectory() as folder:
        return _medians([_hint(folder) for _ in range(1 + runs)][1:])


def cold_hint(_: float) -> Figures:
    with TemporaryDirectory() as folder:
        return _hint(folder, NUMBA_CACHE_DIR=folder)._asdict()


def torch_import(_: float, runs: int = 3) -> Figures:
    return _medians([cost_of_python(["-c", "import torch"]) for _ in range(runs)])


def _medians(costs: Sequence[ProcessCost]) -> Figures:
    return ProcessCost(*map(median, zip(*costs, strict=True)))._asdict()
