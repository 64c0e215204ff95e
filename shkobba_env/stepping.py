"""Playing agents' actions in a batch of game records, for duels and training."""

import numpy as np
from numpy.typing import NDArray

from shkobba_env.encoding.actions import NO_MOVE, move_for
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import play_in_match, play_in_round
from shkobba_env.engine.records import Ints, Records
from shkobba_env.errors import IllegalMoveError
from shkobba_env.formats.legality import why_not_action


@kernel
def _find_moves(games: Records, rows: Ints, actions: Ints, moves: Ints) -> None:
    for index in range(len(rows)):
        moves[index] = move_for(games[rows[index]].state, actions[index])


def find_moves(games: Records, rows: Ints, actions: Ints) -> Ints:
    """The exact moves of one action in each of these games, with NO_MOVE for an illegal one."""
    if actions.shape != rows.shape or actions.dtype.kind not in "iu":
        raise IllegalMoveError(
            f"expected {len(rows)} whole numbers as actions, "
            f"not {actions.dtype} of shape {actions.shape}."
        )
    moves = np.empty(len(rows), dtype=np.int64)
    _find_moves(games, rows, np.ascontiguousarray(actions, dtype=np.int64), moves)
    return moves


def moves_for(games: Records, rows: Ints, actions: Ints) -> Ints:
    """As `find_moves`, but an illegal action raises."""
    moves = find_moves(games, rows, actions)
    if (moves == NO_MOVE).any():
        index = int(np.argmax(moves == NO_MOVE))
        row, action = rows[index], int(actions[index])
        raise IllegalMoveError(why_not_action(games[row]["state"], action, f" in game {row}"))
    return moves


@kernel
def _play(games: Records, rows: Ints, moves: Ints, go_on: bool, ended: NDArray[np.bool_]) -> None:
    for index in range(len(rows)):
        game, move = games[rows[index]], moves[index]
        ended[index] = play_in_match(game, move) if go_on else play_in_round(game, move)


def play_moves(games: Records, rows: Ints, moves: Ints, *, whole_match: bool) -> NDArray[np.bool_]:
    """Make one legal move in each of these games, and return where a round ended with it."""
    ended = np.empty(len(rows), dtype=np.bool_)
    _play(games, rows, moves, whole_match, ended)
    return ended
