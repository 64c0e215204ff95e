"""How a round is played: the cut, the deals, the moves and the leftovers.

These functions trust their input, which `Game` and the environments check first.
"""

from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS
from shkobba_env.engine.compiler import compiled, kernel
from shkobba_env.engine.moves import KEEP, card_of, taken_by
from shkobba_env.engine.records import (
    FIRST_TABLE,
    HAND_SIZE,
    KEPT,
    MAX_SHKOBBAS,
    NOBODY,
    THROWN,
    UNDECIDED,
    State,
)


@compiled
def seat_after(state: State, seat: int, steps: int) -> int:
    """The seat that plays `steps` later; negative steps go back. The seats number 2 or 4."""
    return (seat + steps) & (state.rules.players - 1)


@kernel
def hand_size(state: State, seat: int) -> int:
    """How many cards a seat holds. It follows from the turn, so a view knows it of every seat."""
    players = state.rules.players
    waits = seat_after(state, seat, -state.turn)
    return (state.in_hands + players - 1 - waits) >> (players >> 1)


@compiled
def _draw(state: State, cards: int) -> int:
    drawn = 0
    top = DECK_SIZE - state.deck_size
    for place in range(top, top + cards):
        drawn |= 1 << state.deck[place]
    state.deck_size -= cards
    return drawn


@compiled
def deal(state: State) -> None:
    """Give three cards to each seat, beginning with the starter."""
    for offset in range(state.rules.players):
        state.hands[seat_after(state, state.starter, offset)] = _draw(state, HAND_SIZE)
    state.in_hands = HAND_SIZE * state.rules.players


@compiled
def play_cut(state: State, move: int) -> None:
    """Keep or throw the cut card, and make the first deal."""
    state.cut_choice = KEPT if move == KEEP else THROWN
    if state.cut_choice == THROWN:
        first_on_table = HAND_SIZE * state.rules.players
        state.deck[0], state.deck[first_on_table] = state.deck[first_on_table], state.deck[0]
    deal(state)
    state.table = _draw(state, FIRST_TABLE)


@compiled
def is_last_card(state: State) -> bool:
    return state.in_hands == 1 and state.deck_size == 0


@compiled
def is_shkobba(state: State, move: int) -> bool:
    """Whether this move, made now, scores a shkobba."""
    if state.table == 0 or taken_by(move) != state.table:
        return False
    return state.rules.last_card_shkobba or not is_last_card(state)


@compiled
def play_card(state: State, move: int) -> None:
    """Make a card move, and end the round if it is over. This does not deal."""
    side = state.turn & 1
    card, taken = 1 << card_of(move), taken_by(move)
    last_card = is_last_card(state)
    if taken:
        # Only a made-up position can reach the limit. Tables that are indexed by points rely on it.
        if is_shkobba(state, move) and state.shkobbas[side] < MAX_SHKOBBAS:
            state.shkobbas[side] += 1
        state.table ^= taken
        state.piles[side] |= taken | card
        state.last_capturer = side
    else:
        state.table |= card
    state.hands[state.turn] ^= card
    state.in_hands -= 1
    state.turn = seat_after(state, state.turn, 1)

    if state.rules.ten_diamonds_wins and state.piles[side] & DIAMONDS == DIAMONDS:
        state.round_over = True
    elif last_card:
        state.round_over = True
        if state.last_capturer != NOBODY:
            state.piles[state.last_capturer] |= state.table
            state.table = 0


@compiled
def deal_if_due(state: State) -> None:
    if state.in_hands == 0 and not state.round_over:
        deal(state)


@compiled
def play_move(state: State, move: int) -> None:
    """Make any move, and deal if the hands are then empty."""
    if state.cut_choice == UNDECIDED:
        play_cut(state, move)
    else:
        play_card(state, move)
        deal_if_due(state)


@compiled
def take_back(state: State, move: int) -> None:
    """Undo the latest card move of this deal, in a round that is not over.

    Who captured before a capture is not recorded, so `last_capturer` stays as it is.
    """
    state.turn = seat_after(state, state.turn, -1)
    state.in_hands += 1
    side = state.turn & 1
    card, taken = 1 << card_of(move), taken_by(move)
    state.hands[state.turn] |= card
    if taken:
        if state.table == 0 and state.shkobbas[side] > 0:
            state.shkobbas[side] -= 1
        state.piles[side] &= ~(taken | card)
        state.table |= taken
    else:
        state.table &= ~card
