"""What holds for every command: how it reads numbers, writes text and ends."""

import io
import json
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from command_line import SHKOBBA, shkobba
from positions_by_hand import view_with

from shkobba_app.cli import main

DROPOUT = Path(__file__).parents[1] / "data" / "dropout.jsonl"


@pytest.fixture
def view(tmp_path):
    (path := tmp_path / "view.json").write_text(json.dumps(view_with("7d 9c", "3s 4h")))
    return path


def hint_that(monkeypatch, view, fails):
    monkeypatch.setattr("shkobba_agents.hints.ratings.rate_on_average", lambda *_, **__: fails())
    return shkobba("hint", view, "--agent", "greedy")


def test_the_version_is_the_packages():
    assert shkobba("--version") == (0, f"shkobba {version('shkobba')}\n", "")


@pytest.mark.parametrize("rounds", ["1e1", "1_0", "10.0", " 10"])
def test_a_count_is_read_as_in_a_config(rounds):
    options = ["--rounds", rounds, "--seed", "1,000", "--workers", "1e0", "--json"]
    result = json.loads(shkobba("eval", "greedy", "random", *options).out)
    assert (result["games"], result["setup"]["seed"]) == (10, 1000)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("eval a b --rounds 100.000", "ambiguous"),
        ("eval a b --matches 2.5", "'2.5' is not a whole number"),
        ("insights --out x --matches 1e7", "from 2 to 1,000,000"),
        ("replay x --game 0", "1 or more"),
        ("bot greedy --seed -1", "0 or more"),
    ],
)
def test_a_wrong_count_is_refused(command, reason):
    run = shkobba(*command.split())
    assert run.status == 2
    assert reason in run.err


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["hint", "{view}", "--agent", "greedy"], "7d takes 3s 4h"),
        (["replay", str(DROPOUT)], "7d takes Ac 6d"),
        (["play", "greedy", "--coach", "greedy", "--seed", "1"], "+----++----+"),
        (["eval", "greedy", "random", "شكبة=random", "--rounds", "4", "--workers", "1"], r"\u0634"),
    ],
    ids=["hint", "replay", "play", "eval"],
)
def test_suits_are_letters_where_there_are_no_symbols(monkeypatch, view, encoding, command, shown):
    monkeypatch.setattr(sys, "stdin", io.StringIO("1\nh\n1\nq\n"))
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), encoding))
    with pytest.raises(SystemExit, match="0"):
        main([word.format(view=view) for word in command])
    text = out.buffer.getvalue().decode(encoding)
    assert shown in text
    assert r"\u2" not in text  # None of our own symbols is left as a code.


def torch_runs_out():
    import torch

    torch.empty(2**60, dtype=torch.uint8)


@pytest.mark.parametrize("fails", [lambda: np.empty(2**60, np.uint8), torch_runs_out])
def test_running_out_of_memory_gets_one_line(monkeypatch, view, fails):
    run = hint_that(monkeypatch, view, fails)
    assert (run.status, run.err.count("\n")) == (2, 1)
    assert "ran out of memory" in run.err


def test_a_bug_keeps_its_traceback(monkeypatch, view):
    with pytest.raises(ZeroDivisionError):
        hint_that(monkeypatch, view, lambda: 1 / 0)


def library_hides_ctrl_c():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("could not import module") from None


def finaliser_swallows_ctrl_c():
    class Slow:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    Slow()
    for _ in range(1000):
        time.sleep(0.01)


@pytest.mark.parametrize("fails", [library_hides_ctrl_c, finaliser_swallows_ctrl_c])
def test_ctrl_c_ends_a_command_quietly_wherever_it_lands(monkeypatch, view, fails):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert hint_that(monkeypatch, view, fails) == (130, "", "")
    finally:
        signal.signal(signal.SIGINT, before)


def test_a_closed_pipe_ends_a_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([*SHKOBBA, "--version"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_gets_one_line():
    with Path("/dev/full").open("w") as full:
        run = subprocess.run([*SHKOBBA, "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (run.returncode, run.stderr) == (1, b"Error: No space left on device.\n")


WITHOUT_TORCH = """
import sys
from shkobba_app.cli import main

class NoTorch:
    def find_spec(self, name, *_):
        if name.partition(".")[0] == "torch":
            raise ModuleNotFoundError(name)

def run(*arguments):
    try:
        main(list(arguments))
    except SystemExit as ending:
        assert not ending.code, arguments

sys.meta_path.insert(0, NoTorch())
view, weights = sys.argv[1:]
run("hint", view, "--agent", "hard")
import shkobba_eval
assert not {"jinja2", "matplotlib", "onnxruntime", "scipy.special"} & set(sys.modules)
run("eval", "easy", weights, "--rounds", "2", "--workers", "1", "--record", "a", "--report", "b")
run("replay", "a", "--agent", "hard")
run("bot", "medium")
run("play", "hard", "--coach", "expert:worlds=2")
"""


@pytest.mark.slow
def test_the_commands_that_play_need_no_torch(view, tmp_path):
    weights = DROPOUT.parent / "releases" / "1" / "runs" / "ppo"
    command = [sys.executable, "-c", WITHOUT_TORCH, view, weights]
    run = subprocess.run(command, input=view.read_bytes(), cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode()
    for shown in (b"probability", b"Elo", b"blunders", b'{"move": "7d:3s+4h"}', b"You left"):
        assert shown in run.stdout
