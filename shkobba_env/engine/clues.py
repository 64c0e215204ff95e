"""What each seat has played and passed up in this deal: the public hints about its hand."""

from typing import Any

from shkobba_env.engine.cards import OF_VALUE, SEVEN_OF_DIAMONDS, VALUES, value_of
from shkobba_env.engine.compiler import assign, compiled, copy_of, count, kernel
from shkobba_env.engine.moves import card_of, sums_of, taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    LAID_INSTEAD,
    MAX_SEATS,
    MISSED_PRIZE,
    TOOK_INSTEAD,
    WAYS_TO_PASS,
    Clues,
    State,
)
from shkobba_env.engine.rounds import play_card, take_back

_WITH_DIGIT = tuple(
    sum(int(OF_VALUE[value]) for value in range(VALUES + 1) if value >> place & 1)
    for place in range(VALUES.bit_length())
)
"""For each binary digit, the cards whose value has it. Counting them adds up a set's values."""


@compiled
def clear_clues(clues: Clues) -> None:
    for seat in range(MAX_SEATS):
        clues.played[seat] = 0
        for way in range(WAYS_TO_PASS):
            clues.passed[seat, way] = 0


@compiled
def shkobba_value(table: int) -> int:
    """The value of a card that would empty this table, or 0 if none would."""
    total = 0
    for place in range(len(_WITH_DIGIT)):
        total += count(table & _WITH_DIGIT[place]) << place
    return total if total <= VALUES else 0


@compiled
def _prize_values(table: int) -> int:
    """Bit v is set if a card of value v would make a shkobba or take the seven of diamonds."""
    values = 1 << shkobba_value(table) & ~1
    if table & SEVEN_OF_DIAMONDS:
        values |= 1 << 7
        with_the_seven = sums_of(table ^ SEVEN_OF_DIAMONDS) << 7
        for value in range(8, VALUES + 1):
            if not table & OF_VALUE[value]:
                values |= with_the_seven & 1 << value
    return values


@compiled
def note_move(state: State, move: int) -> None:
    """Add a card move to the clues. Call it just before the move is made."""
    clues, seat = state.clues, state.turn
    if state.in_hands == 1:
        clear_clues(clues)
        return
    clues.played[seat] |= 1 << card_of(move)
    if state.in_hands <= state.rules.players:
        return  # The seat's last card of the deal leaves no hand to learn about.
    others = ~(1 << value_of(card_of(move)))
    way = TOOK_INSTEAD if taken_by(move) else LAID_INSTEAD
    clues.passed[seat, way] |= sums_of(state.table) & others
    if taken_by(move) != state.table and not taken_by(move) & SEVEN_OF_DIAMONDS:
        clues.passed[seat, MISSED_PRIZE] |= _prize_values(state.table) & others


@compiled
def rewind_deal(state: State, history: Any) -> int:
    """Take back the known moves of this deal, and return the history index of the first."""
    made = HAND_SIZE * state.rules.players - state.in_hands if state.in_hands else 0
    first = max(0, history.size - made)
    for index in range(history.size - 1, first - 1, -1):
        take_back(state, history.moves[index])
    clear_clues(state.clues)
    return first


@kernel
def rebuild_clues(state: State, history: Any) -> None:
    """Work the clues out from a checked history, for a state that was read from plain data."""
    clear_clues(state.clues)
    if state.round_over:
        return
    replay = copy_of(state)
    for index in range(rewind_deal(replay, history), history.size):
        note_move(replay, history.moves[index])
        play_card(replay, history.moves[index])
    assign(state.clues, replay.clues)
