"""Policies that were trained elsewhere, as models: a torch module, or any function."""

import inspect
import sys
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_agents.candidates import Candidates
from shkobba_agents.models.model import Model
from shkobba_agents.models.on_observations.model import (
    check_finite,
    check_shapes,
    observe_turns,
    trial_turns,
)
from shkobba_agents.payoffs import Goal
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.errors import ShkobbaError

_TRIAL_TURNS, _TURNS_AT_ONCE = 3, 1024


class ForeignModel(Model):
    """A model that we did not train. A subclass implements `run`, on whole observations."""

    name: str
    """What error messages call it."""

    @abstractmethod
    def run(self, observations: Floats, histories: Ints | None) -> tuple[Any, Any]:
        """The logits `(turns, NUM_ACTIONS)` and the values `(turns,)`, or None for the values."""

    def sees_match(self, goal: Goal | None) -> bool:
        """We can't know what it was trained on, so it sees scores only with `goal=match`."""
        return goal == "match"

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        actions, turns = candidates.actions(np.arange(len(candidates.moves))), candidates.turns
        logits, values = np.full((2, len(actions)), np.nan, dtype=np.float32)
        for start in range(0, len(states), _TURNS_AT_ONCE):
            stop = min(start + _TURNS_AT_ONCE, len(states))
            moves = None if histories is None else encode_histories(histories[start:stop])
            by_action, by_turn = self.run(observe_turns(states[start:stop]), moves)
            check_shapes(self.name, by_action, by_turn, stop - start, (stop - start, NUM_ACTIONS))
            rows = slice(candidates.starts[start], candidates.starts[stop])
            logits[rows] = by_action[turns[rows] - start, actions[rows]]
            if by_turn is not None:
                values[rows] = by_turn.reshape(-1)[turns[rows] - start]
        check_finite(self.name, logits, None if self.critic == "none" else values)
        return logits, values

    def try_out(self) -> None:
        """Run it on a few first turns, so that a fault shows at once, and see if it has values."""
        states, candidates, histories = trial_turns(_TRIAL_TURNS)
        moves = encode_histories(histories) if self.reads_history else None
        self.critic = "none" if self.run(observe_turns(states), moves)[1] is None else "turns"
        self.judge(states, candidates, histories if self.reads_history else None)


class FunctionModel(ForeignModel):
    """Calls `policy(observation)`, with `history=` too if it has that parameter.

    A torch module is given tensors, and a function numpy arrays unless it takes `tensors`.
    """

    def __init__(self, policy: Callable[..., Any], tensors: bool = False) -> None:
        if isinstance(policy, type):
            raise ShkobbaError(f"{policy.__name__} is a class. Make a policy of it first.")
        if not callable(policy):
            raise ShkobbaError(
                "a policy is a torch module or a function from observations to logits, not "
                f"{brief(policy)}. For a file or a spec, use load_agent."
            )
        self.policy = policy
        self.name = f'the policy "{getattr(policy, "__name__", type(policy).__name__)}"'
        with suppress(TypeError, ValueError):  # A built-in function may have no signature.
            called = policy.forward if _is_module(policy) else policy  # type: ignore[attr-defined]
            self.reads_history = "history" in inspect.signature(called).parameters

        self.takes_tensors = tensors or _is_module(policy)
        try:
            self.try_out()
        except ShkobbaError:
            raise
        except Exception as error:
            advice = "" if self.takes_tensors else " If it takes tensors, give `tensors=True`."
            raise ShkobbaError(
                f"{self.name} fails on a batch of {_TRIAL_TURNS} observations. "
                f"{type(error).__name__}: {error}{advice}"
            ) from error

    def run(self, observations: Floats, histories: Ints | None) -> tuple[Any, Any]:
        inputs: list[Any] = [observations] if histories is None else [observations, histories]
        if self.takes_tensors:
            import torch

            inputs = [torch.from_numpy(each) for each in inputs]
        with self.evaluating():
            logits, *values = map(self._as_floats, self.call(*inputs))
        return logits, values[0] if values else None

    def call(self, observations: Any, histories: Any = None) -> tuple[Any, ...]:
        """The logits, and the values if there are any, in the form that the policy gives them."""
        if _is_module(self.policy):
            weights = (each for each in self.policy.parameters() if each.is_floating_point())  # type: ignore[attr-defined]
            observations = observations.to(next(weights, observations))  # Their device and type.
            histories = histories if histories is None else histories.to(observations.device)
        given = self.policy(observations, **({} if histories is None else {"history": histories}))
        outputs = tuple(given) if isinstance(given, tuple | list) else (given,)
        if not 1 <= len(outputs) <= 2 or not hasattr(outputs[0], "shape"):
            what = f"{len(outputs)} things" if len(outputs) > 2 else brief(given)
            raise ShkobbaError(
                f"{self.name} must return an array or a tensor of logits, or a pair of logits and "
                f"values, not {what}."
            )
        return tuple(output for output in outputs if output is not None)

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """No gradients, and a module in eval mode. It may be in training, so that is undone."""
        if (torch := sys.modules.get("torch")) is None:
            yield
            return
        parts = self.policy.modules() if _is_module(self.policy) else ()  # type: ignore[attr-defined]
        in_training = [part for part in parts if part.training]
        try:
            for part in in_training:
                part.training = False
            with torch.no_grad():
                yield
        finally:
            for part in in_training:
                part.training = True

    def _as_floats(self, output: Any) -> Floats:
        plain = output.detach().float().cpu().numpy() if hasattr(output, "detach") else output
        return np.atleast_1d(np.asarray(plain, dtype=np.float32))


def _is_module(policy: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(policy, torch.nn.Module)
