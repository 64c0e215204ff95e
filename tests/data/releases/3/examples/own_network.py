"""A network of your own:

shkobba train quickstart network.body=examples/own_network.py:Residual
"""

from torch import Tensor, nn


class Residual(nn.Module):
    """Maps the features of moves `(rows, inputs)` to a logit and a value for each, `(rows, 2)`."""

    def __init__(self, inputs: int, hidden: tuple[int, ...]) -> None:
        super().__init__()
        width = hidden[0]
        self.stem, self.head = nn.Linear(inputs, width), nn.Linear(width, 2)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, inner), nn.GELU(), nn.Linear(inner, width))
            for inner in hidden[1:]
        )

    def forward(self, features: Tensor) -> Tensor:
        stream = self.stem(features)
        for block in self.blocks:
            stream = stream + block(stream)
        return self.head(stream.relu())
