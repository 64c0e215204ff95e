import json
import os
import re
import shlex
import signal
from contextlib import nullcontext
from pathlib import Path

import pytest
from command_line import shkobba
from simulated_runs import simulate
from tiny_runs import TINY, overrides, tiny

from shkobba_agents.loading.specs import AgentSpec
from shkobba_agents.models.description import NetworkSpec
from shkobba_env import Rules
from shkobba_train import load_config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.runs.loop import Briefing
from shkobba_train.storage.checkpoints import RunState
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import first_network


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
        (["train", "quickstart", "evaluation.opponents=greedy,counter"], "[greedy,counter]"),
        (["train", "quickstart", "network.hidden=256,128"], "brackets"),
        (["train", "quickstart", "version=1"], 'only its present "version"'),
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
    options = ["--method", "train", "--players", 4, "--json"]
    run = shkobba("exploit", "pimc:worlds=1,history=false", *changes, *options)
    report, config = json.loads(run.out), load_config("runs/exploit")
    assert report["margin_ci95"][0] < report["margin"] < report["margin_ci95"][1]
    assert config.league.opponents == ("pimc:worlds=1,history=false",)
    assert (config.league.share, config.rules.players) == (1, 4)


def printed(label, text):
    return shlex.split(re.search(f"{label} *(.*)", text)[1])


@pytest.mark.parametrize("name", ["hard", "my run", "-x", "a=b", "[1]", "it's", "~me", "null"])
def test_what_is_printed_works_when_pasted(name, monkeypatch):
    def update(trainer):
        if not trainer.updates:
            signal.raise_signal(signal.SIGTERM)
        return healthy(trainer)

    healthy, short = Trainer.update, overrides({"steps": 1000})
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "update", update)
        stopped = shkobba("train", "quickstart", *short, "--out", f"./{name}")
    resumed = shkobba(*printed("To go on: shkobba", stopped.err))
    assert (stopped.status, resumed.status, os.listdir()) == (143, 0, [name])  # noqa: PTH208
    [spec], (_, _, curves) = printed("The agent:", resumed.out), printed("curves:", resumed.out)
    for path in (AgentSpec.parse(spec).name, curves):
        assert (Path(path), path[0] in "-~") == (Path(name), False)
    assert AgentSpec.parse(spec).kind == "weights"

    refusal = shkobba("train", f"./{name}", "seed=1", "--resume").err
    assert first_network(load_config("mcts", printed("weights with", refusal))).spec.hidden == (16,)


def test_resuming_by_a_shipped_name_finds_the_run_folder_of_that_name():
    shkobba("train", "quickstart", *overrides({"steps": 1}), "--out", "quickstart")
    assert shkobba("train", "quickstart", "steps=1000", "--resume").status == 0
    assert (load_config("./quickstart").steps, Path("runs").exists()) == (1000, False)
    shkobba("train", "quickstart", *overrides({"steps": 1}))
    assert "./quickstart or runs/quickstart" in shkobba("train", "quickstart", "--resume").err


def test_a_run_goes_on_from_its_own_config_whatever_the_shipped_one_now_says():
    Path("quickstart.yaml").write_text("version: 2\nnetwork.hidden: [4]")
    brief = ["play.rounds=16", "evaluation.rounds=4", "evaluation.final_opponents=[]"]
    shkobba("train", "quickstart.yaml", "steps=1", *brief)
    began = load_config("runs/quickstart")
    assert (began.optimiser, began.ppo.advantages, began.ppo.learning_rate) == ("adam", "gae", 2e-3)
    assert shkobba("train", "quickstart", "steps=1000", "--resume").status == 0
    assert load_config("runs/quickstart") == began.model_copy(update={"steps": 1000})
    assert 'another "' in shkobba("train", "mcts", "--out", "runs/quickstart", "--resume").err


def test_a_rule_may_be_given_at_its_default():
    rules = ["--rule", "cut=true", "--rule", "win_by=2"]
    assert shkobba("train", "quickstart", *overrides({"steps": 1}), *rules).status == 0
    assert load_config("runs/quickstart").rules.build() == Rules(win_by=2)


MARKS = "import pathlib\npathlib.Path('ran').touch()\nreward = lambda results: results['points']\n"


@pytest.mark.parametrize(
    "command",
    [
        ["train", "run", "--resume"],
        ["sweep", "run", "--out", "s"],
        ["train", "quickstart", "--out", "run", "--resume"],
    ],
)
@pytest.mark.parametrize(
    "naming", ["play.reward=m.py:reward", "method=m.py:M", "evaluation.final_opponents=py:m.py:B"]
)
def test_code_that_only_a_run_folder_names_is_not_run(naming, command):
    Path("m.py").write_text(MARKS)
    simulate(Path("run"), 0.0, naming)
    run = shkobba(*command)
    assert (run.status, "add --trust" in run.err, Path("ran").exists()) == (2, True, False)


def test_a_run_with_code_goes_on_if_that_is_named_or_trusted(monkeypatch):
    Path("m.py").write_text(MARKS)
    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "state_dict", lambda _: signal.raise_signal(signal.SIGTERM) or {})
        stopped = shkobba("train", "quickstart", *overrides({"play.reward": "m.py:reward"}))
    assert shkobba(*printed("To go on: shkobba", stopped.err), "steps=1").status == 0
    assert shkobba("train", "runs/quickstart", "play.reward=m.py:reward", "--resume").status == 0


def test_a_follower_runs_no_code_that_only_its_leader_names(monkeypatch):
    Path("m.py").write_text(MARKS)
    sent = Briefing(tiny({"method": "m.py:M"}), NetworkSpec(), RunState(), b"")
    monkeypatch.setattr(Briefing, "receive", lambda _: sent)
    monkeypatch.setattr(
        "shkobba_train.runs.run.launched_group", lambda: nullcontext(ProcessGroup())
    )
    monkeypatch.setattr("shkobba_train.runs.run.launched_rank", lambda: 1)
    assert "m.py:M. If you trust it" in shkobba("train", "quickstart").err
    assert not Path("ran").exists()
    for allowing in ("--trust", "method=m.py:M"):
        assert "cannot import the method" in shkobba("train", "quickstart", allowing).err


@pytest.mark.slow
def test_finetune_trains_under_the_given_rules_and_meets_hard_at_that_level():
    brief = ["steps=1", "workers=1", "play.rounds=8", "evaluation.rounds=4"]
    still = ["ppo.learning_rate=1e-30", "evaluation.final_rounds=600"]
    rules = ["--rule", "Cut=no", "--target", 21, "--players", 4]
    run = shkobba("train", "finetune", *brief, *still, *rules)
    assert abs(float(re.search(r"hard +(\S+)", run.out)[1])) < 0.2  # Only their seeds differ.
    assert printed("The agent:", run.out) == ["runs/finetune:level=hard"]
    assert load_config("runs/finetune").rules.build() == Rules(4, 21, cut=False)
