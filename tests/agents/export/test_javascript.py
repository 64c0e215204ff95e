"""loadBot in Node and in Chromium, and the reading of a view, against Python."""

import json
import random
import re
import shlex
import shutil
import subprocess
from contextlib import closing

import numpy as np
import pytest
from javascript.comparing import agreement, assert_plays_as, is_guessed
from javascript.running import QUICK_NODE, ROOT, moves_in, node, plain
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.agent import read_turn
from shkobba_agents.candidates import join, states_of
from shkobba_agents.loading.stored import load_networks
from shkobba_agents.paths import SHIPPED
from shkobba_agents.search.solver import is_solvable
from shkobba_env import Game, Move, Rules
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import CARD_TEXTS, move_text
from shkobba_env.formats.positions import read_legal, view_to_dict

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]


def test_node_has_pythons_moves_values_and_chances(answers, exported, on_graph, views):
    views = views[:1000]
    given = answers(exported, plain(views), level=None)
    assert_plays_as(on_graph, views, moves_in(given))

    candidates, probabilities, values = on_graph.assess(views)
    listed = [move for answer in given for move in answer["moves"]]
    assert [Move.parse(move["move"]).code for move in listed] == candidates.moves.tolist()
    assert np.abs([move["value"] for move in listed] - values).max() < 2e-3
    assert is_guessed(views).sum() > 100
    assert is_solvable(views).sum() > 50

    pairs = views["state"]["rules"]["players"] == 2
    odds, expected = load_networks(SHIPPED)[2].odds(), values[candidates.best(probabilities)]
    chances = np.array([answer["chance"] for answer in given])
    wanted = odds.winning_chances(states_of(views), expected)
    assert np.isclose(chances, wanted, atol=1e-3)[pairs].mean() > 0.995


@pytest.mark.usefixtures("needs_chromium")
def test_chromium_has_pythons_moves(answers, table_url, on_graph, views):
    assert_plays_as(on_graph, views[:100], moves_in(answers(table_url, plain(views[:100]))))


def test_the_solver_sees_ten_diamonds_and_the_last_cards_shkobba(answers, exported, on_graph):
    nine = "1d 2d 3d 4d 5d 6d 7d 8d 9d"
    cases = [
        view_with("10h 2c", "10d 10s", others="3c 4c", piles=piles, deck_size=0, rules=rules)
        for piles in ((nine, None), (None, nine))
        for rules in (Rules(), Rules(ten_diamonds_wins=False))
    ] + [
        view_with("5h 2c", "", others="5c 2s", deck_size=0, scores=(10, 10), rules=rules)
        for rules in (Rules(), Rules(last_card_shkobba=False), Rules(win_by=2))
    ]
    for view, answer in zip(cases, answers(exported, cases, level=None), strict=True):
        values = [move["value"] for move in answer["moves"]]
        np.testing.assert_allclose(values, on_graph.assess(read_turn(view)).values, atol=1e-3)


def test_an_export_plays_whole_matches_as_a_cmd_bot(exported, hard):
    command = shlex.join([*QUICK_NODE, str(ROOT / "examples/export_bot.mjs"), str(exported)])
    played = []
    with closing(load_agent(f"cmd:{command}")) as bot:
        for rules in (Rules(), Rules(players=4, target=5, win_by=2, cut=False)):
            game = Game(rules, seed=rules.players)
            while game.winner is None:
                view = game.view(game.turn)
                move = bot.choose(view)
                played.append((read_turn(view), str(move)))
                game.play(move)
    views, moves = zip(*played, strict=True)
    assert agreement(hard, join(views), moves).others <= 1


def test_a_view_as_people_write_it_reads_like_a_clean_one(answers, exported):
    clean = view_with("1d 7h 10c", "3s 4h 8d 9c")
    typed = {key: clean[key] for key in clean if key not in ("rules", "round", "winner", "cut")} | {
        "hand": ["k ♣️", " A♦", "\u200f\u0667H"],
        "table": ["Q♧", "jD", "4❤️", "۳s"],
        "moves": None,
        "legal": ["Ad", "7H:4h+3s", "Kc"],
        "app": {"id": 7},
    }
    first, second = answers(exported, [clean, typed], level=None)
    assert first["moves"] == second["moves"]


