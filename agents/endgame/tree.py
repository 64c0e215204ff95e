"""The fifth deal of two players as a game of its own, in sequence form.

A **turn** is an information set with a choice: a hand, and the moves of the deal so far. Turns that
differ only in plain suits are one. Each of a turn's moves has a **row**, which stands for its
seat's whole sequence of choices up to it. Row 0 is the empty sequence.

A tree of **every suit** keeps such turns apart, for an agent that does so too.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from shkobba_env.encoding.actions import action_of
from shkobba_env.endgame.hands import HANDS, Hands, list_hands, unplayed
from shkobba_env.endgame.last_deal import LAST_DEAL, key_of_end, last_deal_value
from shkobba_env.engine.compiler import assign, compiled, count, kernel, local
from shkobba_env.engine.moves import MAX_LEGAL_MOVES, list_exact_moves, list_legal
from shkobba_env.engine.records import HAND_SIZE, STATE, Floats, Ints, Records, State, record
from shkobba_env.engine.rounds import play_card
from shkobba_env.errors import ShkobbaError
from shkobba_env.hashing import mixed, new_table, shape_of, slot_for
from shkobba_env.outcomes import payoff

_LEAF_CAPACITIES = (1 << 21, 1 << 24)
"""The most lines of play: at first, and then for a crowded table. A usual one has 300,000."""

_LINES_A_TURN = 16
"""There is room for one turn, and for one end of the deal, for each so many lines."""

_SUITS_A_LINE, _ROWS_A_TURN = 4, 8
"""A tree of every suit has room for so many times the lines, and any tree for so many rows each."""

TURN = record(
    ("key", np.int64),  # the same for turns that differ only in plain suits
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
    ("path", np.int64),  # the key of the actions so far
    ("exact_path", np.int64),  # and of the moves
    ("rows", np.int64, 2),
    ("start", np.int64),  # of the mover's turn, or 0 if it has no choice
    ("tried", np.int64),
    ("legal", record(("size", np.int64), ("moves", np.int64, MAX_LEGAL_MOVES))),
)
_SIZES = record(
    *((name, np.int64) for name in ("turns", "rows", "leaves", "ends")), ("every_suit", np.bool_)
)
Sizes: TypeAlias = Any


class Tree(NamedTuple):
    turns: Records  # Each comes after its parent.
    leaves: Records
    moves: Ints  # by row, in the deal that its turn holds

    @property
    def rows(self) -> int:
        return len(self.moves)


def build_tree(opening: State, payoffs: Floats, *, every_suit: bool = False) -> Tree:
    """The game from a state in which the fifth deal's first move is due. Its hands do not count."""
    for capacity in _LEAF_CAPACITIES:
        lines = capacity * (_SUITS_A_LINE if every_suit else 1)
        size = lines // _LINES_A_TURN
        turns, moves = np.empty(size, TURN), np.zeros(size * _ROWS_A_TURN, np.int64)
        leaves, stack = np.empty(lines, LEAF), np.empty(LAST_DEAL + 1, _FRAME)
        tables = new_table(size - 1), new_table(size - 1)
        sizes = np.array([(0, 1, 0, 0, every_suit)], dtype=_SIZES)[0]
        if _walk(opening, payoffs, stack, *tables, turns, leaves, moves, sizes):
            return Tree(turns[: sizes["turns"]], leaves[: sizes["leaves"]], moves[: sizes["rows"]])
    raise ShkobbaError(f"this table is too crowded to solve: it has over {lines:,} lines of play.")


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
    moves: Ints,
    sizes: Sizes,
) -> bool:
    """Play every line with every pair of hands. Return False if there is no room."""
    firsts, seconds, root = local(HANDS), local(HANDS), stack[0]
    most_rows = len(moves) - 2 * MAX_LEGAL_MOVES
    _list_hands(unplayed(opening), sizes.every_suit, firsts)
    for first in range(firsts.size):
        _list_hands(unplayed(opening) ^ firsts.cards[first], sizes.every_suit, seconds)
        for second in range(seconds.size):
            assign(root.state, opening)
            root.state.hands[0], root.state.hands[1] = firsts.cards[first], seconds.cards[second]
            root.path = root.exact_path = root.rows[0] = root.rows[1] = 0
            chance, depth = firsts.chances[first] * seconds.chances[second], 0
            _enter(stack, 0, numbers, turns, moves, sizes)
            while depth >= 0:
                frame, child = stack[depth], stack[depth + 1]
                if frame.tried == frame.legal.size:
                    depth -= 1
                    continue
                is_full = sizes.leaves == len(leaves) or sizes.rows > most_rows
                if is_full or max(sizes.turns, sizes.ends) >= len(turns) - 2:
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
                    child.exact_path = mixed(frame.exact_path, move)
                    _enter(stack, depth, numbers, turns, moves, sizes)
                else:
                    leaf = leaves[sizes.leaves]
                    leaf.rows[0], leaf.rows[1] = child.rows[0], child.rows[1]
                    leaf.payoff = chance * _value_at_end(child.state, payoffs, ends, sizes)
                    sizes.leaves += 1
    return True


@compiled
def _list_hands(pool: int, every_suit: bool, hands: Hands) -> None:
    if not every_suit:
        list_hands(pool, HAND_SIZE, hands)
        return
    hands.size, hand = 0, pool
    while hand:  # Every subset of the pool.
        if count(hand) == HAND_SIZE:
            hands.cards[hands.size] = hand
            hands.size += 1
        hand = hand - 1 & pool
    for index in range(hands.size):
        hands.chances[index] = 1 / hands.size


@compiled
def _enter(
    stack: Records, depth: int, numbers: Records, turns: Records, moves: Ints, sizes: Sizes
) -> None:
    """List a frame's moves, and find its turn or add it. `numbers` has each turn's first row."""
    frame = stack[depth]
    if sizes.every_suit:
        frame.legal.size = list_exact_moves(frame.state, frame.legal.moves[:])
    else:
        list_legal(frame.state, frame.legal)
    frame.tried = frame.start = 0
    if frame.legal.size == 1:
        return
    seat = frame.state.turn
    key = key_of_turn(frame.path, frame.state.hands[seat])
    own_key = mixed(frame.exact_path, frame.state.hands[seat]) if sizes.every_suit else key
    slot = numbers[slot_for(numbers, own_key)]
    if slot.key == 0:
        turn = turns[sizes.turns]
        turn.key, turn.seat, turn.parent, turn.depth = key, seat, frame.rows[seat], depth
        turn.start, turn.stop = sizes.rows, sizes.rows + frame.legal.size
        turn.hands[0], turn.hands[1] = stack[0].state.hands[0], stack[0].state.hands[1]
        for past in range(depth):
            turn.moves[past] = stack[past].legal.moves[stack[past].tried - 1]
        for index in range(frame.legal.size):
            moves[turn.start + index] = frame.legal.moves[index]
        slot.key, slot.value = own_key, turn.start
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
