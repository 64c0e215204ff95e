"""The last deal of four players, in worlds that are listed and weighed by the moves seen.

What a seat played says much about the card or two that it kept. So for each hand that it may hold,
its earlier turns are solved as it saw them, and the hand counts by how good the moves made were, or
by whether they took the most. That asks for no agreed signals. Nothing is random.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.search.rules_of_thumb import gain, value_after_simple_replies
from shkobba_agents.search.weighing import rewound
from shkobba_env.encoding.actions import action_of
from shkobba_env.endgame.hands import HANDS, list_hands, unplayed
from shkobba_env.endgame.search import SEARCH, Search, start_search, value_with_four
from shkobba_env.engine.compiler import assign, compiled, count, inlined, kernel, local, lowest
from shkobba_env.engine.moves import LEGAL, MAX_LEGAL_ACTIONS, card_of, list_legal, taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    STATE,
    Floats,
    Ints,
    Records,
    State,
    record,
)
from shkobba_env.engine.rounds import hand_size, play_card, seat_after
from shkobba_env.hashing import shape_of

MOST_WORLDS = 1680
"""Nine cards in three hands."""

CAPTURES_A_TURN = 2_000_000
"""A limit that only a table more crowded than play can make will reach."""

SIMPLE_SHARE, SIMPLE_TABLE = 0.25, 8
"""How much the value after simple replies counts, on a table of at most so many cards."""

TELLING_CARDS = 9
"""With more cards than this in the hands, the few moves seen tell too little."""

STAKE, PARTS = 0.09, 4
"""One part of the time for deducing is used for each `STAKE` that knowing every hand would gain."""

COST_A_CARD = 1.8
"""How much longer a search takes with one more card in the hands."""

TEMPERATURE, NOISE = 0.07, 0.4
"""A seat's choice is a softmax of its values, at a temperature that grows with their error."""

GREEDY = 0.2
"""The chance that a seat does not look ahead in this deal, and takes the most that it can."""

SLIP = 0.1
"""The chance that either kind of seat makes a move at random."""

GUESS_SHARE = 0.4
"""The power to which the network's guess counts beside a deduction from the same moves."""

GOLDEN = (5**0.5 - 1) / 2

_WORLDS = record(
    ("size", np.int64),
    ("hands", np.int64, (MOST_WORLDS, MAX_SEATS)),  # from the starter on
    ("weights", np.float64, MOST_WORLDS),
)
Worlds: TypeAlias = Any

_SCRATCH = record(
    ("worlds", _WORLDS),
    ("then", _WORLDS),  # of an earlier turn
    ("means", np.float64, MAX_LEGAL_ACTIONS),
    ("turns", STATE, HAND_SIZE * MAX_SEATS),
    ("moves", np.int64, HAND_SIZE * MAX_SEATS),
)


@kernel
def solve_by_deduction(
    views: Records,
    factors: Floats,
    starts: Ints,
    moves: Ints,
    payoffs: Floats,
    budget: tuple[int, int],
    values: Floats,
    means: NDArray[np.float64],
) -> None:
    """Add each move's mean value to `means`. `values` has room for any turn's worlds and moves.

    `budget` is the most worlds to solve, and the time for deducing, in worlds of the deal's start.
    """
    search, scratch = local(SEARCH), local(_SCRATCH)
    worlds = scratch.worlds
    for turn in range(len(views)):
        state, first, size = views[turn].state, starts[turn], starts[turn + 1] - starts[turn]
        start_search(state, payoffs[turn], 0, search)
        _list_worlds(state, worlds)
        _weigh_by_guess(state, factors[turn], 1.0, worlds)
        _thin(worlds, budget[0])
        # With five cards left, no other seat has a choice of card.
        knowing, is_mixed = 0.0, state.in_hands > 5 and count(state.table) <= SIMPLE_TABLE
        for world in range(worlds.size):
            for move in range(size):
                search.spare = CAPTURES_A_TURN // (size * worlds.size)
                value = _value_in(search, state, worlds, world, moves[first + move])
                if is_mixed:
                    hands = worlds.hands[world]
                    simple = value_after_simple_replies(search, state, hands, moves[first + move])
                    value += SIMPLE_SHARE * (simple - value)
                values[world, move] = value
            knowing += worlds.weights[world] * _highest(values[world], size)
        _write_means(worlds, values, size, means[first:])
        parts = min(PARTS, int((knowing - _highest(means[first:], size)) / STAKE))
        if parts > 0 and state.in_hands <= TELLING_CARDS:
            search.spare = CAPTURES_A_TURN
            _weigh_by_guess(state, factors[turn], GUESS_SHARE - 1, worlds)
            _deduce(search, views[turn], budget[1] * parts / PARTS, scratch)
            _write_means(worlds, values, size, means[first:])


@compiled
def _deduce(search: Search, view: Any, budget: float, scratch: Any) -> None:
    """Weigh each world by the chance that the other seats would have played as they did."""
    now, then, hands, worlds = view.state, local(STATE), local(HANDS), scratch.worlds
    unseen, telling, questions = unplayed(now) & ~now.hands[now.turn], 0, 0
    assign(then, now)
    for ahead in range(1, MAX_SEATS):
        then.hands[seat_after(now, now.turn, ahead)] = 0
    for age in range(rewound(then, view.history), view.history.size):
        if then.turn != now.turn and hand_size(now, then.turn):
            assign(scratch.turns[telling], then)
            scratch.moves[telling] = view.history.moves[age]
            list_hands(unseen, hand_size(now, then.turn), hands)
            telling, questions = telling + 1, questions + hands.size
        play_card(then, view.history.moves[age])

    for ahead in range(1, MAX_SEATS):
        seat = seat_after(now, now.turn, ahead)
        list_hands(unseen, hand_size(now, seat), hands)
        for kept in hands.cards[: hands.size]:
            careful, greedy = 1 - GREEDY, GREEDY
            for index in range(telling):
                if scratch.turns[index].turn == seat:
                    assign(then, scratch.turns[index])
                    then.hands[seat] |= kept
                    move = scratch.moves[index]
                    careful *= _chance_if_careful(search, then, move, budget / questions, scratch)
                    greedy *= _chance_if_greedy(then, move, scratch.means)
            for world in range(worlds.size):
                if shape_of(worlds.hands[world, _place(now, seat)]) == shape_of(kept):
                    worlds.weights[world] *= careful + greedy


