"""The Adam optimiser (Kingma and Ba, 2015), on one flat gradient.

`torch.optim` would do the same, but it imports torch's compiler, which takes seconds.
"""

from collections.abc import Sequence
from math import sqrt

import torch
from torch import Tensor, nn

_MEAN_DECAY, _SQUARE_DECAY, _EPSILON = 0.9, 0.999, 1e-6


class Adam:
    """`gradient` holds those of all the parameters, so that it is shared and clipped whole."""

    def __init__(self, parameters: Sequence[nn.Parameter]) -> None:
        self._parameters, self._steps = parameters, 0
        size, device = sum(each.numel() for each in parameters), parameters[0].device
        self.gradient, self._mean, self._square, self._change = (
            torch.zeros(size, device=device) for _ in range(4)
        )
        self._gradients, self._changes = map(self._by_parameter, (self.gradient, self._change))

    def differentiate(self, loss: Tensor) -> Tensor:
        """Set `gradient` to that of the loss, whatever a user's code has done to each `grad`."""
        for parameter, part in zip(self._parameters, self._gradients, strict=True):
            parameter.grad = part
        self.gradient.zero_()
        loss.backward()  # type: ignore[no-untyped-call]
        return self.gradient

    @torch.no_grad()
    def step(self, learning_rate: float) -> None:
        self._steps += 1
        self._mean.lerp_(self.gradient, 1 - _MEAN_DECAY)
        self._square.lerp_(self.gradient.square(), 1 - _SQUARE_DECAY)
        spread = self._square.sqrt().div_(sqrt(1 - _SQUARE_DECAY**self._steps)).add_(_EPSILON)
        torch.div(self._mean, spread, out=self._change)
        for parameter, change in zip(self._parameters, self._changes, strict=True):
            parameter.sub_(change, alpha=learning_rate / (1 - _MEAN_DECAY**self._steps))

    def state_dict(self) -> dict[str, Tensor]:
        """By each parameter's number, with the names that `torch.optim.Adam` uses."""
        steps = torch.tensor(float(self._steps))
        return self._moments() | {f"{index}.step": steps for index in range(len(self._parameters))}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self._steps = int(state["0.step"])
        for name, moment in self._moments().items():
            moment.copy_(state[name])

    def _moments(self) -> dict[str, Tensor]:
        return {
            f"{index}.{name}": part
            for name, flat in (("exp_avg", self._mean), ("exp_avg_sq", self._square))
            for index, part in enumerate(self._by_parameter(flat))
        }

    def _by_parameter(self, flat: Tensor) -> list[Tensor]:
        parts = torch.split(flat, [each.numel() for each in self._parameters])
        return [part.view(each.shape) for part, each in zip(parts, self._parameters, strict=True)]
