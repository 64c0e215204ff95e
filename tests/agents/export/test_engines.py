"""createBot in the places where apps run it: five engines, and a TypeScript app built by Vite."""

import json
import re
import shutil
import subprocess

import pytest
from javascript.comparing import agreement
from javascript.fixtures import repackage
from javascript.running import ROOT, SCRIPTS, node, printed_by, script_of
from positions_by_hand import view_with

from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import join
from shkobba_agents.specs import AgentSpec
from shkobba_app.server.players import Players
from shkobba_app.server.serving import answers_to
from shkobba_env import Game, Rules

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

APP = """
import * as bundle from %s;
import { playMatch } from %s;

async function main() {
  const [hard, expert] = [{ level: "hard" }, { level: "expert", worlds: 2 }];
  const two = await playMatch(bundle, { target: 5, win_by: 2 }, [hard, expert]);
  const seats = [hard, { level: "easy" }, expert, { level: "medium" }];
  const four = await playMatch(bundle, { target: 2 }, seats);

  const bot = bundle.createBot();
  const { view } = two.turns[1];
  const typed = { ...view, hand: view.hand.map((card) => `\\u200f ${card.toUpperCase()}`) };
  const { moves } = await bot.assess(typed);
  const error = await bot.choose({ ...view, hand: ["7x"] }).catch((thrown) => thrown);
  const refusal = [error instanceof bundle.ViewError, error instanceof Error, String(error)];
  return { matches: [two, four], reasons: moves.map(({ reasons }) => reasons), refusal };
}
main().then(JSON.stringify, (error) => JSON.stringify(error.stack)).then(print);
"""


@pytest.fixture(scope="module")
def play_in(exported, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    modules = (json.dumps(str(path)) for path in (exported / "index.mjs", SCRIPTS / "matches.mjs"))
    (folder / "app.mjs").write_text(APP % tuple(modules))
    script = script_of(folder / "app.mjs")
    return lambda engine: printed_by(engine, script, folder)


@pytest.fixture(scope="module")
def in_node(play_in):
    return play_in("Node")


def test_whole_matches_are_legal_and_hard_plays_as_pythons(in_node, hard):
    for match in in_node["matches"]:
        turns = match["turns"]
        assert len(turns) >= 37
        assert match["scores"][match["winner"]] >= turns[0]["view"]["rules"]["target"]
        for turn in turns:
            assert turn["move"] in map(str, Game.from_view(turn["view"]).legal_moves())
        own = [turn for turn in turns if turn["options"] == {"level": "hard"}]
        views = join([read_turn(turn["view"]) for turn in own])
        assert agreement(hard, views, [turn["move"] for turn in own]).others <= 1
    assert in_node["refusal"][:2] == [True, True]
    assert in_node["refusal"][2].startswith('ViewError: "hand": "7x" is not a card')


@pytest.mark.parametrize("engine", ["Node --jitless", "QuickJS", "Hermes", "Chromium"])
def test_every_engine_plays_the_same_matches(engine, play_in, in_node, request):
    if engine == "Chromium":
        request.getfixturevalue("needs_chromium")
    assert play_in(engine) == in_node


def test_the_manuals_example_of_a_native_app_runs(exported, monkeypatch, capsys):
    page = (ROOT / "docs/export.md").read_text("utf-8")
    monkeypatch.chdir(exported.parent)
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(code, {"view": view_with("2c 7d 10h", "3s 4h 8c 9d")})
    assert capsys.readouterr().out == '{"move":"7d:3s+4h"}\n'


@pytest.mark.parametrize("engine", ["QuickJS", "Hermes"])
def test_the_classic_script_answers_at_once_with_no_promise_or_timer(engine, exported, tmp_path):
    line = json.dumps(view_with("2c 7d 10h", "3s 4h 8c 9d") | {"level": "expert"})
    script = (exported / "shkobba.js").read_text("utf-8")
    bare = f"Promise = setTimeout = undefined;\n{script}print(Shkobba.call({json.dumps(line)}));"
    assert printed_by(engine, bare, tmp_path) == {"move": "7d:3s+4h"}


HOUSE_APP = """
const { createBot, call } = require("@studio/bot");
const view = JSON.parse(require("fs").readFileSync(0));
const under = (rules) => JSON.parse(call(JSON.stringify({ ...view, rules })));
createBot().choose(view).then((move) => console.log(JSON.stringify([move, under({ target: 11 })])));
"""


def test_a_named_package_is_required_and_the_exports_rules_fill_a_views_gaps(exported, tmp_path):
    """A lead of 15 to 3 has won a match to 11, but not one to 21."""
    folder = tmp_path / "node_modules/@studio/bot"
    repackage(exported, folder, name="@studio/bot", rules=Rules(target=21))
    assert json.loads((folder / "package.json").read_text())["name"] == "@studio/bot"
    (tmp_path / "app.cjs").write_text(HOUSE_APP)
    view = view_with("2c 7d 10h", "3s 4h 8c 9d") | {"scores": [15, 3], "rules": {}}
    # As under Jest, `require` cannot load a module here.
    command = ["node", "--no-experimental-require-module"]
    move, finished = node(tmp_path / "app.cjs", stdin=view, command=command)
    assert (move, finished["code"]) == ("7d:3s+4h", "not_to_move")
    assert 'by 15 to 3, since "target" is 11' in finished["error"]


def test_a_view_from_python_keeps_its_rules_in_an_export_that_has_others(exported, tmp_path):
    """11 to 10 has won a match, unless it must be won by two."""
    repackage(exported, tmp_path, rules=Rules(win_by=2, cut=False))
    at_the_cut = Game(seed=0).view(0)
    won = view_with("2c 7d 10h", "3s 4h 8c 9d") | {"scores": [11, 10]}
    lines = [json.dumps(view) for view in (at_the_cut, won, won | {"rules": {"target": 11}})]
    script = (tmp_path / "shkobba.js").read_text("utf-8")
    script += f'print("[" + {json.dumps(lines)}.map((line) => Shkobba.call(line)) + "]");'
    cut, finished, going_on = printed_by("QuickJS", script, tmp_path)
    assert cut.get("move") in ("keep", "throw")
    assert (finished.get("code"), going_on.get("move")) == ("not_to_move", "7d:3s+4h")
    served = answers_to(Players(AgentSpec.parse(str(tmp_path)), 0), [*map(str.encode, lines)])
    assert [each.get("move") for each in served] == [cut["move"], None, "7d:3s+4h"]


@pytest.mark.usefixtures("needs_chromium")
def test_a_strict_typescript_app_runs_under_vite_in_development_and_production(exported, tmp_path):
    app = shutil.copytree(SCRIPTS / "vite_app", tmp_path / "app")

    def run(*command):
        done = subprocess.run(command, cwd=app, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stdout + done.stderr

    run("npm", "install", "--install-links", "--offline", "--no-audit", "--no-fund", exported)
    assert not (app / "node_modules/shkobba-bot").is_symlink()
    run("node", ROOT / "node_modules/typescript/bin/tsc")

    for shown in node(SCRIPTS / "under_vite.mjs", app).values():
        assert shown["text"] == "7d:3s+4h takes_hayya 7d:3s+4h ViewError"
        assert not [url for url in shown["fetched"] if url.endswith((".onnx", ".wasm", ".json"))]
