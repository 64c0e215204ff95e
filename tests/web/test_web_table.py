"""The card table in examples/web. What is tested in a browser stands in browser/."""

import os
import re
import shutil
import subprocess
from dataclasses import asdict
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from javascript.running import CHROMIUM, QUICK_NODE, ROOT, node, served

from shkobba_env import Game
from shkobba_env.formats.positions import read_view, view_to_dict

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

HERE = ROOT / "tests/web"


def test_the_tables_rules_are_the_engines(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "bot")
    module = shutil.copy(ROOT / "examples/web/match.mjs", tmp_path)
    steps = node(HERE / "random_matches.mjs", module, 6)
    assert sum(bool(step["ending"]) for step in steps) > 12
    assert {len(step["view"]["hand_sizes"]) for step in steps} == {2, 4}
    for step, following in zip(steps, [*steps[1:], None], strict=True):
        del step["position"]["last"]
        leftovers = step["after"].pop("last")["leftovers"]
        game = Game.from_position(step["position"], seed=0)
        assert view_to_dict(read_view(step["view"])[0]) == game.view(game.turn)
        assert not {"deck", "hands"} & set(step["view"])
        assert sorted(step["legal"]) == sorted(map(str, game.legal_moves()))
        game.play(step["move"])
        if ending := step["ending"]:
            result = asdict(game.rounds[0])
            by_side = {key: list(result[key]) for key in ("points", "shkobbas")}
            assert ending["result"] == result | by_side
            assert (ending["scores"], ending["winner"]) == (list(game.scores), game.winner)
            assert game.winner is not None or following["position"]["starter"] == game.turn
        else:
            assert Game.from_position(step["after"]).position() == game.position()
            assert leftovers == []


@pytest.mark.usefixtures("needs_chromium")
@pytest.mark.parametrize("browser", os.environ.get("BROWSERS", "chromium").split())
def test_in_a_browser(browser, table_with):
    with (
        table_with("watched_bot.mjs") as table,
        table_with("stuck_bot.mjs") as stuck,
        served(ROOT / "tests/data/releases/1/export") as released,
    ):
        addresses = {"TABLE": table, "STUCK_TABLE": stuck, "RELEASED_TABLE": released}
        programs = {"BROWSER_NAME": browser, "CHROMIUM": CHROMIUM}
        run = subprocess.run(
            [*QUICK_NODE, HERE / "browser/all.mjs"],
            env=os.environ | addresses | programs | {"NODE_OPTIONS": "--test-reporter=spec"},
            capture_output=True,
            encoding="utf-8",
            timeout=1200,
        )
    print(run.stdout, run.stderr)
    assert run.returncode == 0
    assert re.search(r"pass [1-9]", run.stdout)


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/?level=easy", 200),
        ("/bot/lib/weights.mjs", 200),
        ("/bot/README.md", 404),
        ("/../bot.mjs", 404),
        ("/bot/lib/../bot.mjs", 404),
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