@compiled
def _chance_if_careful(search: Search, state: State, move: int, time: float, scratch: Any) -> float:
    """How likely the seat to move is to make a move, judging from the worlds that `time` allows."""
    legal, worlds, means = local(LEGAL), scratch.then, scratch.means
    list_legal(state, legal)
    if legal.size == 1:
        return 1.0
    _list_worlds(state, worlds)
    size = max(1, int(time * COST_A_CARD ** (HAND_SIZE * MAX_SEATS - state.in_hands)))
    temperature = np.hypot(TEMPERATURE, NOISE / np.sqrt(size) * (worlds.size > size))
    _thin(worlds, size)
    for index in range(legal.size):
        means[index] = 0
        for world in range(worlds.size):
            value = _value_in(search, state, worlds, world, legal.moves[index])
            means[index] += worlds.weights[world] * value / temperature
    return _chance_of(move, legal, means)


@compiled
def _chance_if_greedy(state: State, move: int, gains: NDArray[np.float64]) -> float:
    legal = local(LEGAL)
    list_legal(state, legal)
    for index in range(legal.size):
        gains[index] = gain(state.table, card_of(legal.moves[index]), taken_by(legal.moves[index]))
    return _chance_of(move, legal, gains)


@compiled
def _chance_of(move: int, legal: Any, logits: NDArray[np.float64]) -> float:
    best, total, made = _highest(logits, legal.size), 0.0, 0.0
    for index in range(legal.size):
        appeal = np.exp(logits[index] - best)
        total += appeal
        made += appeal * (action_of(legal.moves[index]) == action_of(move))
    return (1 - SLIP) * made / total + SLIP / legal.size


@compiled
def _list_worlds(state: State, worlds: Worlds) -> None:
    """Every way to deal the cards that the seat to move can't see, but for plain suits."""
    nexts, partners, own, mover = local(HANDS), local(HANDS), state.hands[state.turn], state.turn
    unseen, worlds.size = unplayed(state) & ~own, 0
    list_hands(unseen, hand_size(state, seat_after(state, mover, 1)), nexts)
    for first in range(nexts.size):
        rest = unseen ^ nexts.cards[first]
        list_hands(rest, hand_size(state, seat_after(state, mover, 2)), partners)
        for second in range(partners.size):
            hands = own, nexts.cards[first], partners.cards[second], rest ^ partners.cards[second]
            for ahead in range(MAX_SEATS):
                worlds.hands[worlds.size, _place(state, mover + ahead)] = hands[ahead]
            worlds.weights[worlds.size] = nexts.chances[first] * partners.chances[second]
            worlds.size += 1


@compiled
def _weigh_by_guess(state: State, factors: Floats, power: float, worlds: Worlds) -> None:
    for world in range(worlds.size):
        product = 1.0
        for ahead in range(1, MAX_SEATS):
            hand = worlds.hands[world, _place(state, state.turn + ahead)]
            while hand:
                product *= factors[ahead - 1, lowest(hand) >> 2]
                hand &= hand - 1
        worlds.weights[world] *= product if power == 1 else product**power


@compiled
def _thin(worlds: Worlds, size: int) -> None:
    """Make the weights add up to one, and keep one world from each of `size` equal shares of them.

    The place within each share follows the golden ratio, so it can't keep step with the list.
    """
    total, reached, marks, mark, kept = _total(worlds), 0.0, 0, GOLDEN, 0
    for world in range(worlds.size):
        weight, before = worlds.weights[world] / total, marks
        if worlds.size > size:
            reached += weight * size
            while marks < size and mark < reached:
                marks += 1
                mark = marks + (marks + 1) * GOLDEN % 1
            weight = (marks - before) / size
        if weight:
            for place in range(MAX_SEATS):
                worlds.hands[kept, place] = worlds.hands[world, place]
            worlds.weights[kept] = weight
            kept += 1
    worlds.size = kept


@compiled
def _write_means(worlds: Worlds, values: Floats, moves: int, means: NDArray[np.float64]) -> None:
    total = _total(worlds)
    for move in range(moves):
        means[move] = 0
        for world in range(worlds.size):
            means[move] += worlds.weights[world] / total * values[world, move]


@inlined
def _value_in(search: Search, state: State, worlds: Worlds, world: int, move: int) -> float:
    for place in range(MAX_SEATS):
        search.hands[place] = worlds.hands[world, place]
    return value_with_four(search, state, move)


@inlined
def _place(state: State, seat: int) -> int:
    return seat_after(state, seat, -state.starter)


@inlined
def _total(worlds: Worlds) -> float:
    total = 0.0
    for world in range(worlds.size):
        total += worlds.weights[world]
    return total


@inlined
def _highest(numbers: NDArray[Any], size: int) -> float:
    best = -np.inf
    for index in range(size):
        best = max(best, numbers[index])
    return best
