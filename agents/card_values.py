"""The baselines' fixed judgement of cards, moves and positions.

Every published margin rests on these numbers, so none may change, and no network may use them.
"""

from math import comb, sqrt, tanh

import numpy as np

from shkobba_env.engine.cards import (
    ALL_CARDS,
    DECK_SIZE,
    DIAMONDS,
    OF_VALUE,
    SEVEN_OF_DIAMONDS,
    is_diamond,
    value_of,
)
from shkobba_env.engine.compiler import compiled, count, local
from shkobba_env.engine.moves import KEEP, LEGAL, THROW, card_of, list_legal, taken_by
from shkobba_env.engine.records import NOBODY, State
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS, Piles, lead_in, ten_diamonds_winner

POINT = 100
"""Worths and gains are whole hundredths of a point, so that ties are exact."""


@compiled
def worth(cards: int) -> int:
    """Roughly what having a set of cards in one's pile is worth."""
    return (
        6 * count(cards)
        + 18 * count(cards & DIAMONDS)
        + 33 * count(cards & OF_VALUE[7])
        + 12 * count(cards & OF_VALUE[6])
        + POINT * count(cards & SEVEN_OF_DIAMONDS)
    )


@compiled
def gain(table: int, move: int) -> int:
    """The worth of what a capture takes, and a point for a sweep; or minus a laid card's worth."""
    card, taken = 1 << card_of(move), taken_by(move)
    if not taken:
        return -worth(card)
    return worth(card | taken) + POINT * (taken == table)


@compiled
def greedy_move(state: State) -> int:
    """The card move with the highest gain. Ties go to the lowest card."""
    legal = local(LEGAL)
    list_legal(state, legal)
    best, best_gain = legal.moves[0], gain(state.table, legal.moves[0])
    for index in range(1, legal.size):
        move = legal.moves[index]
        if gain(state.table, move) > best_gain:
            best, best_gain = move, gain(state.table, move)
    return best


@compiled
def plain_cut(state: State) -> int:
    """The baselines' choice at the cut: keep a diamond or a value of 6 or more."""
    return KEEP if is_diamond(state.cut_card) or value_of(state.cut_card) >= 6 else THROW


def _race(cards: int, spread: float) -> np.ndarray:
    """The expected point of a race for the most of `cards` cards, by the two sides' counts."""
    table = np.zeros((cards + 1, cards + 1))
    for own in range(cards + 1):
        for other in range(cards + 1 - own):
            lead, left = own - other, cards - own - other
            settled = abs(lead) > left or left == 0
            table[own, other] = (
                np.sign(lead) if settled else tanh(0.85 * lead / sqrt(spread * left))
            )
    return table


def _coin_flips() -> tuple[np.ndarray, np.ndarray]:
    """For the four cards of a value, by the sides' counts: the expected point, a tie's chance."""
    point, tie = np.zeros((2, 5, 5))
    for own in range(5):
        for other in range(5 - own):
            left = 4 - own - other
            for won in range(left + 1):
                chance = comb(left, won) / 2**left
                point[own, other] += chance * np.sign(own + won - 2)
                tie[own, other] += chance * (own + won == 2)
    return point, tie


KARTA = _race(DECK_SIZE, 2.2)
DINARI = _race(10, 1.1)
MAJORITY, TIE = _coin_flips()


@compiled
def expected_point(table: np.ndarray, piles: Piles, side: int, cards: int) -> float:
    """Look a race table up by how many of these cards each side has."""
    return table[count(piles[side] & cards), count(piles[1 - side] & cards)]


@compiled
def expected_barmila(piles: Piles, side: int) -> float:
    sevens = expected_point(MAJORITY, piles, side, OF_VALUE[7])
    sixes = expected_point(MAJORITY, piles, side, OF_VALUE[6])
    return sevens + expected_point(TIE, piles, side, OF_VALUE[7]) * sixes


@compiled
def expected_margin(state: State, side: int) -> float:
    """A side's expected lead in points when the round ends. It is exact once the round is over."""
    winner = ten_diamonds_winner(state)
    if winner != NOBODY:
        return TEN_DIAMONDS_POINTS if winner == side else -TEN_DIAMONDS_POINTS
    piles = state.piles
    certain = state.shkobbas[0] - state.shkobbas[1] + lead_in(piles, SEVEN_OF_DIAMONDS)
    return (
        (-certain if side else certain)
        + expected_barmila(piles, side)
        + expected_point(KARTA, piles, side, ALL_CARDS)
        + expected_point(DINARI, piles, side, DIAMONDS)
    )
