"""Small policies as a researcher would bring them: as functions, and as ONNX graphs."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from shkobba_env import NUM_ACTIONS, OBSERVATION_SIZE

_RANDOM = np.random.default_rng(0)
WEIGHTS = _RANDOM.normal(size=(OBSERVATION_SIZE, NUM_ACTIONS)).astype(np.float32) / 8
BY_MOVE = _RANDOM.normal(size=(36, NUM_ACTIONS)).astype(np.float32) / 1000


def linear(observation):
    return observation @ WEIGHTS


def with_history_and_value(observation, history):
    logits = observation @ WEIGHTS + history.astype(np.float32) @ BY_MOVE
    return logits, logits[:, 0]


def onnx_policy(batch="batch", opset=18, history=False, kind=np.float32, weights=WEIGHTS):
    """`linear` as ONNX, or with `history` the other function."""
    number = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
    constants = {"weights": weights.astype(kind), "rows": np.array([-1, len(weights)])}
    if isinstance(batch, int):  # A fixed size is baked in, as a converter would do it.
        constants["rows"][0] = batch
    inputs = [helper.make_tensor_value_info("observation", number, [batch, len(weights)])]
    outputs = [helper.make_tensor_value_info("logits", number, [batch, weights.shape[1]])]
    nodes = [
        helper.make_node("Reshape", ["observation", "rows"], ["hand"]),  # An input's name outside.
        helper.make_node("MatMul", ["hand", "weights"], ["seen" if history else "logits"]),
    ]
    if history:
        constants |= {"by_move": BY_MOVE.astype(kind), "first": np.array([0])}
        inputs.insert(0, helper.make_tensor_value_info("history", TensorProto.INT32, [batch, 36]))
        outputs.insert(0, helper.make_tensor_value_info("value", number, [batch, 1]))
        nodes += [
            helper.make_node("Cast", ["history"], ["moves"], to=number),
            helper.make_node("MatMul", ["moves", "by_move"], ["recalled"]),
            helper.make_node("Add", ["seen", "recalled"], ["logits"]),
            helper.make_node("Gather", ["logits", "first"], ["value"], axis=1),
        ]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "policy", inputs, outputs, tensors)
    return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", opset)])


def saved(model, folder, **options):
    onnx.save(model, folder / "mine.onnx", **options)
    return folder / "mine.onnx"
