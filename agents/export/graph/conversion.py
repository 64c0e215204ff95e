"""Turning torch modules into ONNX.

Torch has two converters. The TorchScript tracer is deprecated, but takes a second or two for our
graph. `torch.export` reasons about every size symbolically, and takes over a minute; it also needs
a `torch._check` bound after each `nonzero`, or its own bounds overflow int64. So our graph is
traced. A trace is blind to Python's branches, so a user's code goes to `torch.export` unless it
traces cleanly.
"""

import io
import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, suppress
from typing import Any

import numpy as np
import onnx
import onnx_ir
import torch
from numpy.typing import NDArray
from onnx_ir.passes import common as passes
from torch import Tensor, nn

from shkobba_agents.export.graph.check import are_close
from shkobba_agents.export.graph.embedding import fill_in
from shkobba_agents.loading.exports.facts import Facts, GraphOutputs, facts_of
from shkobba_agents.models.on_observations.onnx_file import Session
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError

OPSET = 18
"""It goes with IR version 8, which older runtimes, such as onnxruntime 1.17, can read."""


def to_onnx(policy: nn.Module, examples: Records) -> onnx.ModelProto:
    """The whole graph, from a module that maps `Facts` to `GraphOutputs`."""
    axes = {name: {0: "views"} for name in Facts._fields + GraphOutputs._fields}
    axes |= {name: {0: "legal"} for name in GraphOutputs._fields if name.startswith("legal_")}
    axes |= {name: {0: "views", 1: "moves"} for name in ("moves_card", "moves_taken")}
    axes["rules"] = {0: "views", 1: "options"}
    inputs = {name: torch.from_numpy(fact) for name, fact in facts_of(examples)._asdict().items()}
    with _converting():
        model = _traced(policy, inputs, GraphOutputs._fields, axes)
        for output, example in zip(model.graph.output, policy(*inputs.values()), strict=True):
            shape = [axes[output.name][0], *example.shape[1:]]  # The tracer knows only a part.
            kind = output.type.tensor_type.elem_type
            output.type.CopyFrom(onnx.helper.make_tensor_type_proto(kind, shape))
    model = _tidied(fill_in(model, policy))
    model.ir_version = onnx.helper.find_min_ir_version_for(model.opset_import, ignore_unknown=True)
    return model


def convert_users_code(
    module: nn.Module, examples: Mapping[str, NDArray[Any]], outputs: Sequence[str], name: str
) -> onnx.ModelProto:
    """A module whose inputs and outputs each have one row for each item of a batch.

    Code that fixes the batch's size, as `len` does, gives a model for batches of one.
    """
    one, two = ({key: torch.tensor(rows[:n]) for key, rows in examples.items()} for n in (1, 2))
    with _converting():
        with suppress(Exception):  # The other converter explains itself better.
            model = _traced(module, two, outputs, {key: {0: "batch"} for key in two})
            if _agrees(model, module, examples, outputs):
                return model
        try:
            model = _exported(module, two, outputs, torch.export.Dim.AUTO)
            if _agrees(model, module, examples, outputs):
                return model
            return _exported(module, one, outputs, torch.export.Dim.STATIC)
        except Exception as error:  # A user's code may raise anything.
            cause = str(error.__cause__ or error).strip().partition("\n")[0]
            raise ShkobbaError(
                f"torch cannot convert {name} to ONNX: {cause}\nIt must compute with torch, not "
                "numpy, and must not branch on a tensor's values. Or give an .onnx file of it."
            ) from error


