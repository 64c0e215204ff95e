import json
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from command_line import SHKOBBA, shkobba
from tiny_runs import contents, final_state, overrides, saved_steps, stopped_at, tiny, wait_for

from shkobba_train import load_config, train

BRIEF = {"steps": 1200}
RELEASED_SWEEP = Path(__file__).parents[2] / "data" / "releases" / "2" / "sweep"
MANUAL = Path(__file__).parents[3] / "docs" / "experiments.md"


class InThisProcess:
    def __init__(self, worker, _):
        self.imap = lambda jobs, **_: ((job, worker.run(job)) for job in jobs)
        self.close = worker.close


@pytest.fixture(autouse=True)
def _in_an_empty_folder_and_in_this_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("shkobba_train.experiments.sweep.Pool", InThisProcess)


def sweep(changes, *options, out="out"):
    return shkobba("sweep", "quickstart", *overrides(BRIEF | changes), "--out", out, *options)


@pytest.mark.slow
def test_the_manuals_experiment_gives_its_table_and_figures():
    commands = re.search(r"```sh\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    train_all, compare = (shlex.split(line)[1:] for line in commands.splitlines())
    smaller = [{"5": "2"}.get(word, word) for word in train_all if not word.startswith("steps=")]
    brief = [each for each in overrides(BRIEF) if not each.startswith("ppo.entropy=")]
    assert shkobba(*smaller, *brief).status == 0
    assert shkobba(*compare).status == 0
    report = Path(compare[-1])
    groups = json.loads((report / "comparison.json").read_text())["groups"]
    assert [(each["seeds"], each["by_moves"][0]["at"]) for each in groups] == [(2, 0), (2, 0)]
    listed = set(re.findall(r"`([\w-]+\.(?:html|json|csv|tex|svg))`", MANUAL.read_text("utf-8")))
    assert {path.name for path in report.glob("[!.]*") if path.suffix != ".pdf"} <= listed
    assert (report / "curves-by-moves.pdf").read_bytes().startswith(b"%PDF")


def test_a_run_of_a_sweep_is_the_run_that_its_printed_command_trains():
    changes = {"ppo.clip": "0.1,0.3", "league.opponents": '["pimc:worlds=1,history=false"]'}
    lines = sweep(changes, "--seeds", 2, "--print", out="-my runs").out.splitlines()
    assert (len(lines), list(Path().iterdir())) == (4, [])
    assert shkobba(*shlex.split(lines[-1])[1:]).status == 0
    assert sweep(changes, "--seeds", 2).status == 0
    ours, pasted = (Path(out, "ppo.clip=0.3", "seed-1") for out in ("out", "-my runs"))
    assert load_config(ours) == load_config(pasted)
    assert final_state(ours) == final_state(pasted)


def test_a_sweep_that_grows_trains_only_what_is_new_or_unfinished():
    sweep({}, "--seeds", 1)
    first = contents(Path("out/base"))
    stopped_at(500, tiny(BRIEF | {"ppo.clip": 0.1}), "out/ppo.clip=0.1/seed-0")
    run = sweep({"ppo.clip": "0.2,0.1"}, "--seeds", 1)
    assert "2 of 2 runs are finished" in run.out
    assert sorted(path.name for path in Path("out").iterdir()) == ["base", "ppo.clip=0.1"]
    assert contents(Path("out/base")) == first
    whole = train(tiny(BRIEF | {"ppo.clip": 0.1}), "whole").folder
    assert final_state(Path("out/ppo.clip=0.1/seed-0")) == final_state(whole)
    assert shkobba(*shlex.split(run.out.partition("them: ")[2])[1:]).status == 0


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"league.opponents": "past,gredy"}, 'Did you mean "greedy"'),
        ({"init": "null,nowhere"}, "nowhere"),
        ({"ppo.clip": 0.1}, 'another "ppo.clip"'),
    ],
)
def test_one_wrong_config_is_found_before_any_run_starts(changes, reason):
    sweep({}, "--seeds", 1)
    before = contents(Path())
    run = sweep(changes, "--seeds", 2)
    assert (run.status, contents(Path())) == (2, before)
    assert reason in run.err


def test_a_folder_of_the_users_where_a_run_would_go_is_left_alone():
    Path("out/base/seed-1").mkdir(parents=True)
    Path("out/base/seed-1/notes.txt").write_text("mine")
    assert "holds other files" in sweep({}).err
    assert list(contents(Path())) == [Path("out/base/seed-1/notes.txt")]


REWARDS = """
import os, pathlib, time
def fine(results):
    return results["points"] * 1.0
def raises(results):
    raise ZeroDivisionError
def crashes(results):
    os._exit(7)
def waits(results, calls=[]):
    calls.append(1)
    while len(calls) > 1 and not pathlib.Path("go").exists():
        pathlib.Path("waiting").touch()
        time.sleep(0.01)
    return fine(results)
"""


