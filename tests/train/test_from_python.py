"""Training, sweeping and comparing as a notebook does."""

import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from tiny_runs import final_state, overrides, tiny

from shkobba_agents import fingerprint, load_agent, mixture
from shkobba_env import Rules, ShkobbaError
from shkobba_train import compare, load_config, sweep, train

CELL = """
import torch
from shkobba_train import Method

class Still(Method):
    class Settings(Method.Settings):
        beta: float = 0.5

    def learn(self, rounds, progress, random):
        return {"beta": self.settings.beta}

class Shortest:
    def choose(self, view):
        return min(view["legal"], key=len)

def body(inputs, hidden):
    return torch.nn.Linear(inputs, 2)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run_cell():
    def run(text):
        exec(text, names)
        return sys.modules["__main__"]

    names = vars(sys.modules["__main__"])
    before = set(names)
    yield run
    for name in set(names) - before:
        del names[name]


def test_overrides_may_be_python_values():
    values = {
        "steps": 1e4,
        "ppo": {"clip": np.float64(0.1), "learning_rate": 3e-5},
        "network.hidden": np.array([8, 4]),
        "rules": Rules(cut=False),
        "init": Path("runs/a"),
        "league.opponents": "pimc:worlds=1,history=false",
        "evaluation.every": None,
    }
    texts = ["steps=1e4", "ppo.clip=0.1", "ppo.learning_rate=3e-5", "network.hidden=[8,4]"]
    texts += [
        "rules.cut=no",
        f"init={Path('runs/a')}",
        "league.opponents=pimc:worlds=1,history=false",
    ]
    assert load_config("quickstart", values) == load_config("quickstart", texts)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"ppo.entrpy": 1}, 'Did you mean "ppo.entropy"'),
        ({"ppo.entropy": float("nan")}, '"ppo.entropy" cannot be nan'),
        ({"play.reward": lambda results: 0}, "top-level classes or functions"),
    ],
)
def test_a_wrong_value_is_named(changes, message):
    with pytest.raises(ShkobbaError, match=message):
        load_config("quickstart", changes)


def test_a_run_shows_its_progress_unless_it_is_quiet_and_its_table_is_its_curves(capsys):
    run = train("quickstart", overrides=overrides({"steps": 2000}), quiet=True)
    assert (run.folder, capsys.readouterr()) == (Path("runs/quickstart"), ("", ""))
    first, last = run.table()
    assert first.keys() == last.keys()
    assert (first["step"], last["moves"], first["charts/SPS"]) == (0, run.steps, None)
    assert last["simulated_moves"] > 2 * run.steps  # PPO's playouts.
    assert f"{run.duels['greedy'].margin.mean:+.3f}" in run._repr_html_()
    assert len(repr(run)) < 600
    with pytest.raises(ShkobbaError, match="Add `resume=True`"):
        train("quickstart", run.folder)
    train("quickstart", resume=True)
    assert "Resuming" in capsys.readouterr().err


def test_the_rules_may_be_keywords():
    run = train(tiny({"steps": 1}), "run", rules={"cut": False}, players=4)
    assert run.config.rules.build() == Rules(4, cut=False)


def test_an_interrupt_carries_the_run_as_it_was_saved():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt) as stop:
            train(tiny(), "run", observer=lambda *_: signal.raise_signal(signal.SIGINT))
    finally:
        signal.signal(signal.SIGINT, before)
    assert (stop.value.result.stopped_by, stop.value.result.steps) == (signal.SIGINT, 16 * 37)


def test_a_live_agent_trains_a_run_as_its_spec_does_and_is_known_by_its_fingerprint():
    def trained(opponent, out):
        keys = ("league.opponents", "evaluation.opponents", "evaluation.final_opponents")
        changes = dict.fromkeys(keys, opponent) | {"league.share": 0.5}
        return train(tiny({"steps": 1000}), out, overrides=changes)

    live, named = trained(load_agent("counter"), "live"), trained("counter", "named")
    assert final_state(live.folder) == final_state(named.folder)
    assert list(live.fingerprints.values()) == [fingerprint("counter")]
    (run,) = compare(live, against="counter", workers=1, trust=True).groups[0].runs
    assert (run.source, run.margin) == ("final duel", named.duels["counter"].margin)


def test_a_method_from_a_cell_is_refused_on_resuming_once_it_is_edited(run_cell):
    def go_on(text, steps):
        changes = {"method": run_cell(text).Still, "steps": steps}
        return train(tiny(), "run", overrides=changes, resume=True)

    go_on(CELL, 1)
    assert go_on(CELL, 1000).figures["beta"] == 0.5
    with pytest.raises(ShkobbaError, match="__main__:Still, which has changed"):
        go_on(CELL.replace('{"beta"', '{"gamma"'), 2000)


@pytest.mark.slow
def test_what_a_cell_defines_reaches_the_workers_of_a_sweep_and_of_its_comparison(run_cell):
    cell = run_cell(CELL)
    grid = {
        "method": ["ppo", cell.Still],
        "network.body": cell.body,
        "league.opponents": mixture([cell.Shortest(), "greedy"]),
        "league.share": 0.5,
    }
    study = sweep(tiny({"steps": 1}), grid, seeds=1, jobs=1, out="study")
    rows = [(row["method"], row["seed"], row["finished"]) for row in study.table()]
    assert rows == [("ppo", 0, True), ("__main__:Still", 0, True)]
    assert len(sweep(tiny({"steps": 1}), grid, seeds=1, out="study").finished) == 2
    label = {"Mine": {"method": cell.Still}}
    found = compare(study, against=cell.Shortest(), label=label, rounds=4, workers=2, trust=True)
    rows = [(row["group"], row["opponent"], row["options.beta"]) for row in found.table()]
    assert rows == [("method=ppo", "Shortest", None), ("Mine", "Shortest", 0.5)]
