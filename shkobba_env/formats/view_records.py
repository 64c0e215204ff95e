"""Taking a batch of views from a caller, as plain data or as view records.

Compiled code trusts its records, and a caller can edit one. So public entry points pass theirs
through `as_views`, which checks all that keeps the engine and the searches within their arrays.
"""

from collections.abc import Mapping
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, NO_CARD, VALUES, value_of
from shkobba_env.engine.compiler import compiled, count, kernel, lowest
from shkobba_env.engine.moves import card_of, taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    KEPT,
    MAX_SEATS,
    MAX_SHKOBBAS,
    NOBODY,
    RESULT,
    ROUND_MOVES,
    UNDECIDED,
    UNKNOWN,
    VIEW,
    Records,
    State,
    View,
)
from shkobba_env.engine.rounds import hand_size
from shkobba_env.engine.scoring import score_round, winner_at
from shkobba_env.engine.views import held_cut
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_view
from shkobba_env.formats.validation import NotToMoveError
from shkobba_env.rules import MAX_TARGET, Rules

_SOUND, _RULES, _SEATS, _SCORES, _CARDS, _SIZES, _CUT, _HISTORY, _OVER, _WAITING = range(10)
_FAULTS = {
    _RULES: "its rules are out of range",
    _SEATS: "its seat, turn, starter, last capturer or winner is out of range",
    _SCORES: "its scores or shkobbas are out of range",
    _CARDS: "it has a card twice, or a card of another seat, or they do not add up to 40",
    _SIZES: "the sizes of its hand and deck do not fit its turn",
    _CUT: "its cut does not fit its cards",
    _HISTORY: "its history or its clues do not fit its cards",
}


def as_views(views: Any, *, to_move: bool = False, house: Rules | None = None) -> Records:
    """A contiguous array of sound view records, from one view or several, in either form.

    With `to_move`, each must be that of a seat which has a move to make. The `house` rules hold
    where a plain view names none.
    """
    if isinstance(views, np.ndarray | np.void) and views.dtype == VIEW:
        # A dtype that `np.load` made is equal to ours, but another type to the compiler.
        records = np.ascontiguousarray(views).reshape(-1).view(VIEW)
    elif isinstance(views, Mapping):
        records = read_view(views, house)
    elif isinstance(views, list | tuple) and not any(isinstance(v, list | tuple) for v in views):
        parts = (as_views(view, house=house) for view in views)
        records = np.concatenate([np.empty(0, dtype=VIEW), *parts], dtype=VIEW)
    else:
        raise ShkobbaError(
            f"expected views, as Game.view or BatchEnv.views gives them, not {brief(views)}."
        )
    row, fault = divmod(_first_fault(records, to_move), 16)
    if fault:
        kind = NotToMoveError if fault in (_OVER, _WAITING) else ShkobbaError
        raise kind(_explain(records[row], row, fault))
    return records


def _explain(view: View, row: int, fault: int) -> str:
    if fault == _OVER:
        return f"there is no move to choose: {how_won(view['state'], view['winner'])}."
    if fault == _WAITING:
        turn = view["state"]["turn"]
        return f"this is the view of seat {view['seat']}, but it is seat {turn}'s turn."
    return f"view record {row} cannot be: {_FAULTS[fault]}."


def how_won(state: State, side: int) -> str:
    """That a side has won the match with the round that has just ended, and by which rule."""
    result, rules = np.zeros(1, dtype=RESULT)[0], state["rules"]
    score_round(state, result)
    if result["ten_diamonds"] == side:
        advice = 'If your game has no such rule, set "ten_diamonds_wins" to false'
        return f"side {side} has won the match by taking all ten diamonds. {advice}"
    scores = state["scores"] + result["points"]
    ending = f'"target" is {rules["target"]} and "win_by" is {rules["win_by"]}'
    return f"side {side} has won the match by {scores[side]} to {scores[1 - side]}, since {ending}"


@kernel
def _first_fault(views: Records, to_move: bool) -> int:
    """The first faulty row and its fault, as `16 * row + fault`. It is 0 if all are sound."""
    for row in range(len(views)):
        view = views[row]
        fault = _fault_in_ranges(view)
        if not fault:
            fault = _fault_in_cards(view)
        if not fault and not _history_fits(view):
            fault = _HISTORY
        if not fault and to_move:
            fault = _OVER if view.winner != NOBODY else _WAITING * (view.seat != view.state.turn)
        if fault:
            return 16 * row + fault
    return _SOUND


