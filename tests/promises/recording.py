"""Record what a release offers and writes: python tests/promises/recording.py FOLDER

Run it once for each release, with that release installed, into a new folder of tests/data/releases.
The tests beside this file then hold every later version to it.
"""

import gzip
import hashlib
import json
import os
import random
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np

from shkobba_agents import load_agent
from shkobba_env import BatchEnv, Game, Rules, random_actions

TINY = (
    "steps=3000 play.rounds=16 play.goal=match network.hidden=[4] network.averaging=0.9 "
    "league.share=0.5 league.opponents=[past,counter] league.past_every=1000 league.past_kept=2 "
    "search.simulations=4 search.batch=32 search.batches=2 search.buffer=100 checkpoints.kept=1 "
    "evaluation.rounds=8 evaluation.final_rounds=8 precision=float32"
)
COMMANDS = [
    f"train quickstart {TINY} network.reader=[2] --out runs/ppo",
    f"train quickstart {TINY} method=search rules.players=4 --out runs/search",
    f"train quickstart {TINY} network.body=shkobba_agents.layers:perceptron --out runs/own-body",
    "export runs/ppo --out export",
    "eval greedy counter runs/ppo --rounds 40 --workers 1 --report report",
    "eval greedy random --matches 2 --workers 1 --record two-players.jsonl",
    "eval greedy+counter random --players 4 --target 5 --rule cut_shown=false --matches 2 "
    "--workers 1 --record four-players.jsonl",
]
AGENTS = [
    *("easy", "medium", "hard", "hard:goal=round,solver=false", "hard:history=false"),
    *("expert:worlds=8", "hard:search=mcts,simulations=12"),
    *("runs/ppo", "runs/search:solver=true", "runs/own-body:trust=true", "export"),
]
RULES = [
    Rules(players, target, *switches)
    for players, target, *switches in product((2, 4), (11, 21), *[(True, False)] * 3)
]


def some_views(size):
    """From greedy matches under every option. One in eight has no history."""
    chance, agent, views = random.Random(0), load_agent("greedy"), []
    for seed, rules in enumerate(RULES):
        game = Game(rules, seed=seed)
        while game.winner is None:
            views.append(game.view(game.turn))
            game.play(agent.choose(views[-1]))
    views = chance.sample([view for view in views if len(view["legal"]) > 1], size)
    return [view | {"moves": []} if n % 8 == 0 else view for n, view in enumerate(views)]


def moves_of(spec, views):
    agent = load_agent(spec, seed=0)
    return " ".join(str(agent.choose(view)) for view in views)


def games_digest():
    """Of seeded random matches under every option: all that a batch returns, and the last views."""
    digest = hashlib.sha256()
    for seed, rules in enumerate(RULES):
        batch = BatchEnv(2, rules, "match", seed, scores="random", starters="random")
        step, generator = batch.reset(), np.random.default_rng(seed)
        for _ in range(120):
            step = batch.step(random_actions(step.action_mask, generator))
            digest.update(b"".join(part.tobytes() for part in step))
        digest.update(json.dumps([batch.game(0).position(), batch.game(1).view(1)]).encode())
    return digest.hexdigest()


def record(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    for command in COMMANDS:
        subprocess.run([sys.executable, "-m", "shkobba_app", *command.split()], check=True)
    for unwanted in ("report/report.html", *Path().glob("runs/*/.lock")):
        Path(unwanted).unlink()
    views = some_views(320)
    Path("views.json.gz").write_bytes(gzip.compress(json.dumps(views).encode(), mtime=0))
    played = {"games": games_digest(), "moves": {spec: moves_of(spec, views) for spec in AGENTS}}
    for name, data in (("played", played),):
        lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(item)}" for key, item in data.items())
        Path(f"{name}.json").write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
