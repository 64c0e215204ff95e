"""How the exported JavaScript is measured: by the tests on a small sample, and in full by

python tests/javascript/figures.py [--agent hard] [--positions 25000] [--export FOLDER]
"""

import argparse
import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from shkobba_agents import export_agent, load_agent
from shkobba_agents.candidates import take
from shkobba_agents.export.samples import sample_views
from shkobba_agents.levels import hard
from shkobba_agents.search.solver import in_last_deal, is_solvable
from shkobba_env import Move
from shkobba_env.formats.positions import view_to_dict

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")

SOLVING = hard.keywords["solver"]

QUICK_NODE = ["node", "--liftoff-only"]
"""Optimising the runtime's WebAssembly takes V8 longer than a test runs, so the tests forbid it."""

TIE = 1e-4
"""Moves are tied if Python's probabilities, or the solver's values, are this near."""


def node(*arguments, stdin=None):
    """What a script prints as JSON."""
    run = subprocess.run(
        [*QUICK_NODE, *map(str, arguments)],
        input=json.dumps(stdin),
        capture_output=True,
        encoding="utf-8",
        cwd=ROOT,
        env=_environment(),
        timeout=1200,
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def _environment():
    return os.environ | {"CHROMIUM": CHROMIUM or ""}


@contextmanager
def answering(command=QUICK_NODE):
    """A function that asks exports, all in one Node process, since starting one takes seconds.

    It gives `choose` for each view, or with no level `assess`: in Node for an export's folder, and
    in Chromium for the web table's address.
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*command, HERE / "answer.mjs"], env=_environment(), **pipes) as process:

        def answers(where, views, level="hard", by_path=False):
            levels = level if isinstance(level, list) else [level] * len(views)
            requests = [{"view": v, "level": each} for v, each in zip(views, levels, strict=True)]
            task = {"where": str(where), "requests": requests, "by_path": by_path}
            print(json.dumps(task), file=process.stdin, flush=True)
            given = json.loads(process.stdout.readline())
            assert isinstance(given, list), given["failure"]
            return given

        yield answers


def contents_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def plain(views):
    return [view_to_dict(view) for view in views]


def moves_in(given):
    assert [answer["error"] for answer in given if "error" in answer] == []
    return [answer["move"] for answer in given]


@contextmanager
def served(folder):
    """The address of the web table, on a free port."""
    command = ["node", ROOT / "examples/web/serve.mjs", folder, "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def is_sampled(views):
    """Where `hard` samples worlds, so that two runs of it may differ."""
    return in_last_deal(views) & ~is_solvable(views) & (SOLVING is True)


class Agreement(NamedTuple):
    same: int
    ties: int
    others: int


def agreement(agent, views, moves):
    """How these moves, as text, compare with an agent's own where it does not sample.

    Exact cards count.
    """
    rows = np.flatnonzero(~is_sampled(views))
    if not len(rows):
        return Agreement(0, 0, 0)
    views, codes = take(views, rows), codes_of(moves)[rows]
    candidates, probabilities, values = agent.assess(views)
    scores = np.where(is_solvable(views)[candidates.turns], values, probabilities)
    best = candidates.best(probabilities)
    as_good = (candidates.moves == codes[candidates.turns]) & (
        scores >= scores[best][candidates.turns] - TIE
    )
    same, good = int((candidates.moves[best] == codes).sum()), int(as_good.sum())
    return Agreement(same, good - same, len(views) - good)


def sampled_gain(agent, views, moves):
    """Where the agent samples: what these moves gain over its own, and that mean's standard error.

    Both are judged by three more runs of the agent, on other worlds.
    """
    rows = np.flatnonzero(is_sampled(views))
    views, codes = take(views, rows), codes_of(moves)[rows]
    candidates, probabilities, _ = agent.assess(views)
    values = np.mean([agent.assess(views).values for _ in range(3)], axis=0)
    played = candidates.moves == codes[candidates.turns]
    gains = values[played] - values[candidates.best(probabilities)]
    return gains.mean(), gains.std() / len(gains) ** 0.5


def assert_plays_as(agent, views, moves):
    same, ties, others = agreement(agent, views, moves)
    assert others == 0, f"{others} moves are not Python's"
    assert ties <= 0.005 * same, f"{ties} ties were broken otherwise"
    if is_sampled(views).any():
        gain, error = sampled_gain(agent, views, moves)
        assert gain >= -4 * error - 1e-3, f"sampled moves lose {-gain:.3f} points"


def codes_of(moves):
    return np.array([Move.parse(move).code for move in moves])


def print_figures(spec, folder, positions):
    size = sum((folder / name).stat().st_size for name in ("policy.onnx", "bot.mjs"))
    print(f"policy.onnx and bot.mjs: {size / 1e6:.2f} MB")
    agent = load_agent(f"{spec}:solver={SOLVING}", seed=0)
    views = sample_views(agent, positions, seed=1)
    sampled = is_sampled(views)
    with served(folder) as url, answering(["node"]) as answers:
        for name, where in (("Chromium", url), ("Node", folder)):
            given = answers(where, plain(views))
            moves = moves_in(given)
            times = np.array([answer["milliseconds"] for answer in given])
            same, ties, others = agreement(agent, views, moves)
            print(f"{name}, {same + ties + others:,} positions without sampling:")
            print(f"  {same:,} the same move, {ties} ties, {others} others")
            print_times(times[~sampled])
            if sampled.any():
                gain, error = sampled_gain(agent, views, moves)
                print(f"{name}, {sampled.sum():,} positions with sampled worlds:")
                print(f"  {gain:+.4f} ± {1.96 * error:.4f} points a move against Python's choice")
                print_times(times[sampled])


def print_times(times):
    median, tail, most = np.percentile(times, [50, 99, 100])
    print(f"  a move: median {median:.1f} ms, 99th percentile {tail:.1f} ms, most {most:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure an export against Python.")
    parser.add_argument("--agent", default="hard")
    parser.add_argument("--positions", type=int, default=25_000)
    parser.add_argument("--export", type=Path, help="the agent's export, if it has been made")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if not options.export:
            export_agent(options.agent, Path(scratch))
        print_figures(options.agent, (options.export or Path(scratch)).resolve(), options.positions)
