"""The network in training, with its optimiser and the running average of its weights."""

from copy import deepcopy
from math import exp, isfinite
from typing import Any

import torch
from numpy.typing import NDArray
from safetensors.torch import load, save
from torch import Tensor

from shkobba_agents.candidates import Candidates
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.trainable import Trainable
from shkobba_agents.models.weights import with_prefix
from shkobba_env.engine.records import Floats
from shkobba_env.errors import ShkobbaError
from shkobba_train.adam import Adam
from shkobba_train.config.schema import Optimisation
from shkobba_train.distributed.process_group import ProcessGroup

OUTCOME_MEMORY = 50_000
"""About how many of its latest rounds a network's match odds rest on."""


class Learner:
    """`network` plays and learns. `average` is what a run evaluates and publishes."""

    def __init__(
        self, network: Trainable, settings: Optimisation, averaging: float, group: ProcessGroup
    ) -> None:
        self.network, self.settings = network, settings
        self.average = deepcopy(network) if averaging else network
        self._averaging, self._group = averaging, group
        self._optimiser = Adam([each for each in network.parameters() if each.requires_grad])
        self._learning_rate = settings.learning_rate

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """An array as a tensor on the network's device."""
        return self.network.tensor(array)

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Each candidate's logit and value, `(rows,)`, in train mode and with gradients."""
        if not self.network.spec.code:  # The built-in layers are the same in both modes.
            return self.network.outputs(inputs)
        self.network.train()
        try:
            return self.network.outputs(inputs)
        finally:
            self.network.eval()

    def log_policy(self, logits: Tensor, candidates: Candidates) -> Tensor:
        """The log-softmax within each turn. Only legal moves have rows, so all of it is finite."""
        turns, zeros = self.tensor(candidates.turns), logits.new_zeros(len(candidates.sizes))
        tops = zeros.scatter_reduce(0, turns, logits.detach(), "amax", include_self=False)
        shifted = logits - tops.index_select(0, turns)
        return shifted - zeros.index_add(0, turns, shifted.exp()).log().index_select(0, turns)

    def set_learning_rate(self, progress: float) -> float:
        """Set the rate for this share of the run, and return it."""
        settings = self.settings
        self._learning_rate = anneal(settings.learning_rate, settings.final_learning_rate, progress)
        return self._learning_rate

    def step(self, loss: Tensor) -> None:
        """Take one step down the mean of all the workers' losses, with its gradient clipped."""
        own = self._optimiser.gradient.zero_()
        loss.backward()  # type: ignore[no-untyped-call]
        total = self._group.add_up(own)
        norm = float(total.norm()) / self._group.size
        if not isfinite(norm):
            raise ShkobbaError(
                "the loss is no longer a finite number, so training stopped. The last checkpoint "
                "is whole. A lower learning rate may help; so may a look at your own code."
            )
        scale = min(1.0, self.settings.max_gradient_norm / max(norm, 1e-12)) / self._group.size
        torch.mul(total, scale, out=own)
        self._optimiser.step(self._learning_rate)

    @torch.no_grad()
    def finish_update(self, update: int, outcomes: Floats) -> None:
        """Count how this update's rounds ended, and move the average towards the network."""
        counts = self._group.add_up(self.tensor(outcomes))
        self.network.outcomes.mul_(exp(-float(counts.sum()) / OUTCOME_MEMORY)).add_(counts)
        if self._group.size > 1 and self.network.spec.code:
            self._take_leaders_buffers()
        if self.average is not self.network:
            keep = min(self._averaging, update / (update + 10))  # Soon forgets the first weights.
            for mean, now in zip(self.average.parameters(), self.network.parameters(), strict=True):
                mean.lerp_(now, 1 - keep)
            for kept, latest in zip(self.average.buffers(), self.network.buffers(), strict=True):
                kept.copy_(latest)

    def _take_leaders_buffers(self) -> None:
        """A layer such as batch norm keeps statistics, and a checkpoint holds only the leader's."""
        stored = self.network.state_dict().keys() - {"outcomes"}
        if buffers := {name: each for name, each in self.network.named_buffers() if name in stored}:
            copies = {name: each.cpu().contiguous().clone() for name, each in buffers.items()}
            leaders = self._group.exchange(save(copies) if self._group.leads else b"")[0]
            for name, tensor in load(leaders).items():
                buffers[name].copy_(tensor)

    def state_dict(self) -> dict[str, Tensor]:
        """All but the average, which a checkpoint holds as its network."""
        parts = {"live": self.network.state_dict(), "adam": self._optimiser.state_dict()}
        return {
            f"{prefix}.{name}": tensor.clone()
            for prefix, part in parts.items()
            for name, tensor in part.items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.network.load_state_dict(with_prefix(state, "live."))
        self._optimiser.load_state_dict(with_prefix(state, "adam."))


def anneal(start: float, end: float, progress: float) -> float:
    """The point on a linear schedule, where `progress` runs from 0 to 1."""
    return start + (end - start) * progress
