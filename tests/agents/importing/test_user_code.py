"""Users' files: each gets its own neighbours, whatever they are called, and takes settings."""

import pickle
import subprocess
import sys
from textwrap import dedent

import pytest
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.external.command_line import split_command
from shkobba_agents.importing.user_code import imported
from shkobba_agents.loading.specs import AgentSpec
from shkobba_env import ShkobbaError

BOT = """
{before}
class Bot:
    def choose(self, view):
        {inside}
        return view["legal"][PLACE]
"""


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(name, source):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(dedent(source))

    return write


def move_of(bot):
    return str(bot.choose(view_with("1d 2d 3d")))


@pytest.mark.parametrize(
    ("neighbour", "before", "inside"),
    [
        ("strategy.py", "from strategy import PLACE", ""),
        ("strategy.py", "", "import strategy; PLACE = strategy.PLACE"),
        ("strategy.py", "import importlib", "PLACE = importlib.import_module('strategy').PLACE"),
        ("kit/strategy.py", "import kit.strategy; PLACE = kit.strategy.PLACE", ""),
        ("kit/__init__.py", "from kit import PLACE", ""),
        (
            "lib/strategy.py",
            "import os, sys; sys.path.insert(0, os.path.join(os.path.dirname(__file__), 'lib'))",
            "from strategy import PLACE",
        ),
    ],
)
def test_two_bots_each_get_their_own_modules(write, neighbour, before, inside):
    for place, folder in enumerate("ab"):
        write(f"{folder}/bot.py", BOT.format(before=before, inside=inside))
        write(f"{folder}/{neighbour}", f"PLACE = {place}")
    first, second = load_agent("py:a/bot.py:Bot"), load_agent("py:b/bot.py:Bot")
    assert [move_of(second), move_of(first), move_of(second)] == ["2d", "1d", "2d"]


def test_a_module_of_the_current_folder_keeps_its_neighbours_too(write):
    for place, folder in enumerate(("a/", "")):
        write(f"{folder}mine.py", BOT.format(before="from my_way import PLACE", inside=""))
        write(f"{folder}my_way.py", f"PLACE = {place}")
    try:
        assert [move_of(load_agent(f"py:{m}:Bot")) for m in ("a/mine.py", "mine")] == ["1d", "2d"]
    finally:
        del sys.modules["mine"], sys.modules["my_way"]


@pytest.mark.parametrize("name", ["my-bot.py", "bot v1.2.py", "random.py", "2024.py", "شكبة.py"])
def test_a_file_may_have_any_name_and_a_plain_folder_hides_no_library(write, name):
    write("numpy/notes.txt", "")
    write(
        name,
        BOT.format(before="import numpy, random; random.Random; PLACE = numpy.int8(2)", inside=""),
    )
    assert move_of(load_agent(f"py:{name}:Bot")) == "3d"


@pytest.mark.slow
def test_another_process_can_unpickle_a_bot(write):
    write("a/bot.py", BOT.format(before="from strategy import PLACE", inside=""))
    write("a/strategy.py", "PLACE = 2")
    script = (
        "import pickle, sys; bot, view = pickle.load(sys.stdin.buffer); print(bot.choose(view))"
    )
    sent = pickle.dumps((load_agent("py:a/bot.py:Bot"), view_with("1d 2d 3d")))
    assert (
        subprocess.check_output([sys.executable, "-c", script], input=sent, cwd="/").strip()
        == b"3d"
    )


def test_a_file_that_is_missing_or_fails_is_explained(write, tmp_path):
    with pytest.raises(ShkobbaError, match=f"No such file: {tmp_path}/nets/mine.py"):
        imported("nets/mine.py:Net", "model")
    write("broken.py", "1 / 0")
    with pytest.raises(ShkobbaError, match="ZeroDivisionError"):
        imported("broken.py:Net", "model")


def test_a_bots_files_are_its_own_and_the_neighbours_that_it_imports(write):
    write("a/bot.py", "import json, strategy")
    write("a/strategy.py", "from kit import tables")
    write("a/kit/tables.py", "from . import more")
    for name in ("a/kit/more.py", "a/unused.py", "model.bin"):
        write(name, "")
    files = AgentSpec.parse("py:a/bot.py:Bot:model=model.bin").files()
    wanted = ["a/bot.py", "a/strategy.py", "a/kit/tables.py", "a/kit/more.py", "model.bin"]
    assert [file.as_posix() for file in files] == wanted


def test_an_installed_librarys_imports_are_not_followed():
    assert [file.name for file in AgentSpec.parse("py:json:Bot").files()] == ["__init__.py"]


def test_settings_go_to_the_constructor_with_their_types(write):
    write(
        "bot.py",
        """
        from pathlib import Path
        from shkobba_agents import Agent
        class Mine(Agent):
            def __init__(self, seed, n: int, model: Path, rate=0.1, name="", any=None, **rest):
                self.got = [seed, n, model, rate, name, any, rest]
            def act(self, views): ...
        """,
    )
    spec = "py:bot.py:Mine:n=1e3,model=runs/a.pt,rate=1,name=007,any=True,more=2.5"
    got = "[4, 1000, PosixPath('runs/a.pt'), 1.0, '007', True, {'more': 2.5}]"
    assert repr(load_agent(spec, seed=4).got) == got


@pytest.mark.parametrize(
    ("settings", "outcome"),
    [
        ("place=2", "3d"),
        ("place=1,history=false", "2d"),
        ("plase=2", 'no setting "plase".*place'),
        ("place=x", "place=x is wrong"),
        ("solver=true", "missing 1 required"),
    ],
)
def test_a_bot_takes_its_own_settings_and_the_common_ones(write, settings, outcome):
    write(
        "bot.py",
        """
        class Bot:
            def __init__(self, place: int):
                self.place = place
            def choose(self, view):
                return view["legal"][self.place]
        """,
    )
    if len(outcome) == 2:
        assert move_of(load_agent(f"py:bot.py:Bot:{settings}")) == outcome
    else:
        with pytest.raises(ShkobbaError, match=outcome):
            load_agent(f"py:bot.py:Bot:{settings}")


def test_a_windows_path_keeps_its_backslashes():
    words = split_command(r'C:\bots\a.exe "D:\my bots\b.js" ' + r"'\\host\c'", windows=True)
    assert words == [r"C:\bots\a.exe", r"D:\my bots\b.js", r"\\host\c"]
    assert split_command(r"a\ b #c", windows=False) == ["a b", "#c"]
