"""What a seat can foresee after one of its moves, without knowing where the unseen cards are."""

from shkobba_env.engine.cards import ALL_CARDS, OF_VALUE, VALUES
from shkobba_env.engine.clues import sweeping_value
from shkobba_env.engine.compiler import compiled, count, kernel
from shkobba_env.engine.moves import move_of, sums_of
from shkobba_env.engine.records import HAND_SIZE, State
from shkobba_env.engine.rounds import hand_size, is_shkobba, play_card
from shkobba_env.engine.views import held_cut, unseen_by
from shkobba_env.formats.legality import exact_moves

_ENDGAME_CARDS, _ENDGAME_TABLE = 6, 8
"""The last capture is searched for with at most so many cards to play, and so many on the table."""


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
    sweeping = capturing = 0
    if is_shkobba(state, move_of(0, state.table)):  # It asks only what the move takes.
        sweeping = OF_VALUE[sweeping_value(state.table)]
    sums = sums_of(state.table)
    for value in range(1, VALUES + 1):
        capturing |= OF_VALUE[value] * (sums >> value & 1)
    return _chance_to_hold(state, seat, sweeping), _chance_to_hold(state, seat, capturing)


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
    near_the_end = before["deck_size"] == 0 and before["in_hands"] <= _ENDGAME_CARDS
    if not near_the_end or int(before["table"]).bit_count() > _ENDGAME_TABLE:
        return False
    return _forces_last_capture(after.copy(), int(before["turn"]))


def _forces_last_capture(state: State, seat: int) -> bool:
    """Any other seat, the partner too, may play any card that `seat` has not seen."""
    if state["round_over"]:
        return bool(state["last_capturer"] == seat % 2)
    hands, piles, turn = state["hands"], state["piles"], state["turn"]
    if turn != seat:
        hands[turn] = ALL_CARDS & ~(hands[seat] | state["table"] | piles[0] | piles[1])
    ends = (_forces_last_capture(state_after(state, move), seat) for move in exact_moves(state))
    return any(ends) if turn == seat else all(ends)
