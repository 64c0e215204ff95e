"""What a seat can foresee after one of its moves, without knowing where the unseen cards are."""

from collections.abc import Callable

import numpy as np

from shkobba_env.engine.cards import ALL_CARDS, OF_VALUE, VALUES
from shkobba_env.engine.clues import shkobba_value
from shkobba_env.engine.compiler import compiled, count, kernel
from shkobba_env.engine.moves import move_of, sums_of
from shkobba_env.engine.records import HAND_SIZE, RESULT, State
from shkobba_env.engine.rounds import hand_size, is_shkobba, play_card
from shkobba_env.engine.scoring import match_winner, score_round
from shkobba_env.engine.views import held_cut, unseen_by
from shkobba_env.formats.legality import exact_moves

ENDGAME_CARDS, ENDGAME_TABLE = 6, 8
"""A round's end is searched with at most so many cards to play, and so many on the table."""


def state_after(state: State, move: int) -> State:
    """A copy of a view's state with a card move made. Nothing is dealt."""
    after = state.copy()
    _play(after, move)
    return after


@kernel
def _play(state: State, move: int) -> None:
    play_card(state, move)


@kernel
def threats(state: State, seat: int) -> tuple[float, float]:
    """As `seat` sees them, the chances that the seat to move can make a shkobba, and capture."""
    if state.round_over:
        return 0.0, 0.0
    sweeping = 0
    if is_shkobba(state, move_of(0, state.table)):  # Only the cards taken matter to it.
        sweeping = OF_VALUE[shkobba_value(state.table)]
    capturing = _capturing(state.table)
    return _chance_to_hold(state, seat, sweeping), _chance_to_hold(state, seat, capturing)


@kernel
def can_capture_again(state: State, seat: int) -> bool:
    """Whether a card that the seat still holds could capture on the table as it now is."""
    return state.hands[seat] & _capturing(state.table) != 0


@compiled
def _capturing(table: int) -> int:
    """The cards that would capture on a table."""
    cards, sums = 0, sums_of(table)
    for value in range(1, VALUES + 1):
        cards |= OF_VALUE[value] * (sums >> value & 1)
    return cards


@compiled
def _chance_to_hold(state: State, seat: int, cards: int) -> float:
    """That the seat to move has or is dealt one of these, if the unseen cards lie at random."""
    known = held_cut(state, seat) if state.turn == state.starter else 0
    if known & cards:
        return 1.0
    unseen, misses = unseen_by(state, seat), 1.0
    size = hand_size(state, state.turn) if state.in_hands else HAND_SIZE
    for drawn in range(size - count(known)):
        misses *= (count(unseen & ~cards) - drawn) / (count(unseen) - drawn)
    return 1.0 - misses


def keeps_last_capture(before: State, after: State) -> bool:
    """Whether the mover can now make its side the last to capture, whatever the others do."""
    return _is_sure(before, after, lambda end: end["last_capturer"])


def wins_match(before: State, after: State) -> bool:
    """Whether the mover can now win the match in this round, whatever the others do."""
    return _is_sure(before, after, _winner)


def _winner(end: State) -> int:
    result = np.zeros(1, dtype=RESULT)[0]
    score_round(end, result)
    return match_winner(end, result)


def _is_sure(before: State, after: State, side_favoured: Callable[[State], int]) -> bool:
    """Whether the mover can force an end of the round that favours its side.

    Any other seat, the partner too, may play any card that the mover has not seen.
    """
    seat = int(before["turn"])

    def forces(state: State) -> bool:
        if state["round_over"]:
            return bool(side_favoured(state) == seat % 2)
        hands, piles, turn = state["hands"], state["piles"], state["turn"]
        if turn != seat:
            hands[turn] = ALL_CARDS & ~(hands[seat] | state["table"] | piles[0] | piles[1])
        ends = (forces(state_after(state, move)) for move in exact_moves(state))
        return any(ends) if turn == seat else all(ends)

    near_the_end = before["deck_size"] == 0 and before["in_hands"] <= ENDGAME_CARDS
    is_small = int(before["table"]).bit_count() <= ENDGAME_TABLE
    return bool(near_the_end and is_small) and forces(after.copy())
