"""Which moves are legal.

In compiled code a move is one integer: the set of cards that it takes, with the played card above.
"""

from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from shkobba_env.engine.cards import (
    ALL_CARDS,
    DECK_SIZE,
    DIAMONDS,
    OF_VALUE,
    VALUES,
    alike,
    value_of,
)
from shkobba_env.engine.compiler import compiled, count, highest, inlined, kernel, lowest
from shkobba_env.engine.records import KEPT, UNDECIDED, Ints, State, record

KEEP = DECK_SIZE << DECK_SIZE
THROW = (DECK_SIZE + 1) << DECK_SIZE

MAX_LEGAL_ACTIONS = 512
"""Room for the actions of any hand on any table, even one that play cannot reach."""

MAX_LEGAL_MOVES = 5400
"""Room for the moves, which also tell plain suits apart. A test derives both bounds."""

LEGAL = record(("size", np.int64), ("moves", np.int64, MAX_LEGAL_ACTIONS))
"""A turn's legal moves, one for each action, lowest card first."""
Legal: TypeAlias = Any


def _capture_tables() -> tuple[Ints, np.ndarray, np.ndarray]:
    """The captures on a table whose values all differ, which nearly every table's do.

    `groups[value, way]` has all four cards of each value that a way takes. Way 0 takes nothing, and
    way 1 the equal card. `ways[values, value]` has a bit for each way that is legal on a table with
    that set of values, and `sums[values]` is its `sums_of`.
    """
    tables = np.arange(1 << VALUES)
    groups = np.zeros((VALUES + 1, 16), dtype=np.int64)
    ways, sums = np.zeros((len(tables), VALUES + 1), np.int16), np.zeros(len(tables), np.int16)
    for value in range(1, VALUES + 1):
        lower = (each for size in (2, 3, 4) for each in combinations(range(1, value), size))
        for way, group in enumerate([(value,), *sorted(g for g in lower if sum(g) == value)], 1):
            groups[value, way], needed = OF_VALUE[list(group)].sum(), sum(1 << v - 1 for v in group)
            ways[(tables & needed == needed) & (ways[:, value] != 0b10), value] |= 1 << way
        sums[ways[:, value] > 0] |= 1 << value
    return groups, np.maximum(ways, 1), sums


GROUPS, WAYS, SUMS = _capture_tables()


@compiled
def move_of(card: int, taken: int) -> int:
    return card << DECK_SIZE | taken


@compiled
def card_of(move: int) -> int:
    return move >> DECK_SIZE


@compiled
def taken_by(move: int) -> int:
    return move & ALL_CARDS


@inlined
def values_in(cards: int) -> int:
    """Bit v - 1 is set if one of the cards has value v."""
    values = (cards | cards >> 1 | cards >> 2 | cards >> 3) & DIAMONDS
    values = (values | values >> 3) & 0x03_0303_0303
    values = (values | values >> 6) & 0x03_000F_000F
    values = (values | values >> 12) & 0x03_0000_00FF
    return (values | values >> 24) & 0x3FF


@compiled
def sums_of(table: int) -> int:
    """Bit v is set if a card of value v can capture on this table."""
    values = values_in(table)
    if count(values) == count(table):
        return SUMS[values]
    sums = 1
    while table:
        sums |= sums << value_of(lowest(table))
        table &= table - 1
    return sums & 0b11111111110


@compiled
def _twins_below(card: int) -> int:
    """The lower cards that score as this one does."""
    return alike(card) & ((1 << card) - 1)


@compiled
def list_card_moves(card: int, table: int, moves: Ints, size: int, exact: bool) -> int:
    """Append a card's moves to `moves[:size]`, and return the new size.

    Unless `exact`, moves that differ only in plain suits appear once, with the lowest cards.
    """
    value = value_of(card)
    first = size
    equal = table & OF_VALUE[value]
    pool = equal if equal else table & ((1 << 4 * (value - 1)) - 1)

    # A depth-first walk over the subsets of the pool. The set `chosen` is its own stack.
    chosen, missing, untried = 0, value, pool
    while True:
        if untried and value_of(lowest(untried)) <= missing:
            other = lowest(untried)
            untried &= untried - 1
            if not exact and _twins_below(other) & pool & ~chosen:
                continue
            if value_of(other) == missing:
                moves[size] = move_of(card, chosen | 1 << other)
                size += 1
            else:
                chosen |= 1 << other
                missing -= value_of(other)
        elif chosen:
            other = highest(chosen)
            chosen ^= 1 << other
            missing += value_of(other)
            untried = pool & (-2 << other)
        else:
            break

    if size == first:
        moves[size] = move_of(card, 0)
        size += 1
    return size


@compiled
def shown_cut(state: State) -> int:
    """The cut card as a set, if it was kept in everyone's sight."""
    if state.cut_choice == KEPT and state.rules.cut_shown and state.cut_card >= 0:
        return 1 << state.cut_card
    return 0


@compiled
def card_to_play(state: State, cards: int) -> int:
    """Which of some cards that score alike to play. A shown cut card gives nothing away."""
    return lowest(cards & shown_cut(state) or cards)


@inlined
def _list_moves(state: State, moves: Ints, exact: bool) -> int:
    if state.round_over:
        return 0
    if state.cut_choice == UNDECIDED:
        moves[0], moves[1] = KEEP, THROW
        return 2
    size = 0
    hand, values = state.hands[state.turn], values_in(state.table)
    while hand:
        same = hand & -hand if exact else hand & alike(lowest(hand))
        card = card_to_play(state, same)
        if count(values) < count(state.table):
            size = list_card_moves(card, state.table, moves, size, exact)
        else:
            ways = int(WAYS[values, value_of(card)])
            while ways:
                moves[size] = move_of(card, state.table & GROUPS[value_of(card), lowest(ways)])
                size += 1
                ways &= ways - 1
        hand ^= same
    return size


@compiled
def list_legal(state: State, legal: Legal) -> None:
    """List one move for each legal action of the seat to move."""
    legal.size = _list_moves(state, legal.moves[:], np.bool_(False))  # type: ignore[arg-type]


@kernel
def list_exact_moves(state: State, moves: Ints) -> int:
    """Write every legal move to `moves`, which holds MAX_LEGAL_MOVES, and return how many."""
    return _list_moves(state, moves, np.bool_(True))  # type: ignore[arg-type]
