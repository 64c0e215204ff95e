"""The card table in examples/web. What is tested in a browser stands in browser/."""

import json
import os
import re
import shutil
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from javascript.fixtures import repackage
from javascript.running import CHROMIUM, QUICK_NODE, ROOT, node, served

from shkobba_env import Rules
from shkobba_eval import read_records

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("needs_node")]

HERE = ROOT / "tests/web"


def test_the_tables_matches_are_records_that_the_engine_accepts(exported, tmp_path):
    shutil.copytree(exported, tmp_path / "bot")
    module = shutil.copy(ROOT / "examples/web/match.mjs", tmp_path)
    records = node(HERE / "random_matches.mjs", module, 6)
    (file := tmp_path / "games.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert [game.winner for game in read_records(file)] == [each["winner"] for each in records]
    cuts = [each["cut"] for record in records for each in record["rounds"]]
    assert {cut and cut["choice"] for cut in cuts} == {"keep", "throw", None}


@pytest.mark.usefixtures("needs_chromium")
@pytest.mark.parametrize("browser", os.environ.get("BROWSERS", "chromium").split())
def test_in_a_browser(browser, table_with, exported, tmp_path, monkeypatch):
    rules = Rules(target=15, win_by=2, cut=False, queen_is_eight=True, last_card_shkobba=False)
    repackage(exported, tmp_path / "house", rules=rules)
    shutil.copytree(exported, tmp_path / "build/bot")  # An earlier export borrows its rules.
    monkeypatch.setenv("INIT_CWD", str(tmp_path))
    with (
        table_with("watched_bot.mjs") as table,
        table_with("stuck_bot.mjs") as stuck,
        table_with("watched_bot.mjs", tmp_path / "house") as house,
        served(ROOT / "tests/data/releases/1/export") as released,
    ):
        addresses = {"TABLE": table, "STUCK_TABLE": stuck, "RELEASED_TABLE": released}
        addresses["HOUSE_TABLE"] = house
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


@pytest.mark.parametrize("folder", [".", ROOT / "tests/data/releases/2/export"])
def test_the_server_says_how_to_get_a_current_export(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("INIT_CWD", str(tmp_path))
    command = ["node", ROOT / "examples/web/serve.mjs", folder, "0"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert run.returncode == 2
    assert "shkobba export hard" in run.stderr
