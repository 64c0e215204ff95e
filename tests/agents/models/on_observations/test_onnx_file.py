"""An ONNX file from observations to logits as an agent spec."""

import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from policies_by_hand import WEIGHTS, linear, onnx_policy, saved, with_history_and_value

from shkobba_agents import load_agent, policy_agent
from shkobba_agents.export.samples import sample_views
from shkobba_agents.loading.specs import AgentSpec
from shkobba_env.errors import ShkobbaError

APART = {"save_as_external_data": True, "location": "mine.onnx.data"}


@pytest.fixture(scope="module")
def views():
    return sample_views(load_agent("greedy", seed=0), 101)


@pytest.mark.parametrize("history", [False, True])
@pytest.mark.parametrize(
    "form",
    [{}, {"batch": 1}, {"batch": 8}, {"opset": 11}, {"opset": 21}, {"kind": np.float64}],
    ids=str,
)
def test_it_plays_as_the_function_that_it_computes(form, history, views, tmp_path):
    agent = load_agent(f"{saved(onnx_policy(history=history, **form), tmp_path)}:solver=true", 0)
    same = policy_agent(with_history_and_value if history else linear, 0, solver=True)
    got, wanted = pickle.loads(pickle.dumps(agent)).assess(views), same.assess(views)
    np.testing.assert_allclose(got.probabilities, wanted.probabilities, atol=1e-4)
    np.testing.assert_allclose(got.values, wanted.values, atol=1e-4)


def test_weights_in_a_file_beside_it_are_read_and_count_in_its_digest(views, tmp_path):
    spec = AgentSpec.parse(saved(onnx_policy(), tmp_path, **APART))
    np.testing.assert_array_equal(spec.load().act(views), policy_agent(linear).act(views))
    assert [file.name for file in spec.files()] == ["mine.onnx", "mine.onnx.data"]


@pytest.mark.parametrize("fault", ["missing", "short", "above", "absolute"])
def test_external_data_must_be_whole_and_in_its_folder(fault, tmp_path):
    (folder := tmp_path / "model").mkdir()
    file, data = saved(onnx_policy(), folder, **APART), folder / "mine.onnx.data"
    if fault == "short":
        data.write_bytes(data.read_bytes()[:1000])
    else:
        elsewhere = data.rename(tmp_path / "elsewhere")
        places = {"missing": data.name, "above": "../elsewhere", "absolute": str(elsewhere)}
        model = onnx.load(file, load_external_data=False)
        model.graph.initializer[0].external_data[0].value = places[fault]
        file.write_bytes(model.SerializeToString())
    with pytest.raises(ShkobbaError, match="keeps its weights as external data"):
        load_agent(file)


def changed(change, **form):
    model = onnx_policy(**form)
    change(model.graph)
    return model


def a_mask(graph):
    graph.input.append(helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", 1096]))


def in_bytes(graph):
    graph.input[0].type.tensor_type.elem_type = TensorProto.UINT8


def any_batch(graph):
    graph.input[0].type.tensor_type.shape.dim[0].dim_param = "batch"


FAULTY = [
    (changed(a_mask), 'no other but "history". It has "observation", "mask"'),
    (changed(lambda graph: setattr(graph.input[0], "name", "obs")), 'It has "obs"'),
    (changed(lambda graph: setattr(graph.output[0], "name", "hand")), 'and has "hand"'),
    (changed(lambda graph: setattr(graph.node[1], "op_type", "Guess")), "cannot load .* Guess"),
    (changed(in_bytes), "must be float or double or float16, not uint8"),
    (changed(any_batch, batch=1), "cannot run .* Reshape"),
    (onnx_policy(weights=WEIGHTS[:40]), r"the shape \(batch, 385\), not \(any, 40\)"),
    (onnx_policy(weights=WEIGHTS[:, :40]), r"the shape \(3, 1096\), not \(3, 40\)"),
    (onnx_policy(weights=WEIGHTS * np.nan), "a logit that is not finite"),
    (onnx_policy(batch=10**9), "takes only batches of 1,000,000,000"),
    (onnx.ModelProto(), "is not an ONNX model"),
]


@pytest.mark.parametrize(("model", "reason"), FAULTY, ids=[reason for _, reason in FAULTY])
def test_a_fault_is_named_when_it_loads(model, reason, tmp_path):
    with pytest.raises(ShkobbaError, match=reason) as refusal:
        load_agent(saved(model, tmp_path))
    assert "mine.onnx" in str(refusal.value)


@pytest.mark.slow
def test_it_plays_without_torch_and_the_package_imports_without_onnx(tmp_path):
    script = (
        "import sys, shkobba_agents, shkobba_env\n"
        "assert not {'onnx', 'onnxruntime'} & set(sys.modules)\n"
        "shkobba_agents.load_agent(sys.argv[1]).choose(shkobba_env.Game(seed=0).view(0))\n"
        "shkobba_agents.policy_agent(lambda seen: seen.repeat(3, axis=1)[:, :1096])\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, saved(onnx_policy(), tmp_path)], check=True)
