"""The network in training, with its optimiser and the running average of its weights."""

from copy import deepcopy
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from shkobba_agents.candidates import Candidates
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import with_prefix
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Optimisation
from shkobba_train.distributed.process_group import ProcessGroup

OUTCOME_MEMORY = 50_000
"""About how many of its latest rounds a network's match odds rest on."""


class Learner:
    """`network` plays and learns. `average` is what a run evaluates and publishes."""

    def __init__(
        self, network: Network, settings: Optimisation, averaging: float, group: ProcessGroup
    ) -> None:
        self.network = network
        self.average = deepcopy(network) if averaging else network
        self._settings, self._averaging, self._group = settings, averaging, group
        self._parameters = [each for each in network.parameters() if each.requires_grad]
        # All the gradients are views of one tensor, to be shared and clipped in one go.
        sizes = [parameter.numel() for parameter in self._parameters]
        self._gradient = torch.zeros(sum(sizes), device=network.outcomes.device)
        for parameter, part in zip(
            self._parameters, torch.split(self._gradient, sizes), strict=True
        ):
            parameter.grad = part.view_as(parameter)
        self._optimiser = torch.optim.Adam(self._parameters, eps=1e-6, fused=True)

    def tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._gradient.device)

    def log_policy(self, logits: Tensor, candidates: Candidates) -> Tensor:
        """The log-softmax within each turn. Only legal moves have rows, so all of it is finite."""
        turns, zeros = self.tensor(candidates.turns), logits.new_zeros(len(candidates.sizes))
        tops = zeros.scatter_reduce(0, turns, logits.detach(), "amax", include_self=False)
        shifted = logits - tops.index_select(0, turns)
        return shifted - zeros.index_add(0, turns, shifted.exp()).log().index_select(0, turns)

    def set_learning_rate(self, progress: float) -> float:
        rate = anneal(self._settings.learning_rate, self._settings.final_learning_rate, progress)
        self._optimiser.param_groups[0]["lr"] = rate
        return rate

    def step(self, loss: Tensor) -> None:
        """One step down the mean of all the workers' losses."""
        self._gradient.zero_()
        loss.backward()  # type: ignore[no-untyped-call]
        gradient = self._group.add_up(self._gradient)
        norm = float(gradient.norm()) / self._group.size
        if not np.isfinite(norm):
            raise ShkobbaError(
                "the loss is no longer a finite number, so training stopped. The last checkpoint "
                "is whole. A lower learning rate may help; so may a look at your own code."
            )
        scale = min(1.0, self._settings.max_gradient_norm / max(norm, 1e-12)) / self._group.size
        torch.mul(gradient, scale, out=self._gradient)
        self._optimiser.step()

    @torch.no_grad()
    def finish_update(self, update: int, outcomes: NDArray[np.float32]) -> None:
        """Count how this update's rounds ended, and move the average."""
        counts = self._group.add_up(self.tensor(outcomes))
        self.network.outcomes.mul_(float(np.exp(-float(counts.sum()) / OUTCOME_MEMORY))).add_(
            counts
        )
        if self.average is not self.network:
            keep = min(self._averaging, update / (update + 10))  # Soon forgets the first weights.
            for mean, now in zip(self.average.parameters(), self.network.parameters(), strict=True):
                mean.lerp_(now, 1 - keep)
            for kept, latest in zip(self.average.buffers(), self.network.buffers(), strict=True):
                kept.copy_(latest)

    def state_dict(self) -> dict[str, Tensor]:
        """All but the average, which a checkpoint holds as its network."""
        state = {f"live.{name}": each.clone() for name, each in self.network.state_dict().items()}
        for index, moments in self._optimiser.state_dict()["state"].items():
            state |= {f"adam.{index}.{name}": each for name, each in moments.items()}
        return state

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.network.load_state_dict(with_prefix(state, "live."))
        moments = {
            index: with_prefix(state, f"adam.{index}.") for index in range(len(self._parameters))
        }
        self._optimiser.load_state_dict(self._optimiser.state_dict() | {"state": moments})


def anneal(start: float, end: float, progress: float) -> float:
    return start + (end - start) * progress
