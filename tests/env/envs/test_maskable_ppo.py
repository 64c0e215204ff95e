"""sb3-contrib's MaskablePPO on the Gymnasium environment."""

import re
import runpy
import sys
from functools import partial
from pathlib import Path

import gymnasium
import pytest

from shkobba_agents import load_agent

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
EXAMPLE = ROOT / "examples/maskable_ppo.py"


def test_the_example_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [EXAMPLE.name, "1"])
    runpy.run_path(str(EXAMPLE))
    margin = re.fullmatch(r"(\S+) points a round against greedy\n", capsys.readouterr().out)[1]
    assert -5 < float(margin) < 0  # A forfeit would cost 22.


def test_the_docs_show_the_example_in_ten_lines():
    code = EXAMPLE.read_text().split('"""\n\n', 1)[1]
    assert code in (ROOT / "docs/environments.md").read_text(encoding="utf-8")
    assert len([line for line in code.splitlines() if line]) <= 10


def test_it_trains_in_a_subprocess_vector_without_an_illegal_action():
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import SubprocVecEnv, VecMonitor

    make = partial(
        gymnasium.make,
        "shkobba_env:Shkobba-v0",
        episode="round",
        opponent=load_agent("greedy"),
        on_illegal="raise",
    )
    vector = VecMonitor(SubprocVecEnv([make, make]))
    try:
        model = MaskablePPO("MlpPolicy", vector, n_steps=64, n_epochs=2, seed=0)
        before = model.policy.parameters_to_vector()
        model.learn(256)
    finally:
        vector.close()
    assert {episode["l"] for episode in model.ep_info_buffer} == {19}
    assert (model.policy.parameters_to_vector() != before).any()
