"""A multi-layer perceptron with ReLUs, in compiled code: the twin of the one in `layers.py`.

Most of its inputs and hidden units are zero, and it skips them, which a matrix product cannot. It
runs on one thread, and a row's result does not depend on the other rows of the batch.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shkobba_env.engine.compiler import inlined, kernel, lowest
from shkobba_env.engine.compiler.vectors import LANES, loader, store
from shkobba_env.engine.records import Floats, Ints

_TILE = 32
"""How many rows go through a block of weights while it is in the nearest cache."""

SCANNED = 64
"""How many units are searched at once for those that are not zero."""

load, _scan = loader(LANES), loader(SCANNED)


class Perceptron:
    """Made from each layer's weight `(outputs, inputs)` and bias `(outputs,)`."""

    def __init__(self, layers: Sequence[tuple[Floats, Floats]]) -> None:
        self._layers = [(weight.copy(), bias.copy()) for weight, bias in layers]
        self._widths = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        self._stride = _whole_blocks(int(self._widths.max())) + 16  # Rows avoid one cache set.
        blocks = np.concatenate([_in_blocks(weight, bias).ravel() for weight, bias in layers])
        self._weights = _aligned(len(blocks))
        self._weights[:] = blocks

    def __call__(self, inputs: Floats) -> Floats:
        """`(rows, outputs)`. Columns of `inputs` beyond the first layer's width are ignored."""
        outputs = np.empty((len(inputs), self._widths[-1]), dtype=np.float32)
        units = _aligned(2 * min(len(inputs), _TILE) * self._stride)
        _forward(self._weights, self._widths, inputs, self._stride, units, outputs)
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the plain layers, since their blocks differ from one CPU to another."""
        return type(self), (self._layers,)


def _whole_blocks(width: int) -> int:
    return -(-width // LANES) * LANES


def _in_blocks(weight: Floats, bias: Floats) -> Floats:
    """`(blocks of outputs, 1 + inputs, LANES)`: the bias, then the weights, padded with zeros."""
    columns = np.zeros((_whole_blocks(len(bias)), 1 + weight.shape[1]), dtype=np.float32)
    columns[: len(bias), 0], columns[: len(bias), 1:] = bias, weight
    return columns.reshape(-1, LANES, columns.shape[1]).transpose(0, 2, 1)


def _aligned(size: int) -> Floats:
    """An array that starts on a line of the processor's cache, so that no load straddles two."""
    roomy = np.empty(size + 16, dtype=np.float32)
    return roomy[-roomy.ctypes.data % 64 // 4 :][:size]


@kernel
def _forward(
    weights: Floats, widths: Ints, inputs: Floats, stride: int, units: Floats, outputs: Floats
) -> None:
    """`units` has two halves, for a layer's inputs and its outputs, with `stride` floats a row."""
    for start in range(0, len(inputs), _TILE):
        rows = min(_TILE, len(inputs) - start)
        before, after, block = 0, len(units) // 2, 0
        for row in range(rows):
            for column in range(widths[0]):
                units[np.uint64(row * stride + column)] = inputs[start + row, np.uint64(column)]
        for layer in range(len(widths) - 1):
            for first in range(0, widths[layer + 1], LANES):
                for row in range(0, rows * stride, stride):
                    store(units, after + row + first, load(weights, block))
                for unit in range(0, widths[layer], SCANNED):
                    left = widths[layer] - unit
                    real, part = (
                        -1 if left >= SCANNED else (1 << left) - 1,
                        block + (1 + unit) * LANES,
                    )
                    for row in range(0, rows * stride, stride):
                        source, target = before + row + unit, after + row + first
                        scanned = _scan(units, source)
                        active = real & (scanned > 0 if layer else scanned != 0)
                        _accumulate(weights, part, active, units, source, target)
                block += (1 + widths[layer]) * LANES
            before, after = after, before
        for row in range(rows):
            for column in range(outputs.shape[1]):
                outputs[start + row, column] = units[before + row * stride + column]


@inlined
def _accumulate(
    weights: Floats, part: int, active: int, units: Floats, source: int, target: int
) -> None:
    """Add what the `active` units give to a block of outputs. Leaving the rest out is the ReLU."""
    total = load(units, target)
    while active:
        unit = lowest(active)
        active &= active - 1
        factor = units[np.uint64(source + unit)]
        total = total + factor * load(weights, part + unit * LANES)
    store(units, target, total)
