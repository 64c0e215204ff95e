"""The positions from which the endgame is played: two players, at the start of the fifth deal."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.endgame.last_deal import LAST_DEAL
from shkobba_env.engine.records import ROUND_MOVES, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_position
from shkobba_env.inputs import path_of

NAMED = {path.stem: path for path in Path(__file__).parent.glob("*.json")}
"""The files of the positions that come with Shkobba. Stored runs name them, so none may change."""

DEFAULT_POSITION = "mixing"
"""Here the equilibrium's likeliest moves can be exploited for 0.05 points, so a policy must mix."""


def position_file(name: str | os.PathLike[str]) -> Path:
    """The file of a position that is given by its name or by a path."""
    return NAMED[name] if name in NAMED else path_of(name)


def in_fifth_deal(records: Records) -> NDArray[np.bool_]:
    """Which games or views are in the fifth deal of two players."""
    state = records["state"]
    return (state["deck_size"] == LAST_DEAL) & (state["rules"]["players"] == 2)


def require_two_players(players: int) -> None:
    if players != 2:
        raise ShkobbaError("only the fifth deal of two players can be solved, and here four play.")


def read_opening(position: Mapping[str, Any]) -> Records:
    """A batch of one GAME record, from a position in which the fifth deal's first move is due."""
    games = read_position(position)
    state = games[0]["state"]
    require_two_players(state["rules"]["players"])
    if state["deck_size"] != LAST_DEAL or state["in_hands"] != LAST_DEAL or state["round_over"]:
        deal = max(1, (ROUND_MOVES - state["deck_size"]) // LAST_DEAL)
        raise ShkobbaError(
            "the position must be at the start of the fifth deal, with three cards in each hand "
            f"and six in the deck. This one is in deal {deal}, with {state['in_hands']} cards in "
            "the hands."
        )
    return games
