"""An export's rules hold wherever a view, a record or a command leaves them out."""

import json
import re

import pytest
import quickjs
from command_line import shkobba
from javascript.fixtures import repackage
from positions_by_hand import view_with

from shkobba_agents import load_agent, rate_moves
from shkobba_agents.loading.house_rules import rules_for
from shkobba_app.server.players import Players
from shkobba_app.server.serving import answers_to
from shkobba_env import Game, Rules
from shkobba_env.errors import ShkobbaError

pytestmark = pytest.mark.slow

HOUSE = Rules(target=21, win_by=2, cut=False, queen_is_eight=True)
FIVE = dict(list(Rules().to_dict().items())[:5])

QUEEN = view_with("8d", "3s 5h 9c 6d") | {"hand": ["Qd"], "rules": None, "legal": None}
AS_EIGHT, AS_NINE = "8d:3s+5h", "9d:9c"
RECORD = {
    "version": 1,
    "rounds": [{"table": QUEEN["table"], "deals": [[["Qd", "1h", "1s"], None]], "moves": []}],
}


@pytest.fixture(scope="module")
def house(exported, tmp_path_factory):
    repackage(exported, folder := tmp_path_factory.mktemp("house"), rules=HOUSE)
    return folder


@pytest.fixture(scope="module")
def script(house):
    engine = quickjs.Context()
    engine.eval((house / "shkobba.js").read_text("utf-8"))
    return lambda code: json.loads(engine.eval(f"JSON.stringify(Shkobba.{code})"))


def test_the_script_and_the_server_lay_a_lines_rules_over_the_exports(house, script):
    cases = [
        (QUEEN, AS_EIGHT),
        (QUEEN | {"rules": FIVE, "scores": [11, 10], "level": "expert"}, AS_EIGHT),
        (QUEEN | {"rules": {"queen_is_eight": False}}, AS_NINE),
        (QUEEN | {"scores": [22, 20]}, "not_to_move"),
        (Game(seed=0).view(0) | {"legal": ["keep"]}, "keep"),  # Python's views name every rule.
        ({"record": RECORD, "legal": ["Qd:3s+5h"]}, AS_EIGHT),
    ]
    lines = [json.dumps(line) for line, _ in cases]
    called = [json.loads(script(f"call({json.dumps(line)})")) for line in lines]
    served = answers_to(Players(house, 0), [line.encode() for line in lines])
    for answers in (called, served):
        assert [each.get("move") or each["code"] for each in answers] == [it for _, it in cases]


def test_the_rules_that_the_package_offers_are_the_exports_and_read_letters(script):
    assert script("BOT.rules") == HOUSE.to_dict()
    assert script('legalMoves(["Kd", "Ah"], ["Ks", "1c"])') == ["1h:1c", "10d:10s"]
    assert script('legalMoves(["Qd"], ["8c", "9c"])') == ["8d:8c"]
    assert script('legalMoves(["Qd"], ["8c", "9c"], { queen_is_eight: false })') == [AS_NINE]
    assert [script(f"winnerAt({each})") for each in ("[21, 20]", "[12, 3]", "[21, 3]")] == [
        None,
        None,
        0,
    ]
    position = {"turn": 0, "hands": [["Qd"], [None]], "deck": [], "table": ["8C"]}
    position |= {"piles": [[], []], "shkobbas": [0, 0], "last_capturer": None}
    after = script(f'playCard({json.dumps(position)}, "8d:Qc")')
    assert (after["hands"], after["piles"][0], after["shkobbas"]) == (
        [[], [None]],
        ["8c", "8d"],
        [1, 0],
    )


@pytest.mark.parametrize("part", ["", "policy.onnx"])
def test_python_plays_by_them(house, part):
    agent = load_agent(house / part)
    assert str(agent.choose(QUEEN)) == str(rate_moves(agent, QUEEN)[0].move) == AS_EIGHT
    assert agent.act([QUEEN]) == agent.act([QUEEN | {"hand": ["8d"]}])


def test_hint_and_replay_play_by_them(house, tmp_path):
    def advised(*arguments):
        return json.loads(shkobba("hint", *arguments, "--agent", house, "--json").out)[0]["move"]

    (view := tmp_path / "view.json").write_text(json.dumps(QUEEN))
    (record := tmp_path / "game.json").write_text(json.dumps(RECORD))
    typed = "--hand", "Qd", "--table", "3s 5h 9c 6d"
    assert advised(view) == advised(record) == advised(*typed, "--scores", "15-12") == AS_EIGHT
    assert advised(*typed, "--rule", "queen_is_eight=false") == AS_NINE
    assert shkobba("replay", record, "--agent", house).status == 0
    assert shkobba("replay", record, "--rule", "cut=false").status == 0
    assert 'would fit with {"cut": false}' in shkobba("replay", record).err


def test_the_readme_and_the_types_give_them(house):
    readme = (house / "README.md").read_text("utf-8")
    assert "| `win_by` | 1 or 2 | 2 |" in readme
    assert "the queen 8 and the jack 9" in readme
    assert not re.search(r"rules: \{", readme)  # Its example does not override them.


def test_exports_that_disagree_need_to_be_told(house, exported):
    assert rules_for(["hard", "greedy"], {"players": 4}) == Rules(players=4)
    assert rules_for([f"greedy+{house}", load_agent(house)], {"cut": True}).win_by == 2
    with pytest.raises(ShkobbaError, match=r"different rules.* win_by \(2 or 1\) and queen"):
        rules_for([house, exported], {"target": 11, "cut": True})
    assert rules_for([house, exported], Rules(4)) == Rules(4)
