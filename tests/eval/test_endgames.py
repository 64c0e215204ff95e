"""Duels, tournaments and best responses in the endgame."""

import json
import shutil
from pathlib import Path

import pytest
from command_line import shkobba
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from shkobba_agents import load_agent
from shkobba_agents.paths import SHIPPED_FILES
from shkobba_env import ShkobbaError
from shkobba_env.endgame.positions import NAMED
from shkobba_eval import Estimate, Tournament, duel, exploit

POSITIONS = (Path(__file__).parents[1] / "data" / "endgames.jsonl").read_text().splitlines()
FIRST, THIRD = json.loads(POSITIONS[0]), json.loads(POSITIONS[2])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_trained_on(name, folder, **more):
    """A run folder whose weights say that they were trained on this position."""
    with safe_open(SHIPPED_FILES[2], "numpy") as file:
        ((key, text),) = file.metadata().items()
    header = json.loads(text) | {"config": {"play": {"position": name}, **more}}
    Path(folder).mkdir()
    save_file(
        load_file(SHIPPED_FILES[2]), f"{folder}/weights.safetensors", {key: json.dumps(header)}
    )
    return folder


@pytest.mark.slow
def test_a_duel_with_the_equilibrium_finds_the_exact_loss():
    exact = exploit("greedy", position=FIRST, workers=1)
    played = duel("greedy:solver=equilibrium", "greedy", position=FIRST, rounds=2000)
    assert 0 < played.margin.low < exact.loss.mean < played.margin.high
    assert exact.exploitability.mean == pytest.approx(0.2605, abs=1e-3)
    assert "too few games" not in repr(exact)
    assert (played.points, played.win_rate.low > 0.5) == ({}, True)


def test_an_agent_against_itself_draws_every_shuffle():
    found = duel("greedy", "greedy", episode="endgame", rounds=40)
    assert (found.margin, found.win_rate.mean) == (Estimate(0, 0, 0), 0.5)


def test_runs_of_an_endgame_play_their_position_unless_told_otherwise():
    a, b = (
        run_trained_on("mine.json", folder, copies={"mine.json": json.dumps(position)})
        for folder, position in (("a", FIRST), ("b", THIRD))
    )
    given = duel(SHIPPED_FILES[2], "greedy", position=FIRST, rounds=20)
    assert duel(a, "greedy", rounds=20) == duel(load_agent(a), "greedy", rounds=20) == given
    with pytest.raises(ShkobbaError, match="a and b were trained on different positions"):
        Tournament([a, b])
    assert Tournament([a, b], episode="round").schedule.episode.kind == "round"
    assert (
        Tournament([a, b], position=THIRD).schedule.endgame == Tournament([b, b]).schedule.endgame
    )


def test_a_run_of_release_3_is_refused_once_its_position_file_has_changed():
    shutil.copy(NAMED["shipped"], "mine.json")
    run = run_trained_on("mine.json", "run")
    Path("run/shkobba-run.json").write_text('{"digests": {"mine.json": "d01ba7fc1d27"}}')
    assert Tournament([run, "greedy"]).schedule.endgame
    Path("mine.json").write_text(json.dumps(FIRST))
    with pytest.raises(ShkobbaError, match=r"mine\.json has changed since"):
        Tournament([run, "greedy"])


def test_a_report_of_the_endgame_says_so_and_can_be_resumed_and_repeated(monkeypatch):
    Path("own.json").write_text(json.dumps(FIRST))
    options = "--workers", 1, "--report", "report"
    run = shkobba("eval", "greedy", "random", "--position", "own.json", "--rounds", 16, *options)
    assert "16 endgames (the fifth deal from one position)" in run.out
    assert "karta" not in run.out + Path("report/report.html").read_text("utf-8")
    other = shkobba("eval", "counter", "--resume", "--position", "shipped", *options)
    assert "another position" in other.err
    whole = json.loads(shkobba("eval", "counter", "--resume", "--json", *options).out)
    monkeypatch.chdir("report")
    again = shkobba(*whole["setup"]["command"].split()[1:], "--workers", 1, "--json")
    assert json.loads(again.out)["pairings"] == whole["pairings"]


def test_a_table_too_crowded_to_solve_is_named_by_its_line(monkeypatch):
    monkeypatch.setattr("shkobba_agents.endgame.tree._LEAF_CAPACITIES", (1 << 10,))
    Path("own.jsonl").write_text(f"\n{POSITIONS[0]}\n")
    run = shkobba("exploit", "greedy", "--method", "exact", "--positions", "own.jsonl")
    assert "own.jsonl, line 2: this table is too crowded" in run.err