def test_the_queen_is_eight_in_every_field_where_the_rules_say_so(answers, exported):
    after = {"moves": ["9h"], "cut": {"card": "8d", "choice": "throw"}, "turn": 1}
    clean = view_with("8h 9s 2c", "8d 9h 3s 4h 5c", others="6c 7c", **after)
    typed = clean | {
        "hand": ["Qh", "Js", "2c"],
        "table": ["Qd", "Jh", "3s", "4h", "5c"],
        "moves": ["Jh"],
        "cut": {"card": "Qd", "choice": "throw"},
        "legal": None,
    }
    views = [clean, typed | {"rules": {"queen_is_eight": True}}, typed]
    in_numbers, eight, nine = answers(exported, views, level=None)
    assert eight["moves"] == in_numbers["moves"]
    assert [each["move"] for each in eight["moves"]] == ["2c", "8h:8d", "9s:9h"]
    assert [each["move"] for each in nine["moves"]] == ["2c", "8s:8h", "9h:9d"]


def test_a_lead_of_one_wins_only_where_the_rules_say_so(exported):
    scores = [[11, 10], [12, 10], [12, 13], [11, 11], [10, 3]]
    script = (
        f"const {{ winnerAt }} = await import({json.dumps((exported / 'bot.mjs').as_uri())});"
        f"console.log(JSON.stringify({scores}.map((s) => [winnerAt(s, 11), winnerAt(s, 11, 2)])));"
    )
    winners = node("--input-type=module", "--eval", script)
    assert winners == [[0, None], [0, 0], [1, None], [None, None], [None, None]]


BAD_VIEWS = [
    ({"hand": ["1d", "7h", "7x"]}, '"hand": "7x" is not a card'),
    ({"hand": ["1d", "7h", "3s"]}, "3s is there twice: in the hand and on the table"),
    ({"hand": "1d 7h 10c"}, '"hand": expected a list'),
    ({"table": ["3s"]}, "there are 37 cards, not 40"),
    ({"scores": [0, -1]}, '"scores": expected a whole number from 0 to 10000, not -1'),
    ({"scores": [11, 3]}, 'side 0 has won the match by 11 to 3, since "target" is 11'),
    ({"scores": [13, 11], "rules": {"win_by": 2}}, "side 0 has won the match"),
    ({"rules": {"win_by": 3}}, '"win_by": expected 1 or 2, not 3'),
    ({"rules": {"target": 52}}, '"target": expected a whole number from 1 to 51'),
    ({"rules": {"cut": False}, "cut": {"card": "1d", "choice": "keep"}}, '"cut" must be null'),
    ({"rules": {"player": 4}}, 'unknown rule "player"'),
    ({"rules": {"players": 3}}, '"players": expected 2 or 4, not 3'),
    ({"seat": 1}, "this is the view of seat 1, but it is seat 0's turn"),
    ({"starter": 1}, "don't fit seat 0's turn"),
    ({"last_capturer": 0}, '"last_capturer" is 0'),
    ({"moves": ["4h"]}, "only 0 cards were played"),
    ({"cut": {"card": "3s", "choice": "keep"}}, '"cut" says that 3s was kept'),
]


def test_a_bad_view_names_the_cause(answers, exported):
    good = view_with("1d 7h 10c", "3s 4h 8d 9c")
    cases = [(good | change, reason) for change, reason in BAD_VIEWS]
    plain_view = {key: each for key, each in good.items() if key not in ("moves", "rules")}
    diamonds = view_with(
        "2c",
        "3s",
        piles=("1h", "1d 2d 3d 4d 5d 6d 7d 8d 9d 10d"),
        deck_size=0,
        rules=Rules(ten_diamonds_wins=False),
    )
    cases += [
        (diamonds | {"rules": {}}, "side 1 has won the match by taking all ten diamonds"),
        (plain_view | {"history": []}, '"history" would be ignored. Did you mean "moves"?'),
        (plain_view | {"winBy": 2}, 'Did you mean "rules"?'),
    ]
    cases += [
        (None, "must be an object"),
        ({}, '"seat", "hand", "hand_sizes", "deck_size", "scores", '),
    ]
    given = answers(exported, [view for view, _ in cases])
    no_level, easy, medium = answers(exported, [good] * 3, ["expert", "easy", "medium"])
    for answer, (_, reason) in zip(given, cases, strict=True):
        assert answer["error"].startswith("ViewError: ")
        assert reason in answer["error"]
    assert 'not "expert"' in no_level["error"]
    assert {easy["move"], medium["move"]} <= set(good["legal"])


