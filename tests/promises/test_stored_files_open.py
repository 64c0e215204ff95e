"""What users stored with a release opens whole in this one."""

import csv
import json
import shlex

import pytest
import yaml
from command_line import shkobba
from tiny_runs import checkpoints, logged

from shkobba_agents import load_agent
from shkobba_train import load_config, train

RUNS = ("ppo", "search", "own-body")
MEASURED = ("seconds", "finished_at", "versions", "machine")
"""The keys of a report that depend on the machine and the moment begin so."""


def assert_holds(now, then):
    """All of some released data is there, with whatever has been added since."""
    if isinstance(then, dict):
        for key, item in then.items():
            assert key in now
            if not key.startswith(MEASURED):
                assert_holds(now[key], item)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then)


@pytest.mark.parametrize("run", RUNS)
def test_a_config_means_what_it_meant(release, run):
    stored = yaml.safe_load((release / "runs" / run / "config.yaml").read_text())
    assert_holds(load_config(release / "runs" / run).model_dump(mode="json"), stored)


@pytest.mark.parametrize("run", RUNS)
def test_every_weights_file_of_a_run_plays(release, released_views, run):
    folder = release / "runs" / run
    files = [folder, folder / "weights.safetensors", *checkpoints(folder)]
    agents = [load_agent(f"{file}:trust=true") for file in files]
    best = load_agent(f"{folder}/checkpoints/best.safetensors:trust=true")
    for view in released_views[:20]:
        assert len({agent.choose(view) for agent in agents}) == 1
        assert str(best.choose(view)) in view["legal"]


@pytest.mark.parametrize("run", RUNS)
def test_a_run_goes_on_from_where_it_stood(release, run):
    folder = release / "runs" / run
    before = logged(folder)["charts/SPS"]
    resumed = train(load_config(folder, ["steps=5000"]), folder, resume=True)
    after = logged(folder)["charts/SPS"]
    assert after[: len(before)] == before
    assert before[-1] < after[len(before)] < after[-1] == resumed.steps


def test_weights_start_a_new_run(released_views):
    config = load_config("runs/ppo", ["init=runs/ppo", "steps=1", "ppo.learning_rate=1e-30"])
    train(config, "new")
    new, released = load_agent("new:goal=round"), load_agent("runs/ppo:goal=round")
    assert all(new.choose(view) == released.choose(view) for view in released_views[:50])


@pytest.mark.parametrize("name", ["two-players.jsonl", "four-players.jsonl"])
def test_a_record_plays_again_to_the_same_end(release, name):
    stored = map(json.loads, (release / name).read_text().splitlines())
    replayed = map(json.loads, shkobba("replay", name, "--json").out.splitlines())
    for then, now in zip(stored, replayed, strict=True):
        assert now["winner"] == then["winner"] is not None
        for played, written in zip(now["rounds"], then["rounds"], strict=True):
            assert [each["move"] for each in played["moves"][1:]] == written["moves"]
            assert played["result"]["points"] == written["points"]


def test_a_tournament_is_recorded_as_it_was(release):
    shkobba("eval", "greedy", "random", "--matches", 2, "--workers", 1, "--record", "again.jsonl")
    assert (release / "again.jsonl").read_text() == (release / "two-players.jsonl").read_text()


def test_a_reports_command_gives_that_report_again(release, recorded):
    def columns(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return set(next(csv.reader(file)))

    then = recorded("report/results")
    shkobba(*shlex.split(then["setup"]["command"])[1:], "--workers", 1, "--report", "again")
    assert_holds(recorded("again/results"), then)
    for sheet in ("standings.csv", "pairings.csv"):
        assert columns(release / "again" / sheet) >= columns(release / "report" / sheet)
