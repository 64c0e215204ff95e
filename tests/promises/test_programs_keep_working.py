"""A program that follows the last release's docs keeps working, and seeds keep their meaning."""

import re
import runpy
import shlex
import shutil
import subprocess
import sys

import pytest
import typer.main
from command_line import shkobba
from javascript.fixtures import exported, needs_node  # noqa: F401
from javascript.running import ROOT
from promises.recording import games_digest
from promises.releases import LAST, RELEASES

from shkobba_app.cli import build_app

PAGES = RELEASES[LAST] / "pages"
COMMANDS = (RELEASES[LAST] / "commands.txt").read_text().splitlines()
WALKTHROUGHS = sorted((RELEASES[LAST] / "walkthroughs").glob("*.md"))


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(PAGES.glob("*.py")), ids=lambda page: page.stem)
def test_the_python_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(page), run_name="__main__")


@pytest.mark.slow
@pytest.mark.usefixtures("needs_node")
@pytest.mark.parametrize("page", sorted(PAGES.glob("*.mjs")), ids=lambda page: page.stem)
def test_the_javascript_of_a_page_runs_on_a_new_export(page, exported, tmp_path):  # noqa: F811
    app = shutil.copytree(exported, tmp_path / "app")
    (modules := tmp_path / "node_modules").mkdir()
    (modules / "shkobba-bot").symlink_to(exported)
    (modules / "onnxruntime-web").symlink_to(ROOT / "node_modules/onnxruntime-web")
    command = ["node", "--liftoff-only", shutil.copy(page, app / "page.mjs")]
    assert subprocess.check_output(command, cwd=app, text=True).startswith("7d:3s+4h\n")


@pytest.mark.slow
@pytest.mark.parametrize("number", [LAST])
@pytest.mark.parametrize(
    "bot",
    [
        "py:examples/bot.py:Collector",
        f"cmd:{shlex.quote(sys.executable)} examples/bot.py",
        "py:examples/flat_monte_carlo.py:FlatMonteCarlo:worlds=2",
        "py:examples/openspiel_ismcts.py:Ismcts:simulations=2",
    ],
    ids=["class", "program", "search", "openspiel"],
)
def test_an_example_bot_plays(release, bot):
    run = shkobba("eval", bot, "greedy", "--rounds", 2, "--workers", 1)
    assert run.status == 0, run.err


def is_understood(line):
    """Whether the command exists and takes these arguments. It is not run."""
    _, name, *arguments = shlex.split(line)
    command = typer.main.get_command(build_app()).commands.get(name)
    try:
        return bool(command and command.make_context(name, arguments))
    except Exception:
        return False


def test_every_command_line_of_the_docs_is_understood():
    assert [line for line in COMMANDS if not is_understood(line)] == []
    assert len(COMMANDS) > 30
    assert not is_understood("shkobba eval hard greedy --no-such-flag")


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_every_command_line_of_a_walkthrough_is_understood(page):
    lines = re.findall(r"(?m)^shkobba .*", page.read_text("utf-8"))
    assert [line for line in lines if not is_understood(line)] == []
    assert len(lines) > 3


def test_the_same_seeds_give_the_same_games(recorded):
    assert games_digest() == recorded("played")["games"]


def test_the_package_runs_as_a_command():
    command = [sys.executable, "-m", "shkobba_app", "eval", "--help"]
    assert "--rounds" in subprocess.check_output(command, text=True)
