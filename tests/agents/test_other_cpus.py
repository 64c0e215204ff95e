"""The vector code compiles for CPUs with narrower registers, and gives the same numbers there."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.codegen import get_host_cpu_features
from sample_turns import games_in_play, views_of

from shkobba_agents.candidates import join, states_of
from shkobba_env import Rules

PROGRAM = """
import sys
import numpy as np
from shkobba_agents.candidates import list_candidates
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_env import BatchEnv
from shkobba_env.engine.records import STATE

states = np.fromfile(sys.argv[1], STATE)
found = [*load_models(SHIPPED)[4].judge(states, list_candidates(states))]
for compact in (False, True):
    batch, random = BatchEnv(50, seed=0, compact=compact), np.random.default_rng(0)
    step = batch.reset()
    for _ in range(10):
        step = batch.step(step.random_actions(random))
    found.append(step.observation.ravel())
np.save(sys.argv[2], np.concatenate(found))
"""

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt"}
lacks_avx2 = pytest.mark.skipif("+avx2" not in get_host_cpu_features(), reason="needs AVX2")


@pytest.mark.slow
@pytest.mark.parametrize(
    "cpu",
    [{"NUMBA_CPU_NAME": "generic"}, pytest.param(AVX2, marks=lacks_avx2)],
    ids=["any", "avx2"],
)
def test_observations_and_a_network_with_a_reader_come_out_alike(cpu, tmp_path):
    views = join([views_of(games_in_play(Rules(players), 300)) for players in (2, 4)])
    states_of(views).tofile(tmp_path / "states")

    def judged(settings):
        command = [sys.executable, "-c", PROGRAM, tmp_path / "states", tmp_path / "judged.npy"]
        subprocess.run(command, env=os.environ | settings, check=True)
        return np.load(tmp_path / "judged.npy")

    assert judged(cpu) == pytest.approx(judged({}), abs=1e-3)
