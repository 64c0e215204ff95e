"""A run holds how it began, and goes on from that."""

import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from command_line import shkobba
from tiny_runs import contents, final_state, overrides, stopped_at, tiny

from shkobba_env import ShkobbaError
from shkobba_env.endgame.positions import position_file
from shkobba_env.system import locks
from shkobba_train import load_config, train
from shkobba_train.config.position import episode_of

RELEASES = Path(__file__).parents[2] / "data" / "releases"
BRIEF = {"steps": 1200, "play.rounds": 100, "ppo.minibatches": 2, "evaluation.every": 1e9}

METHOD = """
from shkobba_train import Method

class Mine(Method):
    class Settings(Method.Settings):
        beta: float = 0.125
        value_weight: float = 0.75
        limit: float = float("inf")
        sloppy: int = None

    def learn(self, rounds, progress, random):
        return {f"given/{name}": value for name, value in self.settings if name != "sloppy"}
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spoil(file):
    """Make it another position."""
    position = json.loads(file.read_text("utf-8-sig"))
    file.write_text(json.dumps(position | {"scores": [3, 1]}))


def test_what_is_left_out_on_resuming_stays_as_it_began(caplog):
    train(tiny({"steps": 2000}), "whole")
    stopped_at(1, tiny({"steps": 2000}), "run")
    assert train("quickstart", "run", resume=True).config == tiny({"steps": 2000})
    assert final_state(Path("run")) == final_state(Path("whole"))
    assert "goes on as it began, with steps=2000, network.hidden=[16]" in caplog.text


def test_a_setting_of_the_users_own_file_counts_as_given():
    def go_on(text):
        Path("my.yaml").write_text(text)
        return train("my.yaml", "run", overrides=brief, resume=True)

    brief = [each for each in overrides() if not each.startswith("steps")]
    go_on("steps: 1\nppo.clip: 0.1")
    assert go_on("steps: 1000").config.ppo.clip == 0.1
    with pytest.raises(ShkobbaError, match=r'another "ppo\.clip"'):
        go_on("ppo.clip: 0.2")


@pytest.mark.parametrize("release", ["1", "2", "3"])
def test_a_released_run_goes_on_by_the_name_of_its_shipped_config(release):
    began = load_config(shutil.copytree(RELEASES / release / "runs" / "ppo", "run"))
    changes = {"steps": 4000, "evaluation.final_opponents": []}
    resumed = train(load_config("quickstart", changes), "run", resume=True)
    assert resumed.config == load_config(began, changes)


def test_a_released_best_response_goes_on_against_the_level_that_it_began_with():
    shutil.copytree(RELEASES / "3" / "runs" / "response", "run")
    run = shkobba("exploit", "hard", "--method", "train", "--out", "run", "--resume")
    assert run.status == 0, run.err
    assert load_config("run").league.opponents == ("hard:release=3",)


@pytest.mark.slow
def test_a_run_keeps_its_position_when_the_file_changes_or_goes(caplog):
    mine, changes = Path("mine.json"), BRIEF | {"play.position": "mine.json"}
    mine.write_text(position_file("shipped").read_text(), "utf-8-sig")
    config = load_config("endgame", changes)
    began, whole = episode_of(config), train(config, "whole")
    stopped_at(1, config, "run")
    spoil(mine)
    assert episode_of(load_config("run")) == began != episode_of(config)
    assert train(config, "run", resume=True).exploitability == whole.exploitability
    assert "its own copy of mine.json" in caplog.text
    mine.unlink()
    assert episode_of(load_config("run")) == began
    assert json.loads(Path("run/results.json").read_text())["exploitability"] > 0


def test_a_released_run_gains_a_copy_of_its_position_only_if_that_is_unchanged():
    shutil.copytree(RELEASES / "3" / "runs" / "own-position", "run")
    original = RELEASES / "3" / "position.json"
    spoil(Path(shutil.copy(original, "position.json")))
    with pytest.raises(ShkobbaError, match=r"position\.json, which has changed"):
        train("run", resume=True)
    train("run", overrides={"play.position": shutil.copy(original, "moved.json")}, resume=True)
    assert json.loads(load_config("run").copies["moved.json"]) == json.loads(original.read_text())


def test_a_method_gets_its_options_then_its_own_defaults_then_the_shared_settings():
    Path("mine.py").write_text(METHOD)
    changes = {"ppo.learning_rate": 0.25, "ppo.max_gradient_norm": 3, "method": "mine.py:Mine"}
    run = train(tiny(changes | {"steps": 1, "options.max_gradient_norm": 2}), "run")
    names = ("learning_rate", "value_weight", "max_gradient_norm", "beta")
    assert [run.figures[f"given/{name}"] for name in names] == [0.25, 0.75, 2, 0.125]
    assert load_config("run").options == {
        "value_weight": 0.75,
        "beta": 0.125,
        "max_gradient_norm": 2,
    }


def test_a_methods_defaults_stay_as_they_were_when_its_code_is_edited():
    def go_on(code, steps):
        Path("mine.py").write_text(code)
        config = tiny({"method": "mine.py:Mine", "steps": steps})
        return train(config, "run", resume=True, accept_changes=True)

    go_on(METHOD, 1)
    assert go_on(METHOD.replace("0.125", "9"), 1000).figures["given/beta"] == 0.125
    assert go_on(METHOD.replace("beta", "gamma"), 1500).config.options.keys() == {
        "value_weight",
        "gamma",
    }


def test_a_methods_released_run_keeps_the_settings_that_it_had():
    changes = {"method": "mine.py:Mine", "ppo.learning_rate": 0.25}
    Path("old.yaml").write_text("version: 3")
    assert load_config("old.yaml", changes).method_settings["learning_rate"] == 0.002


@pytest.mark.slow
def test_files_that_are_open_elsewhere_cost_no_training(monkeypatch):
    def replace(source, target):
        if Path(target).exists() and ".shkobba-new" not in Path(target).name:
            raise PermissionError(13, "Access is denied")
        return healthy(source, target)

    whole, healthy = train(tiny({"steps": 3000}), "whole"), os.replace
    stopped_at(1, tiny({"steps": 2999}), "run")
    with monkeypatch.context() as patch:
        patch.setattr("shkobba_env.system.files._PATIENCE_SECONDS", 0)
        patch.setattr(os, "replace", replace)
        stopped_at(1500, tiny({"steps": 3000}), "run", resume=True)
        run = train("run", resume=True)
    assert (run.config.steps, run.duels) == (3000, whole.duels)
    assert [row["moves"] for row in run.curves] == [row["moves"] for row in whole.curves]
    train("run", overrides={"steps": 4000}, resume=True)
    with Path("run/curves.csv").open(encoding="utf-8") as file:
        assert [row["step"] for row in csv.DictReader(file)][::3] == ["0", "4000"]


def test_a_run_that_has_lost_its_folder_writes_and_deletes_nothing_more(monkeypatch):
    def lose(*_):
        monkeypatch.setitem(locks._leases, Path("run").resolve(), "an earlier token")
        seen.append(contents(Path("run")))

    seen = []
    with pytest.raises(ShkobbaError, match="another process took over"):
        train(tiny(), "run", observer=lose)
    assert [contents(Path("run"))] == seen
