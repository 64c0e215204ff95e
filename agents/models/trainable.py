"""The interface through which training reaches a network, whatever its kind."""

import random
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import ValidationError
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MatchOdds
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.outcomes import OUTCOMES

_CPU = torch.device("cpu")

_TURNS_AT_ONCE = 1024
"""Play asks about at most this many turns in one call, which bounds its memory."""


class Trainable(nn.Module, Model):
    """A model in torch. It encodes turns without a gradient, and then scores them with one.

    It stays in eval mode, except within `learning`.
    """

    outcomes: Tensor
    """How many of its latest rounds ended each way. Its odds of winning a match rest on this."""

    low_precision = False
    """Whether to multiply in bfloat16, as training may. It is not stored."""

    def __init__(self, spec: NetworkSpec) -> None:
        """A subclass builds its layers, and then calls `finish_building`."""
        super().__init__()
        self.spec, self.goal = spec, spec.goal
        self.register_buffer("outcomes", torch.zeros(OUTCOMES))

    @abstractmethod
    def encode(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> Inputs:
        """The inputs for some turns. The arguments are those of `judge`."""

    @abstractmethod
    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        """The logits and the values, each `(rows,)` with one row for each candidate."""

    def finish_building(self) -> None:
        self._always_in_eval = [part for part in self.modules() if not part.training]
        self.eval()

    @contextmanager
    def learning(self) -> Iterator[None]:
        """Train mode, except for the parts that their author left in eval mode."""
        self.train()
        for part in self._always_in_eval:
            part.training = False
        try:
            yield
        finally:
            self.eval()

    def copy(self) -> Self:
        """It is built anew, since `deepcopy` refuses a module that keeps an activation."""
        twin = type(self)(self.spec).to(self.outcomes.device)
        twin.load_state_dict(self.state_dict())
        return twin

    def play_by_values(self, by_values: bool) -> None:
        self.spec = self.spec.model_copy(update={"by_values": by_values})

    def frozen(self) -> "FrozenNetwork | Trainable":
        """The quickest model that plays as this network does, until the network next learns."""
        return self

    @torch.no_grad()
    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The outputs as numpy arrays, for play."""
        turns, parts = np.arange(len(inputs.candidates.sizes)), [np.empty((2, 0), dtype=np.float32)]
        for start in turns[::_TURNS_AT_ONCE]:
            is_all = len(turns) <= _TURNS_AT_ONCE
            some = inputs if is_all else inputs.of_turns(turns[start:][:_TURNS_AT_ONCE])
            parts.append(torch.stack(self.outputs(some)).cpu().numpy())
        logits, values = np.hstack(parts)
        return logits, values

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        return self.spec.judgement(*self.score(self.encode(states, candidates, histories)))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes.cpu().numpy())

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """An array as a tensor on the network's device."""
        return torch.from_numpy(array).to(self.outcomes.device)


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Seed the global generators of torch, numpy and Python, and then put them back."""
    accelerators = [] if device.type == "cpu" else [device]
    pythons, numpys = random.getstate(), np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng(accelerators, device_type=device.type):
        (torch.manual_seed if accelerators else torch.default_generator.manual_seed)(seed)
        random.seed(seed)
        np.random.seed(divmod(seed, 2**32))  # noqa: NPY002
        try:
            yield
        finally:
            random.setstate(pythons)
            np.random.set_state(numpys)  # noqa: NPY002


@contextmanager
def blamed(culprit: str, what: str) -> Iterator[None]:
    """Turn an exception in a researcher's code into a message: who it was, what, and why."""
    try:
        yield
    except MemoryError:
        raise
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"][:1])) or error.title
        raise ShkobbaError(f"{culprit} {what}. {key}: {fault['msg']}.") from error
    except Exception as error:
        raise ShkobbaError(f"{culprit} {what}. {type(error).__name__}: {error}") from error
