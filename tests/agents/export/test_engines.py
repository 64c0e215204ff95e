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
  const round = { table: ["3s", "4h", "8c", "9d"], deals: [[null, ["1h", "2h", "Kd"]]] };
  const record = { version: 1, rounds: [{ ...round, moves: ["7d:4h+3s"] }] };
  const unfit = await bot.review(record, { seat: 1 }).catch(String);
  const recorded = [unfit, bundle.viewOf({ ...record, rules: { cut: false } }).legal];
  return { matches: [two, four], reasons: moves.map(({ reasons }) => reasons), refusal, recorded };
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
    unfit, legal = in_node["recorded"]
    assert ('would fit with {"cut": false}' in unfit, legal) == (True, ["1h", "2h", "10d"])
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


def test_a_call_can_be_cancelled_needs_no_timer_and_obeys_its_view(exported):
    view = view_with("2c 5h 6s", "8c 9d 10h 10s")
    told = node(SCRIPTS / "calls.mjs", exported, stdin=view)
    assert (told["cancelled"], told["cancelledBefore"]) == ("too slow", "AbortError")
    assert (told["noSignal"], told["badLevel"]) == ("TypeError", "RangeError")
    assert told["underFakeTimers"] in view["legal"]
    assert told["inView"] == told["asOption"]
    assert (len(set(told["inView"])), len(set(told["overridden"]))) == (3, 1)


COMMON_JS_APP = """
import { BOT, call, createBot, viewOf, type GameRecord } from "shkobba-bot";

const record: GameRecord = { version: 1, rules: BOT.rules, rounds: [{ cut: { card: "7d" } }] };
const { signal } = new AbortController();
const moved: Promise<string> = createBot().choose(viewOf(record), { signal });
moved.then((move) => console.log(JSON.stringify([move, call(JSON.stringify({ record }))])));
"""


def test_a_typescript_app_in_commonjs_imports_it(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "node_modules/shkobba-bot")
    (tmp_path / "app.cts").write_text(COMMON_JS_APP)
    options = "--strict --module node16 --target es2022 --skipDefaultLibCheck app.cts"
    command = ["node", ROOT / "node_modules/typescript/bin/tsc", *options.split()]
    typed = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert typed.returncode == 0, typed.stdout
    command = ["node", "--no-experimental-require-module"]
    assert node(tmp_path / "app.cjs", command=command) == ["keep", '{"move":"keep"}']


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
