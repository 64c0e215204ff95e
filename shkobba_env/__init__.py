"""The game of Shkobba: rules, compiled engine, encodings and environments.

Importing this package registers `shkobba/shkobba-v0` with PettingZoo, `Shkobba-v0` with Gymnasium.
"""

import gymnasium
import pettingzoo

from shkobba_env.encode import action_of, observe
from shkobba_env.encoding.actions import NUM_ACTIONS, action_name
from shkobba_env.encoding.observations import ENCODING_VERSION, OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.encoding.sampling import random_actions
from shkobba_env.envs.batch import BatchEnv, Step
from shkobba_env.envs.pettingzoo import env
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.game import Game, RoundResult
from shkobba_env.rules import Rules

__all__ = [
    "ENCODING_VERSION",
    "NUM_ACTIONS",
    "OBSERVATION_SIZE",
    "OBSERVATION_SLICES",
    "BatchEnv",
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

pettingzoo.register("aec", "shkobba/shkobba-v0", entry_point="shkobba_env.envs.pettingzoo:env")
# The environment checks its own input, and a wrapper would hide its `action_masks`.
gymnasium.register(
    "Shkobba-v0",
    entry_point="shkobba_env.envs.gymnasium:ShkobbaEnv",
    vector_entry_point="shkobba_env.envs.vector:ShkobbaVectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
