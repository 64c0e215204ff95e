"""The block `lookahead`: what this side can expect to gain in the next few moves."""

from typing import Any

import numpy as np

from shkobba_agents.features.blocks import Block
from shkobba_agents.features.by_value import WIDTH, by_value
from shkobba_agents.features.estimates import MAJORITY, TIE, expected
from shkobba_agents.features.expectimax import LINE, Line, look_ahead
from shkobba_agents.features.hands import OUTLOOK, Outlook, guess_hands, weights_of
from shkobba_agents.features.tables import (
    DINARI_SLOPES,
    KARTA_SLOPES,
    MAJORITY_SLOPES,
    TIE_SLOPES,
)
from shkobba_env.engine.cards import ALL_CARDS, DIAMONDS, OF_VALUE
from shkobba_env.engine.compiler import compiled, inlined, kernel, local
from shkobba_env.engine.compiler.vectors import Vector, at_least, clipped, store, where
from shkobba_env.engine.moves import card_of, taken_by
from shkobba_env.engine.records import NOBODY, UNDECIDED, Floats, Ints, Records, State

LOOK_SCALE = 2.0

BARMILA_SHARE = 0.8
HAYYA = 1.2
"""What the look takes the seven of diamonds to be worth, beyond a seven and a diamond."""

LEAST_FACTOR, MOST_FACTOR = 0.01, 20.0
"""Bounds on how much likelier than another a seat is to hold a card, even a card that it showed."""

FEATURES = np.dtype(
    [
        ("look", np.float32, (1,)),  # what this side can expect to gain in the next moves
        ("worths", np.float32, (4,)),  # of a card; and what a diamond, a seven and a six add to it
    ]
)

_SEVENS, _SIXES = int(OF_VALUE[7]), int(OF_VALUE[6])


@kernel
def _write_looks(
    states: Records, reading: Floats, starts: Ints, moves: Ints, rows: Records
) -> None:
    outlook, line = local(OUTLOOK), local(LINE)
    for turn in range(len(states)):
        state = states[turn]
        guess_hands(state, reading[turn], outlook)
        _describe_turn(state, outlook, line)
        for index in range(starts[turn], starts[turn + 1]):
            _describe_move(state, outlook.elsewhere, moves[index], line, rows[index])


BLOCK = Block(FEATURES, _write_looks)


@compiled
def _describe_turn(state: State, outlook: Outlook, line: Line) -> None:
    line.last_deal = state.deck_size == 0
    sizes = at_least(by_value(outlook.elsewhere), 1)
    for ahead in range(1, state.rules.players):
        factors = weights_of(outlook, ahead) / sizes
        store(line.factors, ahead * WIDTH, clipped(factors, LEAST_FACTOR, MOST_FACTOR))


@compiled
def _describe_move(state: State, unseen: int, move: int, line: Line, row: Any) -> None:
    at_cut, side = state.cut_choice == UNDECIDED, state.turn & 1
    card, taken = (0, 0) if at_cut else (1 << card_of(move), taken_by(move))
    own, other = state.piles[side] | (card | taken if taken else 0), state.piles[1 - side]
    by_sixes = expected(TIE_SLOPES, own, other, _SEVENS) * expected(MAJORITY, own, other, _SIXES)
    sevens_tie, worths = expected(TIE, own, other, _SEVENS), row.worths
    worths[0] = expected(KARTA_SLOPES, own, other, ALL_CARDS)
    worths[1] = expected(DINARI_SLOPES, own, other, DIAMONDS)
    worths[2] = BARMILA_SHARE * (expected(MAJORITY_SLOPES, own, other, _SEVENS) + by_sixes)
    worths[3] = BARMILA_SHARE * sevens_tie * expected(MAJORITY_SLOPES, own, other, _SIXES)
    if at_cut:
        row.look[0] = 0
        return

    hand = state.hands[state.turn] ^ card
    table = state.table ^ taken if taken else state.table | card
    line.public = unseen | hand
    sevens, sixes, sizes = by_value(_SEVENS) > 0, by_value(_SIXES) > 0, by_value(table)
    plain = worths[0] + where(sevens, worths[2], where(sixes, worths[3], by_value(0)))
    bonus = worths[1] + where(sevens, HAYYA, by_value(0))
    store(line.card_worths, 0, plain)
    store(line.card_worths, WIDTH, plain + bonus)
    store(line.unseen_worths, 0, _mean_worths(plain, bonus, unseen))
    capturer = 1 if taken or state.last_capturer == side else -(state.last_capturer != NOBODY)
    left = sizes > 0, sizes > 1, _mean_worths(plain, bonus, table), capturer
    look = look_ahead(line, state.rules.players, left, hand, unseen, state.in_hands - 1)
    row.look[0] = LOOK_SCALE * look


@inlined
def _mean_worths(plain: Vector, bonus: Vector, cards: int) -> Vector:
    """Of the cards of each value, from the worth of a plain one and what a diamond adds."""
    sizes = by_value(cards)
    return where(sizes > 0, plain + bonus * by_value(cards & DIAMONDS) / sizes, 0)
