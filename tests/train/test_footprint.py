"""What can't fit in memory is refused before any process or folder is made."""

import os

import pytest

from shkobba_env import ShkobbaError, machine
from shkobba_train import load_config, train
from shkobba_train.config.reading import shipped_configs
from shkobba_train.runs.footprint import check_fits


@pytest.fixture(autouse=True)
def _on_a_machine_of_3_gb(monkeypatch):
    monkeypatch.setattr(machine, "_machine_memory", lambda: 3e9)


@pytest.mark.parametrize(
    ("overrides", "key"),
    [
        ("workers=500", "workers"),
        (f"network.hidden=[{','.join(['4096'] * 16)}]", "network.hidden"),
        (f"network.reader=[{','.join(['4096'] * 16)}]", "network.reader"),
        ("play.rounds=131072", "play.rounds"),
        ("method=search search.batch=1048576", "search.batch"),
        ("method=search search.buffer=1e7", "search.buffer"),
        ("network.hidden=[1024,1024] league.past_kept=256 steps=1e9", "league.past_kept"),
    ],
)
def test_a_refusal_gives_the_estimate_and_the_setting(overrides, key, tmp_path, monkeypatch):
    config = load_config("quickstart", overrides.split())
    monkeypatch.delattr(os, "pipe")  # No worker can start.
    with pytest.raises(ShkobbaError, match=rf'needs about [\d.]+ GB .* 3.0 GB .*"{key}"'):
        train(config, tmp_path / "run")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "overrides"),
    [
        *((name, "") for name in shipped_configs()),
        ("mcts", "search.buffer=1e7 steps=1e5"),  # It will never be that full.
        ("quickstart", "search.batch=1048576 league.past_kept=256 network.hidden=[1024,1024]"),
    ],
)
def test_what_fits_is_not_refused(name, overrides):
    check_fits(load_config(name, overrides.split()), 2, 2)
