import json
import pickle

import pytest
import torch
from safetensors.torch import save

from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import VERSIONS, load_network, weights_to_bytes
from shkobba_env import ShkobbaError

SPEC = NetworkSpec(hidden=(8, 4), reader=(4,), players=4, goal="match")


def stored(**notes):
    return weights_to_bytes(Network(SPEC), notes)


def test_weights_describe_their_own_network(tmp_path):
    network = Network(SPEC, seed=5)
    network.outcomes[3, 1] = 7
    (tmp_path / "weights.safetensors").write_bytes(weights_to_bytes(network))
    loaded = load_network(tmp_path)
    assert loaded.spec == SPEC
    torch.testing.assert_close(loaded.state_dict(), network.state_dict(), rtol=0, atol=0)


def test_building_a_network_leaves_the_global_generator_alone():
    before = torch.get_rng_state()
    Network(SPEC, seed=1)
    assert torch.equal(torch.get_rng_state(), before)


def with_nan():
    network = Network(SPEC)
    network.body[0].weight.data[0, 0] = torch.nan
    return weights_to_bytes(network)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"", "cut short or is not a safetensors file"),
        (lambda: stored()[:-10], "cut short"),
        (lambda: pickle.dumps({"weights": 1}), "not a safetensors file"),
        (lambda: save({"x": torch.zeros(1)}), "not one of Shkobba's"),
        (lambda: save({}, {"shkobba": json.dumps([1])}), "not one of Shkobba's"),
        (lambda: stored(versions=VERSIONS | {"format": 99}), "format version 99.*Upgrade"),
        (lambda: stored(versions=VERSIONS | {"encoding": 99}), "encoding version 99"),
        (lambda: stored(network={"hidden": "wide"}), "does not describe its network"),
        (lambda: stored(network={"hidden": [9, 4]}), "don't fit"),
        (lambda: stored(network={"hidden": [8192] * 32}), "don't fit"),
        (lambda: stored(network={"hidden": [8, 4], "reader": [8192] * 32}), "don't fit"),
        (lambda: stored(network={"hidden": [4], "body": "os:abort"}), "would run that code"),
        (with_nan, "not finite"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(content, message, tmp_path):
    path = tmp_path / "bad.safetensors"
    path.write_bytes(content())
    with pytest.raises(ShkobbaError, match=message):
        load_network(path)


def test_a_folder_without_weights_says_so(tmp_path):
    with pytest.raises(ShkobbaError, match="not a trained run's folder"):
        load_network(tmp_path)
