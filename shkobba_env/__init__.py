"""The game of Shkobba: rules, compiled engine, encodings and environments.

Importing this package registers `shkobba/shkobba-v0` with PettingZoo, `Shkobba-v0` with Gymnasium.
Each of its names is imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from shkobba_env.encode import action_of, observe
    from shkobba_env.encoding.actions import NUM_ACTIONS, action_name
    from shkobba_env.encoding.observations import (
        ENCODING_VERSION,
        OBSERVATION_SCALE,
        OBSERVATION_SIZE,
        OBSERVATION_SLICES,
    )
    from shkobba_env.encoding.sampling import random_actions
    from shkobba_env.envs.batch import BatchEnv
    from shkobba_env.envs.pettingzoo import env
    from shkobba_env.envs.steps import CompactStep, Step
    from shkobba_env.errors import IllegalMoveError, ShkobbaError
    from shkobba_env.formats.notation import Move
    from shkobba_env.game import Game, RoundResult
    from shkobba_env.rules import Rules

_HOMES = {
    "ENCODING_VERSION": "encoding.observations",
    "NUM_ACTIONS": "encoding.actions",
    "OBSERVATION_SCALE": "encoding.observations",
    "OBSERVATION_SIZE": "encoding.observations",
    "OBSERVATION_SLICES": "encoding.observations",
    "BatchEnv": "envs.batch",
    "CompactStep": "envs.steps",
    "Game": "game",
    "IllegalMoveError": "errors",
    "Move": "formats.notation",
    "RoundResult": "game",
    "Rules": "rules",
    "ShkobbaError": "errors",
    "Step": "envs.steps",
    "action_name": "encoding.actions",
    "action_of": "encode",
    "env": "envs.pettingzoo",
    "observe": "encode",
    "random_actions": "encoding.sampling",
}

__all__ = [
    "ENCODING_VERSION",
    "NUM_ACTIONS",
    "OBSERVATION_SCALE",
    "OBSERVATION_SIZE",
    "OBSERVATION_SLICES",
    "BatchEnv",
    "CompactStep",
    "Game",
    "IllegalMoveError",
    "Move",
    "RoundResult",
    "Rules",
    "ShkobbaError",
    "Step",
    "action_name",
    "action_of",
    "env",
    "observe",
    "random_actions",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


pettingzoo.register("aec", "shkobba/shkobba-v0", entry_point="shkobba_env.envs.pettingzoo:env")
# The environment checks its own input, and a wrapper would hide its `action_masks`.
gymnasium.register(
    "Shkobba-v0",
    entry_point="shkobba_env.envs.gymnasium:ShkobbaEnv",
    vector_entry_point="shkobba_env.envs.vector:ShkobbaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
