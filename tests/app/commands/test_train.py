import json
import re

import pytest
from command_line import shkobba
from tiny_runs import TINY, overrides

from shkobba_train import load_config


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["quickstart", "quickstart-2v2", "mcts", "hard", "hard-2v2"])
def test_a_shipped_config_trains_and_prints_its_margins(name):
    run = shkobba("train", name, *overrides({"steps": 1000, "workers": 1}))
    assert run.status == 0
    assert re.search(r"greedy +[+-]\d\.\d+ +[+-]\d+\.\d+ to [+-]\d", run.out)
    assert "moves/s" in run.err
    spec = re.search(r"The agent: +(\S+)", run.out)[1]
    assert shkobba("eval", spec, "random", "--rounds", 4, "--workers", 1).status == 0


def test_a_run_folder_serves_as_its_own_config(tmp_path):
    shkobba("train", "quickstart", *overrides({"steps": 1000}), "--out", "mine")
    assert shkobba("train", "mine", "steps=3000", "--resume").status == 0
    assert load_config("mine").steps == 3000
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "quickstart", "ppo.learning_rat=1"], "ppo.learning_rate"),
        (["train", "missing.yaml"], "neither a config file"),
        (["train", "quickstart", "init=nowhere"], "nowhere"),
        (["train", "quickstart", "device=mps"], "Use cpu or auto"),
        (["exploit", "gredy"], 'Did you mean "greedy"'),
    ],
)
def test_a_mistake_exits_with_2_before_any_work(arguments, message, tmp_path, monkeypatch):
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    run = shkobba(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert not list(tmp_path.iterdir())


def test_exploit_reports_the_responses_margin():
    changes = [f"{key}={value}" for key, value in TINY.items() if "opponents" not in key]
    run = shkobba("exploit", "pimc:worlds=1,history=false", *changes, "--players", 4, "--json")
    report, config = json.loads(run.out), load_config("runs/exploit")
    assert report["margin_ci95"][0] < report["margin"] < report["margin_ci95"][1]
    assert config.league.opponents == ("pimc:worlds=1,history=false",)
    assert (config.league.share, config.rules.players) == (1, 4)
