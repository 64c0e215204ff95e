"""Putting a finished ONNX model inside the graph that torch traces.

The trace gets a call to a function of our own domain. The model then becomes that function's body,
and ONNX's inliner replaces the call with it.
"""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

import onnx
import onnx.inliner
import onnx.version_converter
import onnx_ir
import torch
from onnx import TensorProto, helper
from torch import Tensor, nn

from shkobba_agents.models.on_observations.onnx_file import fixed_batch, inputs_of
from shkobba_env.errors import ShkobbaError

_DOMAIN = "shkobba"
_STANDARD = ("", "ai.onnx")


class Embedded(nn.Module):
    """Stands for a model with these inputs, and with outputs `(rows, width)` by name, side by side.

    Run by torch, it gives zeros. Only the converted graph gives the model's own results.
    """

    def __init__(
        self, model: onnx.ModelProto, inputs: Sequence[str], widths: Mapping[str, int]
    ) -> None:
        super().__init__()
        self.model, self.inputs, self.widths = model, inputs, widths
        self.name = "Model" + sha256(model.SerializeToString()).hexdigest()[:8]
        self.input_types = [inputs_of(model)[name].elem_type for name in inputs]

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.cat(_Call.apply(self, *inputs), dim=1)  # type: ignore[no-untyped-call]


class _Call(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, part: Embedded, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(inputs[0].new_zeros(inputs[0].shape[0], n) for n in part.widths.values())

    @staticmethod
    def symbolic(graph: Any, part: Embedded, *inputs: Any) -> list[Any]:
        typed = zip(inputs, part.input_types, strict=True)
        given = [graph.op("Cast", each, to_i=kind) for each, kind in typed]
        called = graph.op(f"{_DOMAIN}::{part.name}", *given, outputs=len(part.widths))
        results, outputs = called if len(part.widths) > 1 else [called], []
        for each, width in zip(results, part.widths.values(), strict=True):
            shape = graph.op("Constant", value_t=torch.tensor([-1, width]))
            output = graph.op("Reshape", graph.op("Cast", each, to_i=TensorProto.FLOAT), shape)
            outputs.append(output.setType(inputs[0].type().with_sizes([None, width])))
        return outputs


def fill_in(graph: onnx.ModelProto, module: nn.Module) -> onnx.ModelProto:
    """The graph of a traced module, with the models of its `Embedded` parts.

    All are raised to the latest of their opsets.
    """
    parts = {each.name: each for each in module.modules() if isinstance(each, Embedded)}
    if not parts:
        return graph
    opset = max(map(_opset_of, [graph, *(part.model for part in parts.values())]))
    graph = _raised(graph, opset)
    for part in parts.values():
        _define(
            part, _raised(_in_order(onnx.inliner.inline_local_functions(part.model)), opset), graph
        )
    return onnx.inliner.inline_local_functions(graph)


def _in_order(model: onnx.ModelProto) -> onnx.ModelProto:
    """onnxruntime takes nodes in any order, but ONNX's own tools need each after its inputs."""
    sortable = onnx_ir.from_proto(model)
    sortable.graph.sort()
    return onnx_ir.to_proto(sortable)


def _define(part: Embedded, model: onnx.ModelProto, graph: onnx.ModelProto) -> None:
    """Give the graph the function that it calls for this part."""
    known = {*_STANDARD, *(each.domain for each in graph.opset_import)}
    graph.opset_import.extend(each for each in model.opset_import if each.domain not in known)
    weights = [_constant(each.name, each) for each in model.graph.initializer]
    bodies = {part.name: [*weights, *model.graph.node]}
    if size := fixed_batch(model):
        bodies = {f"{part.name}Batch": bodies[part.name], part.name: [_row_by_row(part, size)]}
    for name, nodes in bodies.items():
        signature = _DOMAIN, name, part.inputs, list(part.widths)
        graph.functions.append(helper.make_function(*signature, nodes, graph.opset_import))


def _row_by_row(part: Embedded, size: int) -> onnx.NodeProto:
    """A loop that runs a model of one fixed batch size on each row, repeated to fill that batch."""
    rows_in, rows_out, batch_in, batch_out = (
        [f"{kind}:{name}" for name in names]
        for kind in ("row", "batch")
        for names in (part.inputs, part.widths)
    )
    nodes = [
        _constant("size", helper.make_tensor("", TensorProto.INT64, [2], [size, 1])),
        _constant("by_row", helper.make_tensor("", TensorProto.INT64, [2], [size, -1])),
        _constant("first", helper.make_tensor("", TensorProto.INT64, [], [0])),
    ]
    for row, batch in zip(rows_in, batch_in, strict=True):
        nodes.append(helper.make_node("Expand", [row, "size"], [batch]))
    nodes.append(helper.make_node(f"{part.name}Batch", batch_in, batch_out, domain=_DOMAIN))
    for row, batch in zip(rows_out, batch_out, strict=True):
        nodes += [
            helper.make_node("Cast", [batch], [f"float:{row}"], to=TensorProto.FLOAT),
            helper.make_node("Reshape", [f"float:{row}", "by_row"], [f"all:{row}"]),
            helper.make_node("Gather", [f"all:{row}", "first"], [row]),
        ]
    typed = zip(rows_in, part.input_types, strict=True)
    body = helper.make_graph(
        nodes,
        "one_row",
        [helper.make_tensor_value_info(row, kind, [None]) for row, kind in typed],
        [helper.make_tensor_value_info(row, TensorProto.FLOAT, [None]) for row in rows_out],
    )
    return helper.make_node(
        "Scan", part.inputs, list(part.widths), body=body, num_scan_inputs=len(rows_in)
    )


def _constant(name: str, tensor: TensorProto) -> onnx.NodeProto:
    return helper.make_node("Constant", [], [name], value=tensor)


def _opset_of(model: onnx.ModelProto) -> int:
    return max((each.version for each in model.opset_import if each.domain in _STANDARD), default=0)


def _raised(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    if (own := _opset_of(model)) == opset:
        return model
    try:
        return onnx.version_converter.convert_version(model, opset)
    except (RuntimeError, onnx.version_converter.ConvertError) as error:
        reason = str(error).rpartition("failed: ")[2]
        raise ShkobbaError(
            f"onnx cannot raise a graph from opset {own} to {opset}: {reason} "
            "Convert your model for opset 18."
        ) from error
