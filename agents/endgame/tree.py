"""The fifth deal of two players as a game of its own, in sequence form.

A **turn** is an information set with a choice: a hand, and the moves of the deal so far. Turns that
differ only in plain suits are one. Each of a turn's moves has a **row**, which stands for its
seat's whole sequence of choices up to it. Row 0 is the empty sequence.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shkobba_agents.endgame.hands import HANDS, list_hands, unplayed
from shkobba_agents.endgame.last_deal import LAST_DEAL, key_of_end, last_deal_value
from shkobba_agents.payoffs import payoff
from shkobba_agents.search.hashing import mixed, new_table, shape_of, slot_for
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.compiler import assign, compiled, kernel, local
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.records import HAND_SIZE, STATE, Floats, Records, State, record
from shkobba_env.engine.rounds import play_card
from shkobba_env.errors import ShkobbaError

_ROOMS = (1 << 21, 1 << 24)
"""The most lines of play: at first, and then for a crowded table. A usual one has 300,000."""

_LINES_A_TURN = 16
"""There is room for one turn, and for one end of the deal, for each so many lines."""

TURN = record(
    ("key", np.int64),
    ("seat", np.int64),
    ("parent", np.int64),  # the row of the seat's choice before this one
    ("start", np.int64),  # its rows are those from `start` to `stop`
    ("stop", np.int64),
    ("hands", np.int64, 2),  # one way to deal and to play up to this turn
    ("moves", np.int64, LAST_DEAL),
    ("depth", np.int64),
)
LEAF = record(("rows", np.int32, 2), ("payoff", np.float32))
"""A line of play: each seat's last row, and seat 0's payoff times the chance of the deal."""

_FRAME = record(
    ("state", STATE),
    ("path", np.int64),  # the key of the moves so far
    ("rows", np.int64, 2),
    ("start", np.int64),  # of the mover's turn, or 0 if it has no choice
    ("tried", np.int64),
    ("legal", LEGAL),
)
_SIZES = record(("turns", np.int64), ("rows", np.int64), ("leaves", np.int64), ("ends", np.int64))
Sizes: TypeAlias = Any


class Tree(NamedTuple):
    turns: Records  # Each comes after its parent.
    leaves: Records

    @property
    def rows(self) -> int:
        return int(self.turns["stop"].max(initial=1))


def build_tree(opening: State, payoffs: Floats) -> Tree:
    """The game from a state in which the fifth deal's first move is due. Its hands do not count."""
    for room in _ROOMS:
        turns, leaves = np.empty(room // _LINES_A_TURN, TURN), np.empty(room, LEAF)
        tables = new_table(len(turns) - 1), new_table(len(turns) - 1)
        sizes = np.array([(0, 1, 0, 0)], dtype=_SIZES)[0]
        if _walk(opening, payoffs, np.empty(LAST_DEAL + 1, _FRAME), *tables, turns, leaves, sizes):
            return Tree(turns[: sizes["turns"]], leaves[: sizes["leaves"]])
    raise ShkobbaError(f"this table is too crowded to solve: it has over {room:,} lines of play.")


@compiled
def key_of_turn(path: int, hand: int) -> int:
    return mixed(path, shape_of(hand) << 16)


@compiled
def path_after(path: int, move: int) -> int:
    return mixed(path, action_of(move))


@kernel
def _walk(
    opening: State,
    payoffs: Floats,
    stack: Records,
    numbers: Records,
    ends: Records,
    turns: Records,
    leaves: Records,
    sizes: Sizes,
) -> bool:
    """Play every line with every pair of hands. Return False if there is no room."""
    firsts, seconds, root = local(HANDS), local(HANDS), stack[0]
    list_hands(unplayed(opening), HAND_SIZE, firsts)
    for first in range(firsts.size):
        list_hands(unplayed(opening) ^ firsts.cards[first], HAND_SIZE, seconds)
        for second in range(seconds.size):
            assign(root.state, opening)
            root.state.hands[0], root.state.hands[1] = firsts.cards[first], seconds.cards[second]
            root.path = root.rows[0] = root.rows[1] = 0
            chance, depth = firsts.chances[first] * seconds.chances[second], 0
            _enter(stack, 0, numbers, turns, sizes)
            while depth >= 0:
                frame, child = stack[depth], stack[depth + 1]
                if frame.tried == frame.legal.size:
                    depth -= 1
                    continue
                if max(sizes.turns, sizes.ends) >= len(turns) - 1 or sizes.leaves == len(leaves):
                    return False
                move = frame.legal.moves[frame.tried]
                assign(child.state, frame.state)
                play_card(child.state, move)
                child.rows[0], child.rows[1] = frame.rows[0], frame.rows[1]
                if frame.start:
                    child.rows[frame.state.turn] = frame.start + frame.tried
                frame.tried += 1
                if child.state.in_hands and not child.state.round_over:
                    child.path, depth = path_after(frame.path, move), depth + 1
                    _enter(stack, depth, numbers, turns, sizes)
                    continue
                leaf = leaves[sizes.leaves]
                leaf.rows[0], leaf.rows[1] = child.rows[0], child.rows[1]
                leaf.payoff = chance * _value_at_end(child.state, payoffs, ends, sizes)
                sizes.leaves += 1
    return True


@compiled
def _enter(stack: Records, depth: int, numbers: Records, turns: Records, sizes: Sizes) -> None:
    """List a frame's moves, and find its turn or add it. `numbers` has each turn's first row."""
    frame = stack[depth]
    list_legal(frame.state, frame.legal)
    frame.tried = frame.start = 0
    if frame.legal.size == 1:
        return
    seat = frame.state.turn
    key = key_of_turn(frame.path, frame.state.hands[seat])
    slot = numbers[slot_for(numbers, key)]
    if slot.key == 0:
        turn = turns[sizes.turns]
        turn.key, turn.seat, turn.parent, turn.depth = key, seat, frame.rows[seat], depth
        turn.start, turn.stop = sizes.rows, sizes.rows + frame.legal.size
        turn.hands[0], turn.hands[1] = stack[0].state.hands[0], stack[0].state.hands[1]
        for past in range(depth):
            turn.moves[past] = stack[past].legal.moves[stack[past].tried - 1]
        slot.key, slot.value = key, turn.start
        sizes.turns, sizes.rows = sizes.turns + 1, turn.stop
    frame.start = int(slot.value)


@compiled
def _value_at_end(state: State, payoffs: Floats, ends: Records, sizes: Sizes) -> float:
    if state.round_over:
        return payoff(state, payoffs)
    key = key_of_end(state)
    slot = ends[slot_for(ends, key)]
    if slot.key == 0:
        slot.key, slot.value = key, last_deal_value(state, payoffs)
        sizes.ends += 1
    return slot.value
