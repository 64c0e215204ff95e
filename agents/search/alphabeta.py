"""Alpha-beta search of one world, in which all the cards are known."""

import numpy as np

from shkobba_agents.card_values import expected_margin, greedy_move
from shkobba_env.engine.compiler import assign, compiled
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, STATE, Floats, Records, State, record
from shkobba_env.engine.rounds import deal_if_due, play_card
from shkobba_env.outcomes import payoff

WHOLE_DEAL = HAND_SIZE * MAX_SEATS

_FRAME = record(
    ("state", STATE),
    ("alpha", np.float64),  # both bounds are in side 0's payoff
    ("beta", np.float64),
    ("tried", np.int64),
    ("legal", LEGAL),
)


def new_stack() -> Records:
    """Make the frames of one search, since numba cannot cache a function that calls itself."""
    return np.empty(WHOLE_DEAL + 1, dtype=_FRAME)


@compiled
def leaf_value(state: State, payoffs: Floats) -> float:
    """Side 0's expected margin after one more greedy move, or its payoff if the round is over.

    The extra move, made in `state` itself, collects what the last one left hanging.
    """
    if state.round_over:
        return payoff(state, payoffs)
    deal_if_due(state)
    play_card(state, greedy_move(state))
    return expected_margin(state, 0)


@compiled
def value_of_move(
    world: State, move: int, depth: int, node_limit: int, payoffs: Floats, stack: Records
) -> float:
    """Side 0's value after a move and best play, `depth` moves deep in all or to the deal's end.

    After `node_limit` positions it only finishes the current line, and goes by what it has seen.
    """
    frame = stack[0]
    assign(frame.state, world)
    frame.alpha, frame.beta = -np.inf, np.inf
    frame.legal.moves[0], frame.legal.size, frame.tried = move, 1, 0

    level = 0
    while True:
        frame = stack[level]
        wanted = frame.legal.size if node_limit > 0 else 1
        if frame.tried < wanted and frame.alpha < frame.beta:
            node_limit -= 1
            child = stack[level + 1]
            assign(child.state, frame.state)
            play_card(child.state, frame.legal.moves[frame.tried])
            frame.tried += 1
            if not child.state.round_over and child.state.in_hands > 0 and level + 1 < depth:
                child.alpha, child.beta, child.tried = frame.alpha, frame.beta, 0
                list_legal(child.state, child.legal)
                level += 1
                continue
            value = leaf_value(child.state, payoffs)
        else:
            value = frame.beta if frame.state.turn & 1 else frame.alpha
            if level == 0:
                return value
            level -= 1
            frame = stack[level]

        if frame.state.turn & 1:
            frame.beta = min(frame.beta, value)
        else:
            frame.alpha = max(frame.alpha, value)
