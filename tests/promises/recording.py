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
    "precision=float32 optimiser=adam"  # SOAP's checkpoints are large, so only one run has it.
)
PLAIN = f"quickstart {TINY} network.hidden=[2]"
LEAGUE = (
    f"quickstart {TINY} play.goal=match network.hidden=[4] network.averaging=0.9 league.share=0.5 "
    "league.opponents=[past,counter] league.past_every=1000 league.past_kept=2"
)
SEARCH = "method=search search.simulations=4 search.batch=32 search.batches=2 search.buffer=100"
HANDICAPPED = "runs/ppo:strength=40"
SMALL = "network.hidden=[2] checkpoints.kept=1 precision=float32"
ENDGAME = f"endgame steps=600 play.rounds=50 {SMALL}"
HOUSE_FLAGS = "--target 21 --rule cut=false --rule win_by=2 --rule queen_is_eight=true"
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
    f"train imitation steps=200 {SMALL} imitation.records=two-players.jsonl "
    "imitation.batch=32 imitation.batches=2 evaluation.rounds=8 evaluation.final_rounds=8 "
    "optimiser=adam --out runs/imitation",
    f"train {PLAIN} league.share=0.5 'league.opponents=[\"{HANDICAPPED}\"]' "
    "'evaluation.opponents=[\"hard:strength=85\"]' --out runs/handicaps",
    f"train {ENDGAME} --out runs/endgame",
    f"train {ENDGAME} optimiser=adam play.position=position.json --out runs/own-position",
    f"exploit hard --method train {TINY} network.hidden=[2] --out runs/response",
    f"sweep {PLAIN} ppo.entropy=0.03,0 --seeds 2 --jobs 1 --out sweep",
    "compare sweep --report comparison",
    "export runs/lookahead --out export",
    f"export runs/lookahead runs/search {HOUSE_FLAGS} --name house-bot --out house-export",
    "insights greedy --matches 200 --out insights",
    "eval hard py:examples/bot.py:Collector export:level=easy --rounds 4 --workers 1 "
    "--report bots-report",
    "eval greedy counter runs/ppo --rounds 40 --workers 1 --report report",
    f"eval greedy {HANDICAPPED} easy --rounds 8 --workers 1 --report handicaps-report",
]
REMADE = ("*.html", "*.svg", "*.pdf", ".lock", "__pycache__", "vectors.json", "shkobba.js")
"""Files that no command reads."""
AGENTS = [
    *("hard", "hard:goal=round", "hard:solver=false", "hard:history=false", "export"),
    *("runs/ppo", "runs/lookahead", "runs/search", "runs/imitation"),
    *("runs/own-body:trust=true", "runs/own-model:trust=true"),
    *("easy", "hard:sample=true", "hard:within=0.2", "expert:worlds=16", "greedy:solver=true"),
    *("hard:search=mcts,simulations=16", "hard:search=rollouts,worlds=16", "runs/ppo:level=hard"),
]
RULES = [
    Rules(players, target, *switches)
    for players, target, *switches in product((2, 4), (11, 21), *[(True, False)] * 3)
]
HOUSE_RULES = {"win_by": 2, "cut": False, "queen_is_eight": True, "last_card_shkobba": False}
SAVE_A_WEB_MATCH = """
import { viewOf } from "./bot/index.mjs";
import { newMatch, positionOf, withMove } from "./match.mjs";
import { save } from "./storage.mjs";
let match = { ...newMatch({ players: 4, target: 21 }), first_round: 3, starting_scores: [12, 5] };
for (let moves = 0; moves < 15; moves++) match = withMove(match, viewOf(match).legal.at(-1));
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
        last = [batch.game(0).position(), batch.game(1).view(1)]
        for each in last:  # A later release may write more rules than the five that vary here.
            each["rules"] = dict(list(each["rules"].items())[:5])
        digest.update(json.dumps(last).encode())
    return digest.hexdigest()


def record_programs():
    """The examples and walkthroughs, each page's code as one script a language, its commands."""
    shutil.copytree(CHECKOUT / "examples", "examples", ignore=shutil.ignore_patterns("web"))
    Path("pages").mkdir()
    commands = []
    for page in [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]:
        text = re.sub(r"(?s)<!-- not run\b.*?```.*?```", "", page.read_text("utf-8"))
        for language, suffix in (("python", "py"), ("js", "mjs")):
            if blocks := re.findall(rf"(?ms)^```{language}\n(.*?)^```", text):
                Path(f"pages/{page.stem.lower()}.{suffix}").write_text("\n".join(blocks), "utf-8")
        for block in re.findall(r"(?ms)^```sh\n(.*?)^```", re.sub(r"\\\n *", "", text)):
            commands += re.findall(r"(?m)^(?:\.venv/bin/)?(shkobba .*?)(?: +[#>].*)?$", block)
    shutil.copytree(CHECKOUT / "docs/walkthroughs", "walkthroughs")
    Path("commands.txt").write_text("".join(f"{each}\n" for each in dict.fromkeys(commands)))


def record_position():
    """The start of the fifth deal of a greedy round."""
    game, agent = Game(seed=1), load_agent("greedy")
    while game.view(game.turn)["deck_size"] > 6:
        game.play(agent.choose(game.view(game.turn)))
    Path("position.json").write_text(json.dumps(game.position()) + "\n")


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
    house = {"target": 21, "cut": False, "win_by": 2, "queen_is_eight": True}
    housed = [("house-export", players, house) for players in (2, 4)]
    played = {
        "games": games_digest(),
        "moves": {spec: moves_of(spec, views) for spec in AGENTS},
        "matches": [
            match_of(spec, {"players": players, **rules}, seed)
            for seed, (spec, players, rules) in enumerate([*settings, *housed])
        ],
    }
    Path("played.json").write_text(json.dumps(played, indent=1) + "\n")


def record(folder):
    folder.mkdir(parents=True)
    os.chdir(folder)
    record_programs()
    record_position()
    for command in COMMANDS:
        subprocess.run([sys.executable, "-m", "shkobba_app", *shlex.split(command)], check=True)
    Path("recorded-with.txt").write_text("".join(f"{each}\n" for each in COMMANDS))
    record_web_match()
    record_moves()
    for path in [path for pattern in REMADE for path in Path().rglob(pattern)]:
        shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    record(Path(sys.argv[1]))
