"""The network that plays without torch gives what the one that learns gives."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import torch
from sample_turns import games_in_play, views_of

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.loading.stored import load_models, load_networks
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.layers import perceptron
from shkobba_agents.models.perceptron import Perceptron
from shkobba_agents.paths import SHIPPED
from shkobba_env import Rules
from shkobba_env.engine.compiler.vectors import LANES


@pytest.mark.parametrize("players", [2, 4])
def test_the_two_forward_passes_of_a_shipped_network_agree(players):
    states = states_of(views_of(games_in_play(Rules(players), 300)))
    candidates = list_candidates(states)
    frozen, network = load_models(SHIPPED)[players], load_networks(SHIPPED)[players]
    assert isinstance(frozen, FrozenNetwork)
    wanted = np.array(network.judge(states, candidates))
    for model in (frozen, network.frozen(), pickle.loads(pickle.dumps(frozen))):
        assert np.array(model.judge(states, candidates)) == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("rows", [0, 1, 33, 70])
@pytest.mark.parametrize("widths", [(1, 1), (63, 64, 2), (65, 129, 3, 200), (128, 300, 30)])
def test_a_perceptron_of_any_widths_is_torchs_and_no_row_depends_on_another(widths, rows):
    generator = np.random.default_rng(0)
    layers = perceptron(widths[0], widths[1:-1], widths[-1]).requires_grad_(False)
    for each in layers.parameters():
        each.copy_(torch.from_numpy(generator.normal(0, 0.2, each.shape)))
    ours = Perceptron([(layer.weight.numpy(), layer.bias.numpy()) for layer in layers[::2]])
    inputs = generator.normal(size=(rows, widths[0] + 3)).astype(np.float32)
    inputs[generator.random(inputs.shape) < 0.5] = 0
    together = ours(inputs)
    assert together == pytest.approx(layers(torch.from_numpy(inputs[:, :-3])).numpy(), abs=1e-4)
    assert [ours(row[None])[0].tolist() for row in inputs] == together.tolist()


def test_a_pickle_plays_alike_on_a_cpu_with_other_vector_registers(monkeypatch):
    generator = np.random.default_rng(0)
    weight, bias, inputs = (generator.random(size, np.float32) for size in ((200, 9), 200, (3, 9)))
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr("shkobba_agents.models.perceptron.LANES", 80 - LANES)
        sent = pickle.dumps(Perceptron([(weight, bias)]))
    assert pickle.loads(sent)(inputs) == pytest.approx(inputs @ weight.T + bias, abs=1e-4)


def test_kernels_compiled_for_any_cpu_have_one_layout_on_every_cpu():
    program = (
        "from numba.core import codegen; codegen.get_host_cpu_features = lambda: '+avx512f';"
        "from shkobba_env.engine.compiler.vectors import LANES; assert LANES == 16"
    )
    generic = os.environ | {"NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", program], env=generic, check=True)
