"""The interface through which training reaches a network, whatever its kind."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from pydantic import ValidationError
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.inputs import Inputs, KeptInputs
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import OUTCOMES, MatchOdds
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError

_CPU = torch.device("cpu")


class Trainable(nn.Module, Model):
    """A model in torch. It encodes turns without a gradient, and then scores them with one.

    It stays in eval mode, except while `Learner.outputs` runs it.
    """

    outcomes: Tensor
    """How many of its latest rounds ended each way. Its odds of winning a match rest on this."""

    low_precision = False
    """Whether to multiply in bfloat16, as training may. It is not stored."""

    def __init__(self, spec: NetworkSpec) -> None:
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

    def frozen(self, kept: KeptInputs | None = None) -> Model:
        """The quickest model that plays as this network does, until the network next learns.

        It appends the inputs of each batch that it judges to `kept`, if that is given.
        """
        return self if kept is None else _Keeping(self, kept)

    @torch.inference_mode()
    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The outputs as numpy arrays, for play."""
        logits, values = self.outputs(inputs)
        return logits.cpu().numpy(), values.cpu().numpy()

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        return self.score(self.encode(states, candidates, histories))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes.cpu().numpy())

    def tensor(self, array: NDArray[Any]) -> Tensor:
        """An array as a tensor on the network's device."""
        return torch.from_numpy(array).to(self.outcomes.device)


class _Keeping(Model):
    """A network that also keeps the inputs of each batch that it judges."""

    def __init__(self, network: Trainable, kept: KeptInputs) -> None:
        self._network, self._kept = network, kept
        self.goal, self.critic = network.goal, network.critic
        self.reads_history = network.reads_history

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        inputs = self._network.encode(states, candidates, histories)
        self._kept.append(inputs)
        return self._network.score(inputs)

    def odds(self) -> MatchOdds:
        return self._network.odds()


@contextmanager
def seeded(seed: int, device: torch.device = _CPU) -> Iterator[None]:
    """Draw torch's random numbers from this seed, and then put its generators back as they were."""
    accelerators = [] if device.type == "cpu" else [device]
    with torch.random.fork_rng(accelerators, device_type=device.type):
        (torch.manual_seed if accelerators else torch.default_generator.manual_seed)(seed)
        yield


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
