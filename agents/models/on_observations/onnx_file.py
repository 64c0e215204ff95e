"""An ONNX file from observations to logits as a model, whatever made it. It needs no torch."""

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from shkobba_agents.models.on_observations.foreign import ForeignModel
from shkobba_env.encoding.observations import OBSERVATION_SIZE
from shkobba_env.engine.records import ROUND_MOVES, Floats, Ints
from shkobba_env.errors import ShkobbaError, attempt

# onnxruntime reports to Microsoft and stores a device id, unless it is told not to before it loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # Windows ignores that variable.

INPUT_WIDTHS = {"observation": OBSERVATION_SIZE, "history": ROUND_MOVES}
OUTPUTS = ("logits", "value")
"""The first input and the first output are needed, and the second of each may be missing."""

MOST_FIXED_BATCH = 4096

_INPUT_TYPES = {
    "observation": ("float", "double", "float16"),
    "history": ("int64", "int32", "float"),
}


def read_model(file: Path) -> onnx.ModelProto:
    """A model with all its weights, also those that it keeps in data files in its own folder."""
    model = _without_data(file)
    try:
        onnx.load_external_data_for_model(model, str(file.parent))
    except (onnx.checker.ValidationError, OSError, ValueError) as error:
        raise ShkobbaError(
            f"{file} keeps its weights as external data, which must be a whole file in the same "
            f"folder: {error} With external_data=False, torch.onnx.export writes one file."
        ) from None
    return model


def data_files(file: Path) -> list[Path]:
    """The files in a model's folder that hold its weights. A file that is no model has none."""
    with suppress(ShkobbaError):
        entries = [e for each in _without_data(file).graph.initializer for e in each.external_data]
        places = sorted({Path(entry.value) for entry in entries if entry.key == "location"})
        return [file.parent / each for each in places if not (each.anchor or ".." in each.parts)]
    return []


def _without_data(file: Path) -> onnx.ModelProto:
    with attempt(f"read {file}"):
        content = file.read_bytes()
    with suppress(Exception):  # protobuf's DecodeError, from a package that only onnx depends on.
        if (model := onnx.load_model_from_string(content)).HasField("graph"):
            return model
    raise ShkobbaError(f"{file} is cut short or is not an ONNX model.")


class Session:
    """One model in onnxruntime, on one thread. `name` is what error messages call it.

    A model that was made for one batch size is given its rows in pieces of that size.
    """

    def __init__(self, model: onnx.ModelProto, name: str) -> None:
        self.model, self.name = model, name
        self.inputs = inputs_of(model)
        self._batch = fixed_batch(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, ["CPUExecutionProvider"], enable_fallback=False
            )
        except Exception as error:  # onnxruntime's errors have no other base class.
            raise ShkobbaError(f"onnxruntime cannot load {name}: {_reason(error)}") from None

    def run(self, inputs: Mapping[str, NDArray[Any]], outputs: Sequence[str]) -> list[NDArray[Any]]:
        """The named outputs. The inputs are converted to the types that the model takes."""
        feeds = {
            name: inputs[name].astype(
                onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type), copy=False
            )
            for name, kind in self.inputs.items()
        }
        if not (size := self._batch):
            return self._run(feeds, outputs)
        rows = len(next(iter(feeds.values())))
        padded = np.arange(rows + -rows % size) % rows
        pieces = [
            self._run({name: feed[piece] for name, feed in feeds.items()}, outputs)
            for piece in padded.reshape(-1, size)
        ]
        if any(len(output) != size for output in pieces[0]):
            return pieces[0]  # The caller's check of the shapes will say what is wrong.
        return [np.concatenate(parts)[:rows] for parts in zip(*pieces, strict=True)]

    def _run(self, feeds: dict[str, NDArray[Any]], outputs: Sequence[str]) -> list[NDArray[Any]]:
        try:
            results: Any = self._session.run(outputs, feeds)
            return [np.atleast_1d(result) for result in results]
        except Exception as error:
            raise ShkobbaError(f"onnxruntime cannot run {self.name}: {_reason(error)}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.model, self.name)


def inputs_of(model: onnx.ModelProto) -> dict[str, onnx.TypeProto.Tensor]:
    """The inputs that must be fed. Older files list their weights as inputs too."""
    weights = {each.name for each in model.graph.initializer}
    return {i.name: i.type.tensor_type for i in model.graph.input if i.name not in weights}


def fixed_batch(model: onnx.ModelProto) -> int:
    """The one batch size that a model takes, or 0 if it takes any."""
    first = (dim.dim_value for kind in inputs_of(model).values() for dim in kind.shape.dim[:1])
    return max([0, *first])


def _reason(error: Exception) -> str:
    """One of onnxruntime's messages on one line, without its code."""
    return " ".join(re.sub(r"^\[ONNXRuntimeError\] : \d+ : \w+ : ", "", str(error)).split())[:500]


class OnnxModel(ForeignModel):
    """A model with the input `observation` and the output `logits`."""

    def __init__(self, model: onnx.ModelProto, name: str) -> None:
        self.name = name
        self._check_inputs(model)
        present = [output.name for output in model.graph.output]
        if OUTPUTS[0] not in present:
            raise ShkobbaError(
                f'{name} needs an output named "logits", and has {_listed(present)}.'
            )
        self.outputs = [output for output in OUTPUTS if output in present]
        self.session = Session(model, name)
        self.reads_history = "history" in self.session.inputs
        self.try_out()

    def run(self, observations: Floats, histories: Ints | None) -> tuple[Any, Any]:
        inputs: dict[str, Any] = {"observation": observations, "history": histories}
        logits, *values = self.session.run(inputs, self.outputs)
        return logits, values[0] if values else None

    def _check_inputs(self, model: onnx.ModelProto) -> None:
        inputs = inputs_of(model)
        if "observation" not in inputs or inputs.keys() - INPUT_WIDTHS:
            raise ShkobbaError(
                f'{self.name} must have the input "observation", and no other but "history". '
                f"It has {_listed(list(inputs))}. It is not one of Shkobba's exports either."
            )
        for name, kind in inputs.items():
            shape = [dim.dim_value if dim.dim_value > 0 else "any" for dim in kind.shape.dim]
            if kind.HasField("shape") and shape[1:] not in ([INPUT_WIDTHS[name]], ["any"]):
                raise ShkobbaError(
                    f'the input "{name}" of {self.name} must have the shape '
                    f"(batch, {INPUT_WIDTHS[name]}), not ({', '.join(map(str, shape))})."
                )
            given = onnx.TensorProto.DataType.Name(kind.elem_type).lower()
            if given not in (wanted := _INPUT_TYPES[name]):
                raise ShkobbaError(
                    f'the input "{name}" of {self.name} must be {" or ".join(wanted)}, not {given}.'
                )
        if (size := fixed_batch(model)) > MOST_FIXED_BATCH:
            raise ShkobbaError(
                f"{self.name} takes only batches of {size:,}, and the most is "
                f"{MOST_FIXED_BATCH:,}. Convert it for a batch of 1, or of any size."
            )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:10]) or "none"
