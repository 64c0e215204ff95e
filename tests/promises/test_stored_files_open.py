"""What users stored with a release opens whole in this one."""

import csv
import json
import shlex
from itertools import chain, product

import pytest
import yaml
from command_line import shkobba
from promises.releases import for_each
from tiny_runs import checkpoints, logged

from shkobba_agents import load_agent
from shkobba_train import load_config, train

MEASURED = ("seconds", "finished_at", "versions", "machine")
"""The keys of a report that depend on the machine and the moment begin so."""

PINNED = {"hard": "hard:release=3", "hard:strength=85": "hard:strength=85,release=3"}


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


@for_each("runs/*", "run")
def test_a_config_means_what_it_meant(number, release, run):
    stored = yaml.safe_load((release / run / "config.yaml").read_text())
    if (number, run) == (2, "runs/handicaps"):  # Its opponents are now points on the dial.
        del stored["league"]["opponents"], stored["evaluation"]["opponents"]
    elif number == 3:  # A level goes on as it was then.
        for section, key in product(("league", "evaluation"), ("opponents", "final_opponents")):
            specs = stored[section].get(key) or []
            specs[:] = [PINNED.get(spec, spec) for spec in specs]
    network = stored["network"]
    is_open = network.get("features") is None and not (stored["init"] or network.get("model"))
    if is_open and stored["version"] == 1:
        network["features"] = 0  # What the default was.
    if network["body"] == "shkobba_agents.layers:perceptron":
        network["body"] = "shkobba_agents.models.layers:perceptron"
    del stored["version"]
    assert_holds(load_config(release / run).model_dump(mode="json"), stored)


@for_each("runs/*", "run")
def test_every_weights_file_of_a_run_plays(release, released_views, run):
    folder = release / run
    files = [folder, folder / "weights.safetensors", *checkpoints(folder)]
    agents = [load_agent(f"{file}:trust=true") for file in files]
    best = load_agent(f"{folder}/checkpoints/best.safetensors:trust=true")
    for view in released_views[:20]:
        assert len({agent.choose(view) for agent in agents}) == 1
        assert str(best.choose(view)) in view["legal"]


@for_each("runs/*", "run")
def test_a_run_goes_on_from_where_it_stood(release, run):
    folder = release / run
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


@for_each("*.jsonl", "name")
def test_a_record_plays_again_to_the_same_end(release, name):
    stored = map(json.loads, (release / name).read_text().splitlines())
    replayed = map(json.loads, shkobba("replay", name, "--json").out.splitlines())
    for then, now in zip(stored, replayed, strict=True):
        assert now["winner"] == then["winner"] is not None
        for played, written in zip(now["rounds"], then["rounds"], strict=True):
            moves = [each["move"] for each in played["moves"]]
            assert moves[then["rules"].get("cut", True) :] == written["moves"]
            assert played["result"]["points"] == written["points"]


def test_a_tournament_is_recorded_as_it_was(release):
    shkobba("eval", "greedy", "random", "--matches", 2, "--workers", 1, "--record", "again.jsonl")
    now, then = (
        list(map(json.loads, (release / name).read_text().splitlines()))
        for name in ("again.jsonl", "two-players.jsonl")
    )
    assert_holds(now, then)


def test_a_reports_command_gives_that_report_again(release, recorded):
    def columns(path):
        with path.open(encoding="utf-8-sig", newline="") as file:
            return set(next(csv.reader(file)))

    then = recorded("report/results")
    for setup in chain.from_iterable(then["setup"]["agents"].values()):
        setup.pop("preset", None)  # No page showed it, and the fingerprint has taken its place.
    shkobba(*shlex.split(then["setup"]["command"])[1:], "--workers", 1, "--report", "again")
    assert_holds(recorded("again/results"), then)
    for sheet in ("standings.csv", "pairings.csv"):
        assert columns(release / "again" / sheet) >= columns(release / "report" / sheet)


@for_each("*report/resume.json", "sums")
def test_a_tournament_goes_on_with_another_agent(release, sums):
    report = (release / sums).parent
    then = json.loads((report / "results.json").read_text("utf-8"))
    options = "--resume", "--trust", "--workers", 1, "--json"
    run = shkobba("eval", "random", "--report", report, *options)
    assert run.status == 0, run.err
    now = {(each["a"], each["b"]): each for each in json.loads(run.out)["pairings"]}
    assert len(now) == 6
    for pairing in then["pairings"]:
        assert_holds(now[pairing["a"], pairing["b"]], pairing)


@for_each("sweep", "sweep")
def test_a_sweep_gives_its_comparison_again(release, recorded, sweep):
    now, then = (
        json.loads(shkobba("compare", sweep, "--json").out),
        recorded("comparison/comparison"),
    )
    assert_holds(now["differences"], then["differences"])
    for group, stored in zip(now["groups"], then["groups"], strict=True):
        assert_holds(
            group, {key: stored[key] for key in ("name", "seeds", "margin", "margin_ci95")}
        )


@pytest.mark.slow
@for_each("sweep", "sweep")
def test_a_sweep_goes_on_with_another_seed_and_keeps_its_runs(release, sweep):
    kept = {file: file.read_bytes() for file in release.glob(f"{sweep}/*/*/weights.safetensors")}
    commands = (release / "recorded-with.txt").read_text().splitlines()
    command = next(each for each in commands if each.startswith("sweep"))
    run = shkobba(*shlex.split(command.replace("--seeds 2", "--seeds 3")))
    assert run.status == 0, run.err
    assert len(list(release.glob(f"{sweep}/*/*/results.json"))) == 6
    assert {file: file.read_bytes() for file in kept} == kept != {}
