"""Weighing a user's sampled worlds by how well each explains the moves seen."""

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.search.beliefs import SURPRISE
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.clues import note_move, rewind_deal
from shkobba_env.engine.compiler import compiled, copy_of, kernel
from shkobba_env.engine.moves import taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    NOBODY,
    VIEW,
    Floats,
    GameRecord,
    Ints,
    Records,
)
from shkobba_env.engine.rounds import play_card, seat_after
from shkobba_env.engine.views import write_view
from shkobba_env.envs.batch import BatchEnv
from shkobba_env.errors import ShkobbaError

_GAMES_AT_ONCE = 2048


def weigh_worlds(agent: Agent, batch: BatchEnv, surprise: float = SURPRISE) -> Floats:
    """How well each game of a batch explains the known moves of its deal, `(games,)`.

    A weight is the chance that `agent`, holding each seat's cards in that game, would have made
    those moves. With the chance `surprise` it plays at random instead, so that no world is ruled
    out. Divide by the sum over a view's worlds to get that seat's beliefs: its own moves are as
    likely in all of them, and drop out.
    """
    if not 0 <= surprise <= 1:
        raise ShkobbaError(f"surprise is a chance from 0 to 1, not {surprise!r}.")
    games = batch.records
    weights = np.ones(len(games), dtype=np.float32)
    for start in range(0, len(games), _GAMES_AT_ONCE):
        some = games[start : start + _GAMES_AT_ONCE]
        views = np.zeros(len(some) * (HAND_SIZE - 1) * MAX_SEATS, dtype=VIEW)
        actions, owners = np.empty((2, len(views)), dtype=np.int64)
        if size := _list_past_turns(some, views, actions, owners):
            candidates, policy, _ = agent.assess(views[:size])
            played = policy[candidates.rows_of_actions(actions[:size])]
            chances = (1 - surprise) * played + surprise / candidates.sizes
            np.multiply.at(weights, start + owners[:size], chances)
    return weights


@kernel
def _list_past_turns(games: Records, views: Records, actions: Ints, owners: Ints) -> int:
    """List the seats' views at their turns of this deal, and return how many there are.

    The turns of a seat with no card left are the same in every world, and are left out.
    """
    size = 0
    for row in range(len(games)):
        now, then = games[row], copy_of(games[row])
        for past in range(rewind_deal(then.state, then.history), now.history.size):
            move, seat = now.history.moves[past], then.state.turn
            if now.state.hands[seat]:
                then.history.size = past
                then.state.last_capturer = _last_capturer(then)
                write_view(then, seat, views[size])
                actions[size], owners[size] = action_of(move), row
                size += 1
            note_move(then.state, move)
            play_card(then.state, move)
    return size


@compiled
def _last_capturer(game: GameRecord) -> int:
    """Of a game whose moves were taken back: by its history, or else any side with a pile."""
    state, history = game.state, game.history
    for back in range(1, history.size + 1):
        if taken_by(history.moves[history.size - back]):
            return seat_after(state, state.turn, -back) & 1
    return 0 if state.piles[0] else 1 if state.piles[1] else NOBODY
