"""The exact value of the last deal before it is dealt: the mean of up to 20 alpha-beta searches.

Solving a fifth deal asks for some 20,000 of these. So the search keeps its position in registers,
not in a STATE record, which makes it three times as fast. It lists captures with the engine, and is
a twin of `play_card` and `score_round`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.endgame.hands import HANDS, list_hands, unplayed
from shkobba_agents.payoffs import OUTCOMES, TEN_DIAMONDS, MatchOdds, payoff, payoff_tables
from shkobba_agents.search.hashing import mixed, new_table, shape_of, slot_for
from shkobba_env.engine.cards import DECK_SIZE, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS, VALUES, alike
from shkobba_env.engine.compiler import compiled, count, highest, inlined, kernel, local, lowest
from shkobba_env.engine.moves import LEGAL, list_card_moves, taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SHKOBBAS,
    Floats,
    Ints,
    Records,
    State,
    record,
)

LAST_DEAL = 2 * HAND_SIZE
"""The cards in the deck during the fifth deal."""

_SEVENS, _SIXES = int(OF_VALUE[7]), int(OF_VALUE[6])
_SCORING = record(
    ("payoffs", np.float32, OUTCOMES),  # side 0's
    ("starter", np.int64),  # a side
    ("ten_diamonds_wins", np.bool_),
    ("last_card_shkobba", np.bool_),
)
Scoring: TypeAlias = Any

Standing: TypeAlias = tuple[int, int, int, int]
"""The starter's pile, its shkobbas, the other's shkobbas, and 1 if the starter captured last."""

Search: TypeAlias = Callable[[Scoring, int, int, int, Standing, float, float], float]
"""From the mover's hand, the other hand, the table, alpha and beta, to the starter's payoff."""


def values_at_ends(states: Records, odds: MatchOdds | None) -> Floats:
    """Side 0's expected payoff in states whose fifth deal is over, or whose round is."""
    rules, scores = states["rules"], states["scores"].astype(np.int64)
    stakes = ((scores[:, 0] << 16 | scores[:, 1]) << 8 | rules["target"]) << 8
    stakes |= 2 * rules["win_by"] + (states["starter"] & 1)
    _, firsts, tables = np.unique(stakes, return_index=True, return_inverse=True)
    return values_paid(states, payoff_tables(states[firsts], odds), tables)


def values_paid(states: Records, payoffs: Floats, tables: Ints) -> Floats:
    """The same, where state `s` is paid by `payoffs[tables[s]]`."""
    values = np.empty(len(states), dtype=np.float32)
    _value_all(states, payoffs, tables, new_table(len(states)), values)
    return values


@kernel
def _value_all(
    states: Records, payoffs: Floats, tables: Ints, known: Records, values: Floats
) -> None:
    for row in range(len(states)):
        state, table = states[row], payoffs[tables[row]]
        if state.round_over:
            values[row] = payoff(state, table)
            continue
        key = mixed(key_of_end(state), tables[row])
        slot = known[slot_for(known, key)]
        if slot.key == 0:
            slot.key, slot.value = key, last_deal_value(state, table)
        values[row] = slot.value


@compiled
def key_of_end(state: State) -> int:
    """The same key for ends of the fifth deal that have the same value under the same payoffs."""
    pile, rules = state.piles[0], state.rules
    counts = count(pile) << 32 | count(pile & DIAMONDS) << 24 | count(pile & _SEVENS) << 16
    counts |= count(pile & _SIXES) << 8 | count(pile & SEVEN_OF_DIAMONDS)
    rest = state.shkobbas[0] << 24 | state.shkobbas[1] << 16 | state.last_capturer + 1 << 8
    rest |= 4 * state.starter + 2 * rules.ten_diamonds_wins + rules.last_card_shkobba
    return mixed(mixed(mixed(shape_of(state.table), shape_of(unplayed(state))), counts), rest)


