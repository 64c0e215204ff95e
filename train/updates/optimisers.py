"""Adam (Kingma and Ba, 2015) and SOAP (Vyas and others, 2024), on one flat gradient.

`torch.optim` has Adam too, but it imports torch's compiler, which takes seconds.
"""

from collections.abc import Sequence
from math import sqrt

import torch
from torch import Tensor, nn

from shkobba_train.distributed.process_group import ProcessGroup

_MEAN_DECAY = 0.9
_STEPS_BETWEEN_AXES = 32


class Adam:
    """`gradient` holds those of all the parameters, so that it is shared and clipped whole."""

    _SQUARE_DECAY, _EPSILON = 0.999, 1e-6

    def __init__(self, parameters: Sequence[nn.Parameter], group: ProcessGroup) -> None:
        self._parameters, self._group, self._steps = parameters, group, 0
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
        self._find_change()
        for parameter, change in zip(self._parameters, self._changes, strict=True):
            parameter.sub_(change, alpha=learning_rate / (1 - _MEAN_DECAY**self._steps))

    def _find_change(self) -> None:
        self._mean.lerp_(self.gradient, 1 - _MEAN_DECAY)
        self._square.lerp_(self.gradient.square(), 1 - self._SQUARE_DECAY)
        spread = self._square.sqrt().div_(sqrt(1 - self._SQUARE_DECAY**self._steps))
        torch.div(self._mean, spread.add_(self._EPSILON), out=self._change)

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


class Soap(Adam):
    """Adam along the principal axes of each matrix's gradients, and not along single weights.

    A network's inputs are strongly correlated, and Adam is slow to learn how they differ.
    """

    _SQUARE_DECAY, _EPSILON = 0.99, 1e-7

    _WIDEST = 512
    """A wider matrix is left to plain Adam, since its axes would cost more than they save."""

    def __init__(self, parameters: Sequence[nn.Parameter], group: ProcessGroup) -> None:
        super().__init__(parameters, group)
        self._means = self._by_parameter(self._mean)
        self._axes = {
            index: [torch.eye(side, device=each.device) for side in each.shape]
            for index, each in enumerate(parameters)
            if each.ndim == 2 and max(each.shape) <= self._WIDEST
        }
        self._covariances = {n: [0 * each for each in axes] for n, axes in self._axes.items()}

    def _find_change(self) -> None:
        is_due = self._steps % _STEPS_BETWEEN_AXES == 0 or self._steps.bit_count() == 1
        for index, (rows, columns) in self._axes.items():
            gradient = self._gradients[index]
            for covariance, part in zip(
                self._covariances[index], (gradient, gradient.T), strict=True
            ):
                covariance.addmm_(part, part.T, beta=self._SQUARE_DECAY)
            if is_due:
                self._turn_axes(index)
            torch.mm(rows.T @ gradient, columns, out=gradient)
        super()._find_change()
        for index, (rows, columns) in self._axes.items():
            torch.mm(rows @ self._changes[index], columns.T, out=self._changes[index])

    def _turn_axes(self, index: int) -> None:
        """The leader finds them for all, since another CPU may settle a tie in another way."""
        rows, columns = self._axes[index]
        mean = rows @ self._means[index] @ columns.T
        for axes, covariance in zip(self._axes[index], self._covariances[index], strict=True):
            found = (
                torch.linalg.eigh(covariance.cpu().double())[1] if self._group.leads else 0 * axes
            )
            axes.copy_(self._group.add_up(found.float()))
        torch.mm(rows.T @ mean, columns, out=self._means[index])

    def _moments(self) -> dict[str, Tensor]:
        return super()._moments() | {
            f"{index}.{name}.{side}": matrix
            for name, matrices in (("axes", self._axes), ("covariance", self._covariances))
            for index, pair in matrices.items()
            for side, matrix in enumerate(pair)
        }


OPTIMISERS = {"adam": Adam, "soap": Soap}
