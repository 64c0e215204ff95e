"""The layers that the networks are made of, and a quicker way to run them in training."""

from itertools import pairwise

import torch
from torch import Tensor, nn

_ROWS_A_BLOCK = 128


def perceptron(inputs: int, hidden: tuple[int, ...], outputs: int = 2) -> nn.Sequential:
    """A multi-layer perceptron with ReLUs, whose outputs start near zero."""
    sizes = (inputs, *hidden)
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        layer = nn.Linear(before, after)
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
        layers += [layer, nn.ReLU(inplace=True)]
    head = nn.Linear(sizes[-1], outputs)
    nn.init.normal_(head.weight, std=0.01)
    nn.init.zeros_(head.bias)
    return nn.Sequential(*layers, head)


def in_bfloat16(layers: nn.Module, rows: Tensor) -> Tensor:
    """`layers(rows)` with products of half the precision. The weights stay in float32.

    On a CPU, torch compiles a product for each shape that it meets, which takes longer than the
    product does. So the rows are padded to whole blocks.
    """
    if len(rows) < _ROWS_A_BLOCK:
        return layers(rows)
    padded = nn.functional.pad(rows.bfloat16(), (0, 0, 0, -len(rows) % _ROWS_A_BLOCK))
    with torch.autocast(rows.device.type, torch.bfloat16):
        return layers(padded)[: len(rows)].float()