@compiled
def last_deal_value(state: State, payoffs: Floats) -> float:
    """Side 0's expected payoff, if both seats play the last deal perfectly."""
    scoring, hands, first = local(_SCORING), local(HANDS), state.starter
    scoring.starter, scoring.ten_diamonds_wins = first, state.rules.ten_diamonds_wins
    scoring.last_card_shkobba = state.rules.last_card_shkobba
    for own in range(OUTCOMES[0]):
        for other in range(OUTCOMES[1]):
            scoring.payoffs[own, other] = payoffs[own, other]
    shkobbas = int(state.shkobbas[first]), int(state.shkobbas[1 - first])
    standing = state.piles[first], shkobbas[0], shkobbas[1], int(state.last_capturer == first)

    pool, total = unplayed(state), 0.0
    list_hands(pool, HAND_SIZE, hands)
    for index in range(hands.size):
        hand = hands.cards[index]
        value = _search(scoring, hand, pool ^ hand, state.table, standing, -np.inf, np.inf)
        total += hands.chances[index] * value
    return -total if first else total


@inlined
def _final_payoff(
    scoring: Scoring, _: int, __: int, table: int, standing: Standing, alpha: float, beta: float
) -> float:
    pile, own, other, captured_last = standing
    pile |= table * captured_last
    cards, diamonds = count(pile), count(pile & DIAMONDS)
    hayya = count(pile & SEVEN_OF_DIAMONDS)
    barmila = 8 * (count(pile & _SEVENS) - 2) + count(pile & _SIXES) - 2
    own = min(own, MAX_SHKOBBAS) + hayya + (barmila > 0)
    own += (cards > DECK_SIZE // 2) + (diamonds > VALUES // 2)
    other = min(other, MAX_SHKOBBAS) + 1 - hayya + (barmila < 0)
    other += (cards < DECK_SIZE // 2) + (diamonds < VALUES // 2)
    if scoring.ten_diamonds_wins and (diamonds == 0 or diamonds == VALUES):
        own, other = (TEN_DIAMONDS, 0) if diamonds else (0, TEN_DIAMONDS)
    if scoring.starter:
        return -scoring.payoffs[np.uint64(other), np.uint64(own)]
    return scoring.payoffs[np.uint64(own), np.uint64(other)]


@inlined
def _capturers(table: int) -> int:
    """The set of the cards that can capture on this table. It is `sums_of`, four bits a value."""
    sums = 1
    while table:
        sums |= sums << (lowest(table) | 3) + 1
        table &= table - 1
    return (sums >> 4) * 0b1111


def _search_of(cards_left: int, go_on: Search) -> Search:
    """The search with so many cards in the hands. numba cannot cache one that calls itself."""
    is_starter = cards_left % 2 == 0

    def search(
        scoring: Scoring,
        hand: int,
        waiting: int,
        table: int,
        standing: Standing,
        alpha: float,
        beta: float,
    ) -> float:
        pile, own, other, captured_last = standing
        legal, capturers, untried = local(LEGAL), _capturers(table), hand
        while untried:
            card = highest(untried & capturers or untried)  # Captures cut the search soonest.
            untried &= ~alike(card)
            taken, ways = table & 0b1111 << (card & ~3), 1
            if capturers >> card & (count(taken) != 1):
                ways = list_card_moves(card, table, legal.moves[:], 0, False)
                taken = taken_by(legal.moves[0])
            while True:
                left = table ^ (taken or 1 << card)
                shkobba = (left == 0) & (cards_left > 1 or scoring.last_card_shkobba)
                if is_starter:
                    won = taken | 1 << card if taken else 0
                    after = pile | won, own + shkobba, other, captured_last | (taken != 0)
                else:
                    after = pile, own, other + shkobba, captured_last & (taken == 0)
                value = go_on(scoring, waiting, hand ^ 1 << card, left, after, alpha, beta)
                alpha, beta = (max(alpha, value), beta) if is_starter else (alpha, min(beta, value))
                ways -= 1
                if not ways:
                    break
                taken = taken_by(legal.moves[ways])
            if cards_left <= 2 or alpha >= beta:
                break
        return alpha if is_starter else beta

    search.__qualname__ = f"search_{cards_left}"  # Machine code is linked by name.
    return compiled(search, inline=cards_left <= 2)


_search: Search = _final_payoff
for _cards_left in range(1, LAST_DEAL + 1):
    _search = _search_of(_cards_left, _search)
