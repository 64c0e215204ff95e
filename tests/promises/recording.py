"""Record what a release stores and documents: python tests/promises/recording.py FOLDER

Run it once for each release, with a checkout of that release installed, into a new folder of
tests/data/releases. The tests beside this file then hold every later version to it.
"""

import gzip
import hashlib
import json
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

import shkobba_env
from shkobba_agents import load_agent
from shkobba_env import BatchEnv, Game, Rules, random_actions

CHECKOUT = Path(shkobba_env.__file__).parents[1]
TINY = (
    "steps=3000 play.rounds=16 checkpoints.kept=1 evaluation.rounds=8 evaluation.final_rounds=8 "
    "precision=float32"
)
PLAIN = f"quickstart {TINY} network.hidden=[2]"
LEAGUE = (
    f"quickstart {TINY} play.goal=match network.hidden=[4] network.averaging=0.9 league.share=0.5 "
    "league.opponents=[past,counter] league.past_every=1000 league.past_kept=2"
)
SEARCH = "method=search search.simulations=4 search.batch=32 search.batches=2 search.buffer=100"
HANDICAPPED = "runs/ppo:forgets=0.4,slack=0.37"
COMMANDS = [
    "eval greedy random --matches 2 --workers 1 --record two-players.jsonl",
    "eval greedy+counter random --players 4 --target 5 --rule cut_shown=false --matches 2 "
    "--workers 1 --record four-players.jsonl",
    "eval greedy random --target 5 --rule cut=false --rule win_by=2 --rule queen_is_eight=true "
    "--matches 2 --workers 1 --record house-rules.jsonl",
    f"train {LEAGUE} network.features=0 network.reader=[2] --out runs/ppo",
    f"train {LEAGUE} network.features=1 network.reader=[2] checkpoints.every=2000 "
    "--out runs/lookahead",
    f"train {PLAIN} {SEARCH} rules.players=4 --out runs/search",
    f"train {PLAIN} network.body=examples/own_network.py:Residual "
    "method=examples/own_method.py:Reinforce options.entropy=0.05 "
    "play.reward=examples/own_reward.py:misere --out runs/own-body",
    f"train observations {TINY} network.model=examples/own_model.py:Attentive "
    "network.options={width:\\ 1} --out runs/own-model",
    "train imitation steps=200 network.hidden=[2] imitation.records=two-players.jsonl "
    "imitation.batch=32 imitation.batches=2 evaluation.rounds=8 evaluation.final_rounds=8 "
    "checkpoints.kept=1 precision=float32 --out runs/imitation",
    f"train {PLAIN} league.share=0.5 'league.opponents=[\"{HANDICAPPED}\"]' "
    "'evaluation.opponents=[\"hard:slack=0.1\"]' --out runs/handicaps",
    f"sweep {PLAIN} ppo.entropy=0.03,0 --seeds 2 --jobs 1 --out sweep",
    "compare sweep --report comparison",
    "export runs/lookahead --out export",
    "eval greedy counter runs/ppo --rounds 40 --workers 1 --report report",
    f"eval greedy {HANDICAPPED} hard:forgets=0.1 --rounds 8 --workers 1 --report handicaps-report",
]
REMADE = ("*.html", "*.svg", "*.pdf", ".lock", "__pycache__")
"""Files that no command reads."""
AGENTS = [
    *("hard", "hard:goal=round", "hard:solver=false", "hard:history=false", "export"),
    *("runs/ppo", "runs/lookahead", "runs/search", "runs/imitation"),
    *("runs/own-body:trust=true", "runs/own-model:trust=true"),
]
RULES = [
    Rules(players, target, *switches)
    for players, target, *switches in product((2, 4), (11, 21), *[(True, False)] * 3)
]
HOUSE_RULES = {"win_by": 2, "cut": False, "queen_is_eight": True, "last_card_shkobba": False}
SAVE_A_WEB_MATCH = """
import { movesIn, newMatch, positionOf } from "./match.mjs";
import { save } from "./storage.mjs";
const match = newMatch(21, 3, [12, 5]);
while (match.moves.length < 15) match.moves.push(movesIn(positionOf(match)).at(-1));
const { hands, table } = positionOf(match);
globalThis.localStorage = { getItem: () => null, setItem(key, text) {
  console.log(JSON.stringify({ key, text, hands, table }));
} };
save({ language: "fr", level: 70, match });
"""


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


def match_of(spec, rules, seed):
    """A whole match of an agent against itself."""
    agent, game, moves = load_agent(spec, seed=seed), Game(Rules(**rules), seed=seed), []
    while game.winner is None:
        moves.append(str(agent.choose(game.view(game.turn))))
        game.play(moves[-1])
    return {"spec": spec, "rules": rules, "seed": seed, "moves": " ".join(moves)}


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


def record_programs():
    """The examples, each page's code as one script a language, and every command shown."""
    shutil.copytree(CHECKOUT / "examples", "examples", ignore=shutil.ignore_patterns("web"))
    Path("pages").mkdir()
    commands = []
    for page in [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]:
        text = re.sub(r"(?s)<!-- not run\b.*?```.*?```", "", page.read_text("utf-8"))
        for language, suffix in (("python", "py"), ("js", "mjs")):
            if blocks := re.findall(rf"(?ms)^```{language}\n(.*?)^```", text):
                Path(f"pages/{page.stem.lower()}.{suffix}").write_text("\n".join(blocks), "utf-8")
        for block in re.findall(r"(?ms)^```sh\n(.*?)^```", text):
            commands += re.findall(r"(?m)^(?:\.venv/bin/)?(shkobba .*?)(?: +[#>].*)?$", block)
    Path("commands.txt").write_text("".join(f"{each}\n" for each in dict.fromkeys(commands)))


def record_web_match():
    with tempfile.TemporaryDirectory() as folder:
        web = shutil.copytree(CHECKOUT / "examples/web", Path(folder, "web"))
        shutil.copytree("export", web / "bot")
        node = ["node", "--input-type=module", "--eval", SAVE_A_WEB_MATCH]
        Path("web-match.json").write_bytes(subprocess.check_output(node, cwd=web))


def record_moves():
    views = some_views(320)
    Path("views.json.gz").write_bytes(gzip.compress(json.dumps(views).encode(), mtime=0))
    settings = product(("hard", "hard:goal=round"), (2, 4), ({}, {"target": 21}, HOUSE_RULES))
    played = {
        "games": games_digest(),
        "moves": {spec: moves_of(spec, views) for spec in AGENTS},
        "matches": [
            match_of(spec, {"players": players, **rules}, seed)
            for seed, (spec, players, rules) in enumerate(settings)
        ],
    }
    Path("played.json").write_text(json.dumps(played, indent=1) + "\n")


def record(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    record_programs()
    for command in COMMANDS:
        subprocess.run([sys.executable, "-m", "shkobba_app", *shlex.split(command)], check=True)
    record_web_match()
    record_moves()
    for path in [path for pattern in REMADE for path in Path().rglob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    record(Path(sys.argv[1]))
