"""Alpha-beta search of the last deal, with every card known.

Solving a fifth deal asks for some 400,000 of these, and a move with four players for hundreds. So
the search keeps its position in three integers, not in a STATE record, which makes it several times
as fast. It finds captures with the engine, and is a twin of `play_card` and `score_round`.

- `held` is the set of the cards in all the hands.
- `table` is the table's set, with its row of `_STEPS` above.
- `standing` is the pile of the starter's side, with each side's shkobbas above, and a bit for
  whether that side captured last.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from shkobba_env.engine.cards import (
    ALL_CARDS,
    DECK_SIZE,
    DIAMONDS,
    OF_VALUE,
    SEVEN_OF_DIAMONDS,
    VALUES,
    alike,
)
from shkobba_env.engine.compiler import compiled, count, highest, inlined, local
from shkobba_env.engine.moves import (
    GROUPS,
    LEGAL,
    WAYS,
    card_of,
    list_card_moves,
    taken_by,
    values_in,
)
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, MAX_SHKOBBAS, Floats, State, record
from shkobba_env.outcomes import OUTCOMES, TEN_DIAMONDS

SEARCH = record(
    ("payoffs", np.float32, OUTCOMES),  # those of the starter's side, by its points and the other's
    ("hands", np.int64, MAX_SEATS),  # from the starter on; the caller fills them in
    ("spare", np.int64),  # how many more times a card may try a further capture
    ("ten_diamonds_wins", np.bool_),
    ("last_card_shkobba", np.bool_),
)
"""What stays the same through one search."""
Search: TypeAlias = Any

Node: TypeAlias = Callable[[Search, int, int, int, float, float], float]
"""From `held`, `table`, `standing`, alpha and beta, to the payoff of the starter's side."""

UNLIMITED = 1 << 62

_SEVENS, _SIXES = int(OF_VALUE[7]), int(OF_VALUE[6])
_OWN, _OTHER, _CAPTURED_LAST = DECK_SIZE, DECK_SIZE + 8, DECK_SIZE + 16
_DOUBLED = 1 << VALUES
"""The row of a table that has a value twice, as only the first deal can leave it."""


def _step_tables() -> tuple[np.ndarray, np.ndarray]:
    """By the set of a table's values: each value's step, and the cards that can capture.

    A step is the cards of the values taken, with the next row above; or -1 if there is a choice.
    """
    ways, bits = WAYS[:, 1:].astype(np.int64), 1 << np.arange(VALUES)
    taken = GROUPS[np.arange(1, VALUES + 1), np.bitwise_count((ways & -ways) - 1)]
    changed = np.where(taken, (taken[..., None] & OF_VALUE[1:] != 0) @ bits, bits)
    steps = taken | (np.arange(_DOUBLED)[:, None] ^ changed) << DECK_SIZE
    steps = np.vstack([np.where(ways & ways - 1, -1, steps), np.full(VALUES, -1)])
    return steps, (steps & ALL_CARDS != 0) @ OF_VALUE[1:]


_STEPS, _CAPTURERS = _step_tables()


@compiled
def start_search(state: State, payoffs: Floats, spare: int, search: Search) -> None:
    """Fill a SEARCH record. `spare` ends the search of a table more crowded than play makes."""
    search.spare, search.ten_diamonds_wins = spare, state.rules.ten_diamonds_wins
    search.last_card_shkobba = state.rules.last_card_shkobba
    for own in range(OUTCOMES[0]):
        for other in range(OUTCOMES[1]):
            payoff = -payoffs[other, own] if state.starter & 1 else payoffs[own, other]
            search.payoffs[own, other] = payoff


@compiled
def _with_row(table: int) -> int:
    values = values_in(table)
    return table | (values if count(values) == count(table) else _DOUBLED) << DECK_SIZE


@inlined
def _standing_of(state: State) -> int:
    first = state.starter & 1
    shkobbas = int(state.shkobbas[first]) << _OWN | int(state.shkobbas[1 - first]) << _OTHER
    return state.piles[first] | shkobbas | (state.last_capturer == first) << _CAPTURED_LAST


@inlined
def _played(
    search: Search, cards_left: int, table: int, standing: int, card: int, taken: int
) -> tuple[int, int]:
    """The table's set and the standing after a move. The starter's side moves at even counts."""
    captures = int(taken != 0)
    left = table & ALL_CARDS ^ (taken | (1 - captures) << card)
    shkobba = (left == 0) & (cards_left > 1 or search.last_card_shkobba)
    if cards_left % 2:
        return left, (standing & ~(captures << _CAPTURED_LAST)) + (shkobba << _OTHER)
    won = taken | captures << card | captures << _CAPTURED_LAST
    return left, (standing | won) + (shkobba << _OWN)


