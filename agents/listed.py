"""Keeping an agent to the moves that a view's `legal` lists."""

from collections.abc import Callable
from typing import Any

import numpy as np

from shkobba_agents.candidates import Assessment
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.formats.notation import move_text
from shkobba_env.formats.positions import read_legal


def listed_move(
    move: int, view: Any, views: Records, assess: Callable[[Records], Assessment]
) -> int:
    """The agent's move if the view lists it, in whichever plain suits. Else its best listed one.

    `views` is the view as it was read.
    """
    legal = view.get("legal") if isinstance(view, dict) else None
    if isinstance(legal, list) and move_text(move) in legal:  # The usual case, quickly.
        return move
    if (listed := read_legal(view, views)) is None:
        return move
    if (alike := _listed_as(move, listed)) is not None:
        return alike
    candidates, *opinions = assess(views)
    moves, probabilities, _ = among_listed(listed, candidates.moves, *opinions)
    return moves[probabilities.argmax()]


def among_listed(
    listed: list[int], moves: Ints, probabilities: Floats, values: Floats
) -> tuple[Ints, Floats, Floats]:
    """The listed ones of a turn's moves. If the agent gave them no probability, values decide."""
    alike = [_listed_as(move, listed) for move in moves.tolist()]
    rows = [row for row, move in enumerate(alike) if move is not None]
    shares = probabilities[rows]
    if not shares.any():
        shares[np.nan_to_num(values[rows]).argmax()] = 1
    return np.array([alike[row] for row in rows]), shares / shares.sum(), values[rows]


def _listed_as(move: int, listed: list[int]) -> int | None:
    if move in listed:
        return move
    return next((other for other in listed if action_of(other) == action_of(move)), None)
