"""A multi-layer perceptron with ReLUs, in compiled code: the twin of the one in `layers.py`.

Reading the weights takes longer than multiplying by them. So four rows share each read, and it
skips the inputs and hidden units that are zero in all four, which a matrix product cannot. It runs
on one thread, and a row's result does not depend on the other rows of the batch.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from shkobba_env.engine.compiler import inlined, kernel, lowest
from shkobba_env.engine.compiler.vectors import LANES, Vector, at_least, loader, store
from shkobba_env.engine.records import Floats, Ints

_ROWS = 4

SCANNED = 64
"""How many units are searched at once for those that are not zero."""

load, _scan = loader(LANES), loader(SCANNED)


class Perceptron:
    """Made from each layer's weight `(outputs, inputs)` and bias `(outputs,)`."""

    def __init__(self, layers: Sequence[tuple[Floats, Floats]]) -> None:
        self._layers = [(weight.copy(), bias.copy()) for weight, bias in layers]
        self._widths = np.array([layers[0][0].shape[1], *(len(bias) for _, bias in layers)])
        self._stride = -(-int(self._widths.max()) // SCANNED) * SCANNED
        blocks = np.concatenate([_in_blocks(weight, bias).ravel() for weight, bias in layers])
        self._weights = _aligned(len(blocks))
        self._weights[:] = blocks

    def __call__(self, inputs: Floats) -> Floats:
        """`(rows, outputs)`. Columns of `inputs` beyond the first layer's width are ignored."""
        outputs = np.empty((len(inputs), self._widths[-1]), dtype=np.float32)
        _forward(self._weights, self._widths, inputs, _aligned(2 * _ROWS * self._stride), outputs)
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds the plain layers, since their blocks differ from one CPU to another."""
        return type(self), (self._layers,)


def _in_blocks(weight: Floats, bias: Floats) -> Floats:
    """`(blocks of outputs, 1 + inputs, LANES)`: the bias, then the weights, padded with zeros."""
    columns = np.zeros((-(-len(bias) // LANES) * LANES, 1 + weight.shape[1]), dtype=np.float32)
    columns[: len(bias), 0], columns[: len(bias), 1:] = bias, weight
    return columns.reshape(-1, LANES, columns.shape[1]).transpose(0, 2, 1)


def _aligned(size: int) -> Floats:
    """An array that starts on a line of the processor's cache, so that no load straddles two."""
    roomy = np.empty(size + 16, dtype=np.float32)
    return roomy[-roomy.ctypes.data % 64 // 4 :][:size]


@kernel
def _forward(weights: Floats, widths: Ints, inputs: Floats, units: Floats, outputs: Floats) -> None:
    """`units` has two halves, for the rows of a layer's inputs and those of its outputs."""
    stride, last = len(units) // (2 * _ROWS), len(widths) - 2
    for start in range(0, len(inputs), _ROWS):
        before, after, block = 0, _ROWS * stride, 0
        for row in range(_ROWS):
            given = min(start + row, len(inputs) - 1)
            for column in range(widths[0]):
                units[np.uint64(row * stride + column)] = inputs[given, np.uint64(column)]
        for layer in range(last + 1):
            least = -np.inf if layer == last else 0.0
            for first in range(0, widths[layer + 1], LANES):
                sums = _weighted_sums(weights, block, widths[layer], units, before, stride)
                for row in range(_ROWS):
                    store(units, after + row * stride + first, at_least(sums[row], least))
                block += (1 + widths[layer]) * LANES
            before, after = after, before
        for row in range(min(_ROWS, len(inputs) - start)):
            for column in range(outputs.shape[1]):
                outputs[start + row, column] = units[before + row * stride + column]


@inlined
def _weighted_sums(
    weights: Floats, block: int, width: int, units: Floats, source: int, stride: int
) -> tuple[Vector, Vector, Vector, Vector]:
    """One block of a layer's outputs, for the four rows of `width` units from `source` on."""
    first = second = third = fourth = load(weights, block)
    for scanned in range(0, width, SCANNED):
        active = 0
        for row in range(_ROWS):
            active |= _scan(units, source + row * stride + scanned) != 0
        active &= -1 if width - scanned >= SCANNED else (1 << width - scanned) - 1
        while active:
            unit, active = scanned + lowest(active), active & active - 1
            column, place = load(weights, block + (1 + unit) * LANES), source + unit
            first = first + units[np.uint64(place)] * column
            second = second + units[np.uint64(place + stride)] * column
            third = third + units[np.uint64(place + 2 * stride)] * column
            fourth = fourth + units[np.uint64(place + 3 * stride)] * column
    return first, second, third, fourth