def test_more_steps_extend_the_runs_that_a_sweep_had_before_it_gained_an_axis():
    sweep({}, "--seeds", 1)
    assert sweep({"ppo.clip": "0.2,0.1", "steps": 2400}, "--seeds", 1).status == 0
    assert sorted(path.name for path in Path("out").iterdir()) == ["base", "ppo.clip=0.1"]
    assert saved_steps(Path("out/base/seed-0")) >= 2400


def test_seeds_from_before_and_after_an_edit_are_refused_or_kept_apart():
    changes = {"play.reward": "own.py:fine", "steps": 1}
    Path("own.py").write_text(REWARDS)
    sweep(changes, "--seeds", 1)
    Path("own.py").write_text(REWARDS.replace("* 1.0", "* -1.0"))
    assert "own.py:fine has changed since" in sweep(changes, "--seeds", 2).err
    assert sweep(changes, "--seeds", 2, "--accept-changes").status == 0
    for options, seeds in (([], [1, 1]), (["--ignore", "play.reward"], [2])):
        groups = json.loads(shkobba("compare", "out", "--json", *options).out)["groups"]
        assert [group["seeds"] for group in groups] == seeds


@pytest.mark.slow
def test_new_runs_of_a_released_sweep_are_trained_as_its_stored_runs_were():
    shutil.copytree(RELEASED_SWEEP, "out")
    words = ["sweep", "quickstart", "ppo.entropy=0.03,0.5", "--seeds", 1, "--out", "out"]
    _, line = shkobba(*words, "--print").out.splitlines()
    assert shkobba(*shlex.split(line.replace("out/ppo.entropy=0.5", "pasted"))[1:]).status == 0
    assert "2 of 2 runs are finished" in shkobba(*words).out
    wanted = load_config("out/ppo.entropy=0.03/seed-0", ["ppo.entropy=0.5"])
    assert load_config("out/ppo.entropy=0.5/seed-0") == load_config("pasted/seed-0") == wanted
    assert (wanted.optimiser, wanted.steps) == ("adam", 3000)


def test_a_sweep_of_another_config_inherits_nothing():
    sweep({"steps": 1}, "--seeds", 1)
    assert 'another "' in shkobba("sweep", "mcts", "--seeds", 1, "--out", "out").err
    run = shkobba("sweep", "mcts", "search.batch=2,4", "--seeds", 1, "--out", "out", "--print")
    assert run.out.startswith("shkobba train mcts search.batch=2 seed=0 --out")


def test_a_misspelt_option_of_one_of_several_methods_is_named():
    mine = f"{MANUAL.parents[1] / 'examples' / 'own_method.py'}:Reinforce"
    run = sweep({"method": f"ppo,{mine}", "options.entrpy": "0.1,0.2"}, "--print")
    assert 'Did you mean "options.entropy"' in run.err


def test_what_a_users_file_prints_is_not_among_the_printed_commands():
    Path("own.py").write_text(f"print('hello'){REWARDS}")
    run = sweep({"play.reward": "own.py:fine"}, "--seeds", 1, "--print")
    assert (run.out.startswith("shkobba train"), "hello" in run.err) == (True, True)


def test_a_run_that_fails_does_not_stop_the_others():
    Path("own.py").write_text(REWARDS)
    run = sweep({"play.reward": "own.py:raises,own.py:fine"}, "--seeds", 1)
    assert (run.status, len(list(Path().rglob("results.json")))) == (1, 1)
    assert re.search(r"raises\S*/seed-0 failed: .*ZeroDivisionError", run.err, re.DOTALL)
    assert "1 of 2 runs are finished" in run.out


@pytest.mark.slow
def test_a_sweep_outlives_a_crashed_worker_and_goes_on_after_a_kill():
    Path("own.py").write_text(REWARDS)
    changes = BRIEF | {"play.reward": "own.py:crashes,own.py:waits"}
    words = ["sweep", "quickstart", *overrides(changes), "--seeds", "1", "--jobs", "1"]
    with subprocess.Popen([*SHKOBBA, *words, "--out", "out"], stderr=subprocess.PIPE) as process:
        try:
            wait_for(Path("waiting").exists, lambda: process.poll() is None)
        finally:
            process.send_signal(signal.SIGKILL)
        said = process.stderr.read().decode()  # Until its worker too has gone.
    (killed,) = Path("out").glob("*waits*/seed-0")
    assert "its process died with status 7" in said
    assert 0 < saved_steps(killed) < BRIEF["steps"]

    Path("go").touch()
    assert sweep({"play.reward": "own.py:fine,own.py:waits"}, "--seeds", 1).status == 0
    assert final_state(killed) == final_state(*Path("out").glob("*fine*/seed-0"))
