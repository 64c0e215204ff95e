"""Policies that were trained elsewhere, as models: a torch module, or any function."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.models.model import histories_for
from shkobba_agents.models.on_observations.model import ObservationModel, observe_turns
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.records import Floats, Ints
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

_TRIAL_TURNS = 3


class ForeignModel(ObservationModel):
    """A model that we did not train. It sees each turn just as the environments show it."""

    always_sees_match = True

    def try_out(self) -> None:
        """Run it on a few first turns, so that a fault shows at once, and see if it has values."""
        games = new_games(Rules(cut=False), np.arange(_TRIAL_TURNS, dtype=np.uint64))
        views = views_to_move(games, np.arange(len(games)))
        states, histories = states_of(views), histories_for(self, views)
        moves = None if histories is None else encode_histories(histories)
        self.critic = "none" if self.run(observe_turns(states), moves)[1] is None else "turns"
        self.judge(states, list_candidates(states), histories)


class FunctionModel(ForeignModel):
    """Calls `policy(observation)`, with `history=` too if it has that parameter.

    A torch module is given tensors. A function is given numpy arrays, or tensors if it fails on
    those. Torch is never imported here: where a policy needs it, it is already loaded.
    """

    def __init__(self, policy: Callable[..., Any]) -> None:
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

        failures: dict[str, Exception] = {}
        for form in ("tensors",) if _is_module(policy) else ("arrays", "tensors"):
            self.takes_tensors = form == "tensors"
            if self.takes_tensors and "torch" not in sys.modules:
                break
            try:
                self.try_out()
                return
            except ShkobbaError:
                raise
            except Exception as error:
                failures[form] = error
        reasons = (f"On {form}, {type(e).__name__}: {e}" for form, e in failures.items())
        raise ShkobbaError(
            f"{self.name} fails on a batch of {_TRIAL_TURNS} observations. {' '.join(reasons)}"
        ) from next(iter(failures.values()))

    def run(self, observations: Floats, histories: Ints | None) -> tuple[Any, Any]:
        inputs = [observations] if histories is None else [observations, histories]
        if self.takes_tensors:
            inputs = [sys.modules["torch"].from_numpy(each) for each in inputs]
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
