"""sb3-contrib's MaskablePPO on the Gymnasium environment.

tests/agents/export/test_own_models.py takes the example from training to Node.
"""

from functools import partial

import gymnasium
import pytest

from shkobba_agents import load_agent

pytestmark = pytest.mark.slow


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
