"""What a seat may know. Every agent and every observation sees the game through this file."""

import numpy as np

from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, NO_CARD
from shkobba_env.engine.compiler import assign, compiled, kernel
from shkobba_env.engine.records import (
    KEPT,
    MAX_SEATS,
    ROUND_MOVES,
    THROWN,
    UNDECIDED,
    VIEW,
    GameRecord,
    Ints,
    Records,
    State,
    View,
)


@compiled
def cut_seen_by(state: State, seat: int) -> int:
    """The cut card, or NO_CARD if this seat doesn't know it."""
    if state.rules.cut_shown or seat == state.starter or state.cut_choice == THROWN:
        return state.cut_card
    return NO_CARD


@compiled
def held_cut(state: State, seat: int) -> int:
    """The cut card as a set, while this seat knows it to be turned up or in the starter's hand."""
    card = cut_seen_by(state, seat)
    if card == NO_CARD or (state.cut_choice != KEPT and state.cut_choice != UNDECIDED):
        return 0
    return 1 << card & ~(state.table | state.piles[0] | state.piles[1])


@compiled
def unseen_by(state: State, seat: int) -> int:
    """The cards whose place this seat doesn't know."""
    seen = state.hands[seat] | state.table | state.piles[0] | state.piles[1]
    return ALL_CARDS & ~(seen | held_cut(state, seat))


@kernel
def write_view(game: GameRecord, seat: int, view: View) -> None:
    """Fill a view record with a copy of the game that lacks all that the seat cannot see."""
    state = view.state
    assign(state, game.state)
    for other in range(MAX_SEATS):
        if other != seat:
            state.hands[other] = 0
    for place in range(DECK_SIZE):
        state.deck[place] = 0
    state.cut_card = cut_seen_by(game.state, seat)

    view.history.size = game.history.size
    for index in range(ROUND_MOVES):
        view.history.moves[index] = game.history.moves[index] if index < game.history.size else 0
    view.round = game.round
    view.winner = game.winner
    view.seat = seat


@kernel
def _write_views(games: Records, rows: Ints, views: Records) -> None:
    for index in range(len(rows)):
        game = games[rows[index]]
        write_view(game, game.state.turn, views[index])


def views_to_move(games: Records, rows: Ints) -> Records:
    """For each of these rows of `games`, the view record of the seat to move."""
    views = np.zeros(len(rows), dtype=VIEW)
    _write_views(games, rows, views)
    return views
