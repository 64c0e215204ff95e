"""The network in training, with its optimiser and the running average of its weights."""

from contextlib import nullcontext
from functools import partial
from math import exp, isfinite
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from safetensors.torch import load, save
from torch import Tensor

from shkobba_agents.candidates import Candidates, list_candidates, states_of
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.model import histories_for
from shkobba_agents.models.trainable import Trainable, blamed
from shkobba_agents.models.weights import with_prefix
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.view_records import as_views
from shkobba_train.config.schema import Config, Optimisation
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.updates.optimisers import OPTIMISERS
from shkobba_train.updates.selfplay import Experience

OUTCOME_MEMORY = 50_000
"""About how many of its latest rounds a network's match odds rest on."""


class Batch(NamedTuple):
    """Some turns of an experience, and the network's outputs for them, which have gradients.

    The tensors have a row for each legal move of those turns.
    """

    turns: Ints  # their numbers in the experience
    rows: Ints  # likewise, of their rows
    owners: Tensor  # each row's turn in this batch
    played: Tensor  # each turn's row that was played
    log_policy: Tensor
    values: Tensor

    def by_turn(self, array: NDArray[Any]) -> Tensor:
        """This batch's part of an array that has an entry for each turn of the experience."""
        return torch.from_numpy(array[self.turns]).to(self.values.device)

    def by_row(self, array: NDArray[Any]) -> Tensor:
        """The same for an array that has an entry for each row."""
        return torch.from_numpy(array[self.rows]).to(self.values.device)

    def total(self, rows: Tensor) -> Tensor:
        """The sum over each turn's moves, `(turns,)`."""
        return rows.new_zeros(len(self.turns)).index_add(0, self.owners, rows)


class Learner:
    """`network` plays and learns. `average` is what a run evaluates and publishes.

    While losses have reached only its values and never its logits, as in Q-learning, it plays by
    its values as an agent.
    """

    def __init__(
        self, network: Trainable, settings: Optimisation, config: Config, group: ProcessGroup
    ) -> None:
        self.network, self.settings = network, settings
        self._averaging, self._group = config.network.averaging, group
        self.average = network.copy() if self._averaging else network
        learnt = [each for each in network.parameters() if each.requires_grad]
        self._optimiser = OPTIMISERS[config.optimiser](learnt, group)
        self._frozen = [each for each in network.parameters() if not each.requires_grad]
        self._learning_rate = settings.learning_rate
        self._taught: set[str] = set()  # the outputs that a gradient has reached

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """An array as a tensor on the network's device."""
        return self.network.tensor(array)

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """Each candidate's logit and value, `(rows,)`, in train mode and with gradients."""
        # The built-in layers are the same in both modes.
        with self.network.learning() if self.network.spec.code else nullcontext():
            logits, values = self.network.outputs(inputs)
        for name, output in (("logits", logits), ("values", values)):
            if output.requires_grad and "logits" not in self._taught:
                output.register_hook(partial(self._note_gradient, name))  # type: ignore[no-untyped-call]
        return logits, values

    def _note_gradient(self, name: str, gradient: Tensor | None) -> None:
        if gradient is not None:
            self._taught.add(name)

    def _play_by_what_was_taught(self) -> None:
        for network in (self.network, self.average):
            network.play_by_values(self._taught == {"values"} and network.critic == "moves")

    def agent(self) -> PolicyAgent:
        """The network as it now is, to be a player in the arena."""
        return PolicyAgent(self.network.frozen())

    def encode(self, views: Records) -> Inputs:
        """The network's inputs for some view records, in each of which the seat is to move."""
        states = states_of(views := as_views(views, to_move=True))
        if self.network.goal == "round":
            states["rules"]["target"] = ROUND_ONLY
        histories = histories_for(self.network, views)
        return self.network.encode(states, list_candidates(states), histories)

    def batch(self, experience: Experience, turns: Ints) -> Batch:
        """Run the network on some turns that were played."""
        inputs, every = experience.inputs.of_turns(turns), experience.candidates
        candidates, (logits, values) = inputs.candidates, self.outputs(inputs)
        played = candidates.starts[:-1] + experience.chosen[turns] - every.starts[turns]
        indices = self.tensor(candidates.turns), self.tensor(played)
        log_policy = self.log_policy(logits, candidates)
        return Batch(turns, every.of_turns(turns)[1], *indices, log_policy, values)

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
        if any(each.requires_grad for each in self._frozen):
            raise ShkobbaError("a parameter that was frozen when the run began cannot learn later.")
        with blamed(f"the backward pass of {self.network.spec.code or 'the network'}", "failed"):
            own = self._optimiser.differentiate(loss)
        total = self._group.add_up(own)
        norm = float(total.norm()) / self._group.size
        if not isfinite(norm):
            raise ShkobbaError(
                "the loss is no longer a finite number, so training stopped. "
                "A lower learning rate may help; so may a look at your own code."
            )
        scale = min(1.0, self.settings.max_gradient_norm / max(norm, 1e-12)) / self._group.size
        torch.mul(total, scale, out=own)
        self._optimiser.step(self._learning_rate)

    @torch.no_grad()
    def finish_update(self, update: int, outcomes: Floats) -> None:
        """Count how this update's rounds ended, and move the average towards the network."""
        counts = self._group.add_up(self.tensor(outcomes))
        self.network.outcomes.mul_(exp(-float(counts.sum()) / OUTCOME_MEMORY)).add_(counts)
        self._play_by_what_was_taught()
        if self._group.size > 1 and self.network.spec.code:
            self._take_leaders_buffers()
        if self.average is not self.network:
            keep = min(self._averaging, update / (update + 10))  # Soon forgets the first weights.
            move_towards(self.average, self.network, 1 - keep)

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
        if "logits" not in self._taught:
            parts["no_policy"] = {"has_values": torch.tensor("values" in self._taught)}
        return {
            f"{prefix}.{name}": tensor.clone()
            for prefix, part in parts.items()
            for name, tensor in part.items()
        }

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        self.network.load_state_dict(with_prefix(state, "live."))
        self._optimiser.load_state_dict(with_prefix(state, "adam."))
        has_values = state.get("no_policy.has_values")
        self._taught = {"logits"} if has_values is None else {"values"} if has_values else set()
        self._play_by_what_was_taught()


@torch.no_grad()
def move_towards(follower: Trainable, network: Trainable, share: float) -> None:
    """Move a copy's parameters this share of the way to the network's, and take its buffers."""
    for mean, now in zip(follower.parameters(), network.parameters(), strict=True):
        mean.lerp_(now, share)
    for kept, latest in zip(follower.buffers(), network.buffers(), strict=True):
        kept.copy_(latest)


def anneal(start: float, end: float, progress: float) -> float:
    """The point on a linear schedule, where `progress` runs from 0 to 1."""
    return start + (end - start) * progress