@compiled
def _fault_in_ranges(view: View) -> int:
    """A target of 0 passes, since that is how training hides the match from a network."""
    state, rules = view.state, view.state.rules
    players, target = rules.players, rules.target
    if (players != 2) & (players != 4) | (target < 0) | (target > MAX_TARGET):
        return _RULES
    if (rules.win_by != 1) & (rules.win_by != 2):
        return _RULES
    seats, sides = view.seat | state.turn | state.starter, view.winner + 1
    if (seats < 0) | (seats >= players) | (sides < 0) | (sides > 2):
        return _SEATS
    if (state.last_capturer < NOBODY) | (state.last_capturer > 1):
        return _SEATS
    if (view.winner != NOBODY) != state.round_over:
        return _SEATS
    for side in range(2):
        if ((state.scores[side] | state.shkobbas[side]) < 0) | (
            state.shkobbas[side] > MAX_SHKOBBAS
        ):
            return _SCORES
    first, second = state.scores[0], state.scores[1]
    won = winner_at(first, second, target, rules.win_by) != NOBODY
    return _SCORES * (won & (target > 0))


@compiled
def _fault_in_cards(view: View) -> int:
    state, seat = view.state, view.seat
    hand, deal = state.hands[seat], HAND_SIZE * state.rules.players
    face_up = state.table | state.piles[0] | state.piles[1]
    placed = count(state.table) + count(state.piles[0]) + count(state.piles[1])
    cards = placed + state.in_hands + state.deck_size
    for other in range(MAX_SEATS):
        placed += count(state.hands[other])
    if (placed != count((face_up | hand) & ALL_CARDS)) | (cards != DECK_SIZE):
        return _CARDS

    at_cut = state.deck_size == DECK_SIZE
    made = deal - state.in_hands
    dealt = (state.deck_size < ROUND_MOVES) & (state.deck_size % deal == 0)
    waiting = (state.in_hands > 0) | at_cut | state.round_over
    in_turn = (state.starter + made - state.turn) % state.rules.players == 0
    signs = state.deck_size | state.in_hands | made
    fits = (signs >= 0) & (at_cut | dealt) & waiting & in_turn
    if not fits or count(hand) != hand_size(state, seat):
        return _SIZES
    return _CUT * (not _cut_fits(state, seat))


@compiled
def _cut_fits(state: State, seat: int) -> bool:
    at_cut, card, choice = state.deck_size == DECK_SIZE, state.cut_card, state.cut_choice
    if (choice < 0) | (choice > UNKNOWN) | (card < NO_CARD) | (card >= DECK_SIZE):
        return False
    if (at_cut != (choice == UNDECIDED)) | at_cut & (card == NO_CARD) & (seat == state.starter):
        return False
    held = held_cut(state, seat)
    if (choice != KEPT) | (held == 0):
        return True
    has_cards = hand_size(state, state.starter) > 0
    return has_cards & ((held & state.hands[seat] != 0) == (seat == state.starter))


@compiled
def _history_fits(view: View) -> bool:
    """Searches take this deal's moves back, so those must come off the table and the piles."""
    state, history = view.state, view.history
    played = ROUND_MOVES - state.deck_size - state.in_hands
    if (history.size < 0) | (history.size > played * (played > 0)):
        return False
    for seat in range(MAX_SEATS):
        if (state.clues.played[seat] >> DECK_SIZE != 0) | (count(state.clues.played[seat]) > 3):
            return False
    in_this_deal = HAND_SIZE * state.rules.players - state.in_hands
    table, piles = state.table, state.piles[0] | state.piles[1]
    for index in range(history.size - 1, -1, -1):
        move = history.moves[index]
        if (move < 0) | (card_of(move) >= DECK_SIZE):
            return False
        if history.size - index > in_this_deal:
            continue
        card, taken, total = 1 << card_of(move), taken_by(move), 0
        if taken:
            pile = piles & state.piles[(state.turn + history.size - index) & 1]
            fits = ((card | taken) & ~pile == 0) & (card & taken == 0)
            table, piles = table | taken, piles & ~(card | taken)
        else:
            fits = (card & table != 0) | state.round_over
            table &= ~card
        while taken and total <= VALUES:
            total += value_of(lowest(taken))
            taken &= taken - 1
        if not fits or (total and total != value_of(card_of(move))):
            return False
    return True
