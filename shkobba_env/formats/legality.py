"""A turn's legal moves for Python callers, and the reason why another move or action is not one.

The engine alone decides what is legal. This file only finds the words.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from shkobba_env.encoding.actions import (
    ACTION_CARD,
    ACTION_TAKEN,
    KEEP_ACTION,
    NUM_ACTIONS,
    THROW_ACTION,
    action_name,
)
from shkobba_env.engine.cards import DIAMONDS, OF_VALUE, PLAIN, cards_in
from shkobba_env.engine.moves import KEEP, MAX_LEGAL_MOVES, THROW, list_exact_moves
from shkobba_env.engine.records import UNDECIDED, State
from shkobba_env.formats.notation import CARD_TEXTS, card_texts, join_move, move_text, split_move

_MOST_LISTED = 6


def exact_moves(state: State) -> list[int]:
    """Every legal move of the seat to move."""
    moves = np.empty(MAX_LEGAL_MOVES, dtype=np.int64)
    return moves[: list_exact_moves(state, moves)].tolist()


@lru_cache(maxsize=4096)
def total_value(cards: int) -> int:
    """The sum of a set's values."""
    return sum(card // 4 + 1 for card in cards_in(cards))


def why_not_move(state: State, move: int) -> str:
    """A sentence that says why an illegal move cannot be made."""
    if reason := _wrong_moment(state, is_cut=move in (KEEP, THROW)):
        return f"{move_text(move)} cannot be played: {reason}."
    card, taken = split_move(move)
    played, table = CARD_TEXTS[card], int(state["table"])
    if not _hand(state) >> card & 1:
        return f"{played} is not in the hand of seat {state['turn']}, whose turn it is."
    if not taken:
        captures = [other for other in exact_moves(state) if split_move(other)[0] == card]
        return (
            f"{played} cannot stay on the table: a card that can capture must ({_any(captures)})."
        )

    if taken & ~table:
        reason = f"{card_texts(taken & ~table)[0]} is not on the table"
    elif total_value(taken) != total_value(1 << card):
        reason = f"that makes {total_value(taken)}, not {total_value(1 << card)}"
    else:
        equal = card_texts(table & OF_VALUE[card // 4 + 1])[0]
        reason = f"{equal} is on the table, and an equal card comes first"
    return f"{played} cannot take {'+'.join(card_texts(taken))}: {reason}."


def why_not_action(state: State, action: int, place: str = "") -> str:
    """A sentence that says why an action is illegal. `place` may be such as " in game 3"."""
    if not 0 <= action < NUM_ACTIONS:
        return f"there is no action {action}{place}: they run from 0 to {NUM_ACTIONS - 1}."
    opening = f"action {action} ({action_name(action)}) is not legal{place}"
    if reason := _wrong_moment(state, is_cut=action in (KEEP_ACTION, THROW_ACTION)):
        return f"{opening}: {reason}."
    card = _alike_among(1 << int(ACTION_CARD[action]), _hand(state))
    if card is None:
        return f"{opening}: seat {state['turn']} holds no such card."
    taken = _alike_among(int(ACTION_TAKEN[action]), int(state["table"]))
    if taken is None:
        return f"{opening}: the table does not have what it takes."
    return f"{opening}: {why_not_move(state, join_move(cards_in(card)[0], taken))}"


def _hand(state: State) -> int:
    return int(state["hands"][state["turn"]])


def _wrong_moment(state: State, *, is_cut: bool) -> str | None:
    if state["round_over"]:
        return "the game is over"
    if is_cut:
        return "the cut has been made, so play a card"
    if state["cut_choice"] == UNDECIDED:
        return "the round opens with the cut, so keep or throw"
    return None


def _alike_among(wanted: int, cards: int) -> int | None:
    """Some of these cards that score as the wanted ones do, if there are enough."""
    found = 0
    for card in cards_in(wanted):
        fits = cards & ~found & int(OF_VALUE[card // 4 + 1]) & (PLAIN if card % 4 else DIAMONDS)
        if not fits:
            return None
        found |= fits & -fits
    return found


def _any(moves: Iterable[int]) -> str:
    texts = [move_text(move) for move in moves]
    return " or ".join(texts[:_MOST_LISTED]) + (" or …" if len(texts) > _MOST_LISTED else "")
