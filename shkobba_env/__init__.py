"""The game of Shkobba: rules, compiled engine, encodings and environments."""

from shkobba_env.actions import NUM_ACTIONS, action_name
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.game import Game, RoundResult
from shkobba_env.notation import Move
from shkobba_env.observations import ENCODING_VERSION, OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.rules import Rules

__all__ = [
    "ENCODING_VERSION",
    "NUM_ACTIONS",
    "OBSERVATION_SIZE",
    "OBSERVATION_SLICES",
    "Game",
    "IllegalMoveError",
    "Move",
    "RoundResult",
    "Rules",
    "ShkobbaError",
    "action_name",
]
