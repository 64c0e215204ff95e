"""The card table in examples/web."""

import shutil
import subprocess
from dataclasses import asdict
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from javascript.running import ROOT, node

from shkobba_env import Game
from shkobba_env.formats.positions import read_view, view_to_dict

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

HERE = ROOT / "tests/web"


def test_the_tables_rules_are_the_engines(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "bot")
    module = shutil.copy(ROOT / "examples/web/match.mjs", tmp_path)
    steps = node(HERE / "random_matches.mjs", module, 6)
    assert sum(bool(step["ending"]) for step in steps) > 12
    for step in steps:
        game = Game.from_position(step["position"], seed=0)
        assert view_to_dict(read_view(step["view"])[0]) == game.view(game.turn)
        assert "deck" not in step["view"]
        assert "hands" not in step["view"]
        assert sorted(step["legal"]) == sorted(map(str, game.legal_moves()))
        game.play(step["move"])
        if ending := step["ending"]:
            result = asdict(game.rounds[0])
            by_side = {key: list(result[key]) for key in ("points", "shkobbas")}
            assert ending["result"] == result | by_side
            assert (ending["scores"], ending["winner"]) == (list(game.scores), game.winner)
            assert game.winner is not None or ending["next"]["starter"] == game.turn
        else:
            assert Game.from_position(step["after"]).position() == game.position()


@pytest.mark.usefixtures("needs_chromium")
def test_a_person_can_play_it_by_keyboard_and_by_touch(table_url):
    by_way = node(HERE / "play_table.mjs", table_url)
    assert_played_properly(by_way["keyboard"], whole_match=True)
    assert_played_properly(by_way["touch"], whole_match=False)


def assert_played_properly(seen, whole_match):
    assert (seen["faults"], seen["overflows"]) == ([], False)

    scores, shkobbas = [0, 0], 0
    for shown in seen["rounds"]:
        cards, diamonds, hayya, _, sweeps = shown["counts"]
        if "Ten diamonds" not in shown["title"]:
            assert (sum(cards), sum(diamonds), sum(hayya)) == (40, 10, 1)
        scores = [score + points for score, points in zip(scores, shown["points"], strict=True)]
        assert shown["scores"] == scores
        shkobbas += sum(sweeps)
    assert seen["cheers"] == shkobbas
    if whole_match:
        title = seen["rounds"][-1]["title"]
        assert "Ten diamonds" in title or max(scores) >= 11
        assert "Ten diamonds" in title or ("You win" in title) == (scores[0] > scores[1])


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/?level=easy", 200),
        ("/bot/policy.onnx", 200),
        ("/bot/README.md", 404),
        ("/../bot.mjs", 404),
        ("/bot/%2e%2e/bot/bot.mjs", 404),
        ("/constructor/bot.mjs", 404),
    ],
)
def test_the_server_gives_out_the_page_and_nothing_else(table_url, path, status):
    address = urlsplit(table_url)
    assert address.hostname == "127.0.0.1"
    connection = HTTPConnection(address.netloc, timeout=30)
    connection.request("GET", path)
    assert connection.getresponse().status == status
    connection.close()


def test_the_server_says_how_to_get_an_export(tmp_path):
    command = ["node", ROOT / "examples/web/serve.mjs", tmp_path, "0"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert run.returncode == 2
    assert "shkobba export hard" in run.stderr