def spoilt(view, other, chance):
    """A view with one thing changed. It may still be a possible one."""
    view = json.loads(json.dumps(view))
    lists = [view["hand"], view["table"], *view["piles"]]
    key = chance.choice(list(view))
    match chance.randrange(7):
        case 0:
            view[key] = other[key]
        case 1:
            view[key] = chance.choice([None, 0, 1, 1.5, True, "1", [], [0, 0], {}])
        case 2:
            del view[key]
        case 3:
            card = chance.choice([None, *view["hand"], *view["table"], chance.choice(CARD_TEXTS)])
            view["cut"] = {"card": card, "choice": chance.choice(["keep", "throw", None])}
        case 4 if view["moves"]:
            view["moves"][chance.randrange(len(view["moves"]))] = chance.choice(
                [*view["moves"], *view["table"], *view["legal"]]
            )
        case 5:
            view["moves"] = view["moves"][chance.randrange(3) : chance.choice([None, -1, -2])]
        case _:
            source, target = chance.choice(lists), chance.choice(lists)
            if source and target:
                source[0], target[-1] = target[-1], source[0]
    return view


def test_javascript_refuses_the_views_that_python_refuses(answers, exported, views):
    chance, good = random.Random(0), plain(views[:1200])
    cases = [spoilt(view, chance.choice(good), chance) for view in good]
    refused = 0
    for view, answer in zip(cases, answers(exported, cases, entry="createBot"), strict=True):
        try:
            views = read_turn(view)
            listed = read_legal(view, views)
            legal = map(move_text, listed) if listed else view_to_dict(views[0])["legal"]
        except ShkobbaError as error:
            assert answer.get("error", "").startswith("ViewError"), (error, view)  # noqa: PT017
            refused += 1
        else:
            assert answer.get("move") in legal, (answer, view)
    assert 300 < refused < 900


RELEASED_CALLS = """
import { winnerAt } from "./bot.mjs";
/** @type {import("./bot.mjs").Rules} */
const rules = {
  players: 2, target: 11, last_card_shkobba: true, cut_shown: true, ten_diamonds_wins: true,
};
winnerAt([11, 3], rules.target);
/** @type {import("./bot.mjs").Rules} */
const newer = { ...rules, win_by: 2, cut: false, queen_is_eight: true };
"""


def test_the_examples_run_and_fit_the_type_declarations(exported, tmp_path):
    folder = shutil.copytree(exported, tmp_path / "app")
    (folder / "node_modules").symlink_to(ROOT / "node_modules", target_is_directory=True)
    pages = {"readme": folder / "README.md"}
    pages |= {name: ROOT / f"docs/{name}.md" for name in ("export", "onnx")}
    for name, page in pages.items():
        blocks = re.findall(r"```js\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
        (folder / f"{name}.mjs").write_text("\n".join(blocks), "utf-8")
    (folder / "calls.mjs").write_text(RELEASED_CALLS)
    (folder / "app.mjs").write_text("".join(f'await import("./{name}.mjs");' for name in pages))

    printed = subprocess.check_output([*QUICK_NODE, "app.mjs"], cwd=folder, text=True, timeout=120)
    first, easy, chance, again, loaded, _ = printed.split()
    assert {first, easy} <= {"2c", "7d:3s+4h", "10h"}
    assert (first, again, loaded, 0 < float(chance) < 1) == (*["7d:3s+4h"] * 3, True)
    compiler = "node node_modules/typescript/bin/tsc --noEmit --strict --allowJs --checkJs"
    options = "--skipDefaultLibCheck --module nodenext --target es2022"
    command = f"{compiler} {options} readme.mjs export.mjs onnx.mjs calls.mjs".split()
    typed = subprocess.run(command, cwd=folder, capture_output=True)
    assert typed.returncode == 0, typed.stdout.decode()