def _traced(
    module: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    axes: Mapping[str, Mapping[int, str]],
) -> onnx.ModelProto:
    file: Any = io.BytesIO()
    # The tracer turns a log on as it starts, and would print the whole graph to it if it failed.
    silenced = module.register_forward_pre_hook(
        lambda *_: torch._C._jit_set_onnx_log_enabled(False)
    )
    with silenced, warnings.catch_warnings(record=True) as doubts:
        warnings.simplefilter("always", torch.jit.TracerWarning)  # type: ignore[attr-defined]
        if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
            module = torch.jit.trace(module, tuple(inputs.values()), check_trace=False)  # type: ignore[no-untyped-call]
        torch.onnx.export(
            module,
            tuple(inputs.values()),
            file,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            opset_version=OPSET,
            training=torch.onnx.TrainingMode.PRESERVE,
            dynamo=False,
        )
    for doubt in doubts:
        if doubt.category is torch.jit.TracerWarning:  # type: ignore[attr-defined]
            raise RuntimeError(f"{doubt.filename}, line {doubt.lineno}: {doubt.message}")
    return onnx.load_model_from_string(file.getvalue())


def _exported(
    module: nn.Module, inputs: Mapping[str, Tensor], outputs: Sequence[str], batch: Any
) -> onnx.ModelProto:
    shapes = torch.export.ShapesCollection()  # type: ignore[no-untyped-call]
    for tensor in inputs.values():
        shapes[tensor] = {0: batch}
    with redirect_stderr(io.StringIO()):  # It prints a whole graph when it fails.
        program = torch.onnx.export(
            module,
            tuple(inputs.values()),
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_shapes=shapes.dynamic_shapes(module, tuple(inputs.values())),  # type: ignore[no-untyped-call]
            opset_version=OPSET,
            verbose=False,
        )
    assert program is not None
    return program.model_proto


@torch.no_grad()
def _agrees(
    model: onnx.ModelProto,
    module: nn.Module,
    examples: Mapping[str, NDArray[Any]],
    names: Sequence[str],
) -> bool:
    """Whether a model holds for batches of other sizes than the one that it was made with."""
    session = Session(model, "the converted model")
    for rows in (slice(1), slice(None)):
        inputs = {key: np.array(array[rows]) for key, array in examples.items()}
        wanted = module(*map(torch.from_numpy, inputs.values()))
        wanted = wanted if isinstance(wanted, tuple) else (wanted,)
        try:
            pairs = zip(session.run(inputs, names), wanted, strict=True)
        except ShkobbaError:
            return False
        if not all(are_close(got, np.atleast_1d(each.cpu().numpy())) for got, each in pairs):
            return False
    return True


def _tidied(model: onnx.ModelProto) -> onnx.ModelProto:
    """Store each constant and compute each value once, and drop all notes."""
    tidy = onnx_ir.passes.Sequential(
        passes.IdentityEliminationPass(),
        passes.LiftConstantsToInitializersPass(lift_all_constants=True, size_limit=0),
        passes.DeduplicateHashedInitializersPass(),
        passes.CommonSubexpressionEliminationPass(),
        passes.RemoveUnusedNodesPass(),
        passes.RemoveUnusedOpsetsPass(),
        passes.NameFixPass(),
    )
    model = onnx_ir.to_proto(tidy(onnx_ir.from_proto(model)).model)
    del model.graph.value_info[:]
    _clear_notes(model)
    return model


def _clear_notes(part: Any) -> None:
    """Converters note the path and the line of the code behind each node and tensor."""
    for field, value in part.ListFields():
        is_node_name = field.name == "name" and isinstance(part, onnx.NodeProto)
        if is_node_name or field.name in ("doc_string", "metadata_props"):
            part.ClearField(field.name)
        elif field.message_type:
            for each in value if isinstance(value, Sequence) else [value]:
                _clear_notes(each)


@contextmanager
def _converting() -> Iterator[None]:
    """The converters warn of their own internals, and cannot convert torch's fused attention."""
    level, fused = logging.root.manager.disable, torch.backends.mha.get_fastpath_enabled()
    logging.disable(logging.CRITICAL)
    torch.backends.mha.set_fastpath_enabled(False)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
        torch.backends.mha.set_fastpath_enabled(fused)
