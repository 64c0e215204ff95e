"""Agents made from policies that were trained elsewhere."""

from collections.abc import Callable
from typing import Any

from shkobba_agents.agent import Agent
from shkobba_agents.loading.levels import network_agent
from shkobba_agents.models.on_observations.foreign import FunctionModel


def policy_agent(
    policy: Callable[..., Any], seed: int | None = None, *, tensors: bool = False, **settings: Any
) -> Agent:
    """An agent that plays the legal action with the highest logit from a module or a function.

    The policy maps observations `(batch, OBSERVATION_SIZE)` to logits `(batch, NUM_ACTIONS)`, or to
    a pair of those and values `(batch,)`, in torch or in numpy. If it has a parameter named
    `history`, it also gets the round's moves, `(batch, 36)`. It runs without gradients, and a
    module runs in eval mode with the weights that it has at that moment.

    A module is given tensors, and a function numpy arrays unless `tensors` is true. The settings
    are those of a trained run's spec, such as `solver=True`.
    """
    given = {key: value for key, value in settings.items() if value is not None}
    networks = dict.fromkeys((2, 4), FunctionModel(policy, tensors))
    return network_agent(networks, "policy_agent", given, seed)