@inlined
def _final_payoff(
    search: Search, _: int, table: int, standing: int, alpha: float, beta: float
) -> float:
    pile = (standing | table * (standing >> _CAPTURED_LAST)) & ALL_CARDS
    cards, diamonds = count(pile), count(pile & DIAMONDS)
    hayya = count(pile & SEVEN_OF_DIAMONDS)
    barmila = 8 * (count(pile & _SEVENS) - 2) + count(pile & _SIXES) - 2
    own = min(standing >> _OWN & 255, MAX_SHKOBBAS) + hayya + (barmila > 0)
    own += (cards > DECK_SIZE // 2) + (diamonds > VALUES // 2)
    other = min(standing >> _OTHER & 255, MAX_SHKOBBAS) + 1 - hayya + (barmila < 0)
    other += (cards < DECK_SIZE // 2) + (diamonds < VALUES // 2)
    if search.ten_diamonds_wins and (diamonds == 0 or diamonds == VALUES):
        own, other = (TEN_DIAMONDS, 0) if diamonds else (0, TEN_DIAMONDS)
    return search.payoffs[np.uint64(own), np.uint64(other)]


def _node(players: int, cards_left: int, go_on: Node) -> Node:
    """The search with so many cards in the hands. numba cannot cache one that calls itself."""
    place, has_choice = -cards_left % players, cards_left > players

    def node(
        search: Search, held: int, table: int, standing: int, alpha: float, beta: float
    ) -> float:
        legal, row, untried = (
            local(LEGAL),
            np.uint64(table >> DECK_SIZE),
            held & search.hands[place],
        )
        while True:
            # Captures cut the search soonest.
            card = highest((untried & _CAPTURERS[row] or untried) if has_choice else untried)
            untried &= ~alike(card)
            step, ways = _STEPS[row, np.uint64(card >> 2)], 1
            if step < 0:
                ways = list_card_moves(card, table & ALL_CARDS, legal.moves[:], 0, False)
            while True:
                ways -= 1
                taken = taken_by(legal.moves[ways] if step < 0 else table & step)
                left, then = _played(search, cards_left, table, standing, card, taken)
                left = _with_row(left) if step < 0 else left | step & ~ALL_CARDS
                found = go_on(search, held ^ 1 << card, left, then, alpha, beta)
                alpha, beta = (alpha, min(beta, found)) if place % 2 else (max(alpha, found), beta)
                if not ways or search.spare <= 0:
                    break
                search.spare -= 1
            if not has_choice or not untried or alpha >= beta:
                return beta if place % 2 else alpha

    node.__qualname__ = f"node_{players}_{cards_left}"  # Machine code is linked by name.
    return compiled(node, inline=cards_left <= 2)


def _nodes(players: int) -> list[Node]:
    nodes: list[Node] = [_final_payoff]
    for cards_left in range(1, HAND_SIZE * players + 1):
        nodes.append(_node(players, cards_left, nodes[-1]))
    return nodes


def _by_count(nodes: list[Node]) -> Node:
    """The node for as many cards as are held."""
    if len(nodes) == 1:
        return nodes[0]
    cards, most, fewer = len(nodes) - 1, nodes[-1], _by_count(nodes[:-1])

    def node(
        search: Search, held: int, table: int, standing: int, alpha: float, beta: float
    ) -> float:
        if count(held) < cards:
            return fewer(search, held, table, standing, alpha, beta)
        return most(search, held, table, standing, alpha, beta)

    node.__qualname__ = f"node_up_to_{cards}"
    return inlined(node)


_opening_of_two, _any_of_four = _nodes(2)[-1], _by_count(_nodes(MAX_SEATS))


@inlined
def value_with_two(search: Search, state: State) -> float:
    """The starter's payoff from two players' last deal, if it is played perfectly."""
    held, table = search.hands[0] | search.hands[1], _with_row(state.table)
    return _opening_of_two(search, held, table, _standing_of(state), -np.inf, np.inf)


@compiled
def value_with_four(search: Search, state: State, move: int) -> float:
    """The mover's payoff after a move and perfect play. The move may be the second deal's last."""
    card, hands = card_of(move), search.hands
    cards_left = state.in_hands + state.deck_size
    left, then = _played(search, cards_left, state.table, _standing_of(state), card, taken_by(move))
    held = (hands[0] | hands[1] | hands[2] | hands[3]) & ~(1 << card)
    value = _any_of_four(search, held, _with_row(left), then, -np.inf, np.inf)
    return -value if cards_left % 2 else value
