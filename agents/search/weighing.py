"""Weighing worlds by how well each explains the moves of this deal.

The cards of earlier deals have all been played, so those moves say nothing about the hands now.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Candidates, states_of, take
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.clues import note_move, rewind_deal
from shkobba_env.engine.compiler import assign, compiled, copy_of, kernel
from shkobba_env.engine.moves import taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    NOBODY,
    STATE,
    Floats,
    Ints,
    Records,
    State,
)
from shkobba_env.engine.rounds import play_card, seat_after
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import ShkobbaError

if TYPE_CHECKING:
    from shkobba_env.envs.batch import BatchEnv

SURPRISE = 0.05
"""The chance that a seat ignores the policy and plays at random. It keeps every world possible."""

_TELLING_MOVES = (HAND_SIZE - 1) * MAX_SEATS
"""The most moves in a deal that leave a hand behind."""

_GAMES_AT_ONCE = 2048


class PastTurns(NamedTuple):
    """The turns of this deal as they were in some worlds. Each array has one row for each."""

    states: Records
    actions: Ints  # as they were played
    worlds: Ints
    ages: Ints  # the length of the history before it

    def likelihoods(
        self, candidates: Candidates, policy: Floats, surprise: float, worlds: int
    ) -> Floats:
        """For each world, the chance that these turns would have gone as they did."""
        chances = (1 - surprise) * policy[candidates.rows_of_actions(self.actions)]
        likelihoods = np.ones(worlds, dtype=np.float32)
        np.multiply.at(likelihoods, self.worlds, chances + surprise / candidates.sizes)
        return likelihoods


def past_turns(states: Records, histories: Records, owners: Ints, skipped: Ints) -> PastTurns:
    """Replay the deal in each world. World `w` has history `owners[w]`, less the `skipped` seat's.

    A seat with no card left is left out too, since its turns are the same in every world.
    """
    turns = np.empty(len(states) * _TELLING_MOVES, dtype=STATE)
    numbers = np.empty((3, len(turns)), dtype=np.int64)
    size = _replay(states, histories, owners, skipped, turns, *numbers)
    return PastTurns(turns[:size], *numbers[:, :size])


def weigh_worlds(agent: Agent, batch: "BatchEnv", surprise: float = SURPRISE) -> Floats:
    """How well each game of a batch explains the known moves of its deal, `(games,)`.

    A weight is the chance that `agent`, holding each seat's cards in that game, would have made
    those moves. With the chance `surprise` it plays at random instead, so that no world is ruled
    out. Divide by the sum over a view's worlds to get that seat's beliefs: its own moves are as
    likely in all of them, and drop out.
    """
    if not 0 <= surprise <= 1:
        raise ShkobbaError(f"surprise is a chance from 0 to 1, not {surprise!r}.")
    weights = np.ones(len(batch.records), dtype=np.float32)
    for start in range(0, len(weights), _GAMES_AT_ONCE):
        games = batch.records[start : start + _GAMES_AT_ONCE]
        every = np.arange(len(games))
        past = past_turns(states_of(games), games["history"].copy(), every, 0 * every + NOBODY)
        if len(past.states):
            then = take(games, past.worlds)
            then["state"], then["history"]["size"] = past.states, past.ages
            candidates, policy, _ = agent.assess(views_to_move(then, np.arange(len(then))))
            weights[start + every] = past.likelihoods(candidates, policy, surprise, len(games))
    return weights


@kernel
def _replay(
    states: Records,
    histories: Records,
    owners: Ints,
    skipped: Ints,
    turns: Records,
    actions: Ints,
    worlds: Ints,
    ages: Ints,
) -> int:
    size = 0
    for number in range(len(states)):
        now, then, history = states[number], copy_of(states[number]), histories[owners[number]]
        for age in range(rewound(then, history), history.size):
            move = history.moves[age]
            if then.turn != skipped[owners[number]] and now.hands[then.turn]:
                assign(turns[size], then)
                actions[size], worlds[size], ages[size] = action_of(move), number, age
                size += 1
            note_move(then, move)
            play_card(then, move)
    return size


@compiled
def rewound(state: State, history: Any) -> int:
    """Take a state back to this deal's first known move, and return that move's place."""
    first = rewind_deal(state, history)
    state.last_capturer = _last_capturer(state, history, first)
    return first


@compiled
def _last_capturer(state: State, history: Any, age: int) -> int:
    """Of a state whose moves were taken back: by its history, or else any side with a pile."""
    for back in range(1, age + 1):
        if taken_by(history.moves[age - back]):
            return seat_after(state, state.turn, -back) & 1
    return 0 if state.piles[0] else 1 if state.piles[1] else NOBODY
