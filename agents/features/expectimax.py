"""A look ahead: what this side can expect to gain over the next few moves, by expectimax.

It follows every value that each other seat could play, and this hand's best answers. A seat prefers
the cards that appeal to it, so each one that it plays also changes the guess at the rest of its
hand. Cards count by what they are worth in the races as those stand now.

The constants were fitted so that the result explains most of what rollouts find and a network
without this block does not. As in `tables.py`, `value` runs from 0 to 9 here.

All the values are worked on at once, as the first ten lanes of a vector. Points are kept as vectors
too, which stand for the sum of their lanes, since adding across lanes is the slow part.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.tables import DRAWS, SUMS, TAKERS, TAKES
from shkobba_env.engine.cards import OF_VALUE, VALUES, alike, is_diamond
from shkobba_env.engine.compiler import compiled, count, highest, inlined, local, lowest
from shkobba_env.engine.compiler.vectors import Vector, counts, exp, loader, store, total, where
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, record

DEPTH, WIDE_DEPTH = 4, 2
"""How many moves are followed; and with four players before the last deal, where lines are many."""

# A seat's choice. A card's appeal is what it gains, less what it exposes, less these shares of it.
PLAYED_SHARE = 0.3
LAID_SHARE = 0.2
TEMPERATURE = 0.17
FOLLOW_UP = 12.0
"""How many times likelier a card is to be played first, if the other could capture after it."""
FLOOR = 0.05
"""What is added to the chance of each choice between two cards, so that none is ruled out."""

# What a table exposes, for a seat's choice: by the chance of each card, any capture, a sweep.
FEARED_CARD = 1.25
FEARED_CAPTURE = 0.85
FEARED_SWEEP = 2.0
# The same at the end of a line,
LEFT_CARD = 0.4
LEFT_CAPTURE = 0.05
LEFT_SWEEP = 1.45
LEFT_REST = -0.15
# and at the end of a deal. The rest is the share of the table's worth that goes the other way.
DEALT_CARD = 1.3
DEALT_CAPTURE = 0.45
DEALT_SWEEP = 1.25
DEALT_REST = 0.45

_DEALT = DEALT_CARD, DEALT_CAPTURE, DEALT_SWEEP, DEALT_REST
_FEARED = FEARED_CARD, FEARED_CAPTURE, FEARED_SWEEP, 0.0
_LEFT = LEFT_CARD, LEFT_CAPTURE, 0.0, LEFT_REST

WIDTH = 16
_ANY, _SWEEP = VALUES, VALUES + 1  # The lanes for any capture, and for a sweep.
lanes = loader(WIDTH)

LINE = record(
    ("factors", np.float32, (MAX_SEATS, WIDTH)),  # by seats ahead: how likely it has each card
    ("unseen_worths", np.float32, WIDTH),  # of an unseen card of each value, on average
    ("card_worths", np.float32, (2, WIDTH)),  # of the plain cards, and of the diamonds
    ("public", np.int64),  # the cards that the other seats take the next one to draw from
    ("last_deal", np.bool_),
)
"""What all the lines after one move share. A line changes `factors`, and puts them back."""
Line: TypeAlias = Any

Table: TypeAlias = tuple[int, int, Vector, int]
"""Its values, those that are doubled, the worth of its card of each value, and who captured last
(1 for this side, -1 for the other)."""

Look: TypeAlias = Callable[[Line, Table, int, int, int], Vector]
"""From a table, the cards left to this seat, the unseen cards and how many cards the hands hold, to
the points that this side can expect to gain."""

_CHOICE = record(
    ("weights", np.float32, WIDTH),  # how likely each value is to be played
    ("kept", np.float32, (VALUES, WIDTH)),  # by the value played: the factors for the rest
    ("appeals", np.float32, WIDTH),
    ("captors", np.int64, WIDTH),  # the cards that could capture after each value
)

_OF_VALUE = np.pad(OF_VALUE[1:], (0, WIDTH - VALUES))
_LANE = np.eye(WIDTH, dtype=np.float32)
_POINTS = np.outer([0, 1], _LANE[0]).astype(np.float32)

_CHANGED = np.where(TAKES, TAKES, 1 << np.arange(VALUES)).astype(np.uint16)
"""`(tables, VALUES)`: the values that a card takes, or else its own."""

_THREATS = np.zeros((len(TAKERS), WIDTH), dtype=np.int64)
"""By table: the cards that would take each value, that would take anything, and that sweep."""
_THREATS[:, :_ANY], _THREATS[:, _ANY] = TAKERS, np.bitwise_or.reduce(TAKERS, axis=1)
_THREATS[:, _SWEEP] = _OF_VALUE[SUMS.clip(None, WIDTH) - 1]


@inlined
def by_value(cards: int) -> Vector:
    """How many of the cards have each value."""
    return counts(lanes(_OF_VALUE, 0) & cards)


@inlined
def _lane(lane: int) -> Vector:
    return lanes(_LANE, lane * WIDTH)


@inlined
def _exposed(table: Table, held: int, pool: int, shares: tuple[float, ...]) -> Vector:
    """What the seat to move stands to take, if its hand is drawn from `pool`."""
    (values, doubled, worths, _), (card, capture, sweep, rest) = table, shares
    takers = counts(lanes(_THREATS, values * WIDTH) & pool)
    draws = DRAWS[np.uint64(held), np.uint64(count(pool))]
    holds = 1 - (1 - takers * draws[0]) * (1 - takers * draws[1]) * (1 - takers * draws[2])
    stakes = card * worths + (capture * _lane(_ANY) + sweep * _lane(_SWEEP))
    if doubled:
        stakes = where(1 << _SWEEP, 0, stakes)
    return stakes * holds - rest * worths


@inlined
def _played(
    table: Table, value: int, cards: Vector, side: int, may_score: bool
) -> tuple[Vector, Table]:
    """What a card gains, and the table that it leaves. `cards` has its worth, by its value."""
    values, doubled, worths, capturer = table
    changed = int(_CHANGED[np.uint64(values), np.uint64(value)])
    left, gain = values ^ changed, cards * _lane(value) + worths
    if doubled & changed:
        left, gain = left | doubled, gain + where(doubled & changed, worths, 0)
    worths = where(left, where(values, worths, cards), 0)
    gain = gain - worths + lanes(_POINTS, ((left == 0) & may_score) * WIDTH)
    return gain, (left, doubled & ~changed, worths, side if values & changed else capturer)


@inlined
def _left(line: Line, table: Table, unseen: int, held: int, ahead: int) -> Vector:
    """What the seat to move can expect of the table, where a line is cut short in a deal."""
    exposed = _exposed(table, held, unseen, _LEFT)
    sweepers = unseen & _THREATS[np.uint64(table[0]), _SWEEP]
    if table[1] or not sweepers:
        return exposed
    weights = lanes(line.factors, ahead * WIDTH) * by_value(unseen)
    others = 1 - weights / total(weights)
    missed = others * where(-(held > 1), others, 1) * where(-(held > 2), others, 1)
    return exposed + LEFT_SWEEP * (1 - missed) * _lane(lowest(sweepers) >> 2)


@compiled
def _find_appeals(line: Line, table: Table, unseen: int, next_holds: int, choice: Any) -> None:
    """Fill `choice.appeals` and `choice.captors`, for the values that are unseen."""
    cards, values = lanes(line.unseen_worths, 0), by_value(unseen) > 0
    captures = lanes(_OF_VALUE, 0) & _THREATS[np.uint64(table[0]), _ANY] != 0
    appeals = -PLAYED_SHARE * cards - where(captures, 0, LAID_SHARE * cards)
    while values:
        value, values = lowest(values), values & values - 1
        gain, after = _played(table, value, cards, 0, True)
        fear = _exposed(after, next_holds, line.public, _FEARED)
        appeals = appeals + total(gain - fear) * _lane(value)
        choice.captors[value] = _THREATS[np.uint64(after[0]), _ANY]
    store(choice.appeals, 0, exp(appeals * (1 / TEMPERATURE)))


@compiled
def _weigh_choices(line: Line, unseen: int, ahead: int, keeps: int, choice: Any) -> None:
    """Fill the rest of a choice, for a seat that keeps one or two cards.

    A value is as likely as the hands from which it would be played first.
    """
    factors, sizes = lanes(line.factors, ahead * WIDTH), by_value(unseen)
    appeals, captors = lanes(choice.appeals, 0), lanes(choice.captors, 0)
    sums, squares, values = 0 * sizes, 0 * sizes, sizes > 0
    while values:
        value, values = lowest(values), values & values - 1
        follow = lanes(_OF_VALUE, 0) & choice.captors[value] != 0
        first = choice.appeals[value] * where(follow, FOLLOW_UP, 1 + 0 * sizes)
        second = where(captors & _OF_VALUE[value] != 0, FOLLOW_UP * appeals, appeals)
        chances = first / (first + second)  # That this value is played before each other one.
        store(choice.kept, value * WIDTH, factors * (FLOOR + chances))
        kept = line.factors[ahead, value] * (FLOOR + 1 - chances)  # That it stays, after each.
        ways = kept * (count(unseen & _OF_VALUE[value]) - _lane(value))
        sums, squares = sums + ways, squares + ways * kept
    store(choice.weights, 0, factors * sizes * (sums if keeps == 1 else sums * sums - squares))


def _look(players: int, depth: int, moves: int = 0) -> Look:
    """The look after so many moves. numba cannot cache a function that calls itself."""
    ahead = (moves + 1) % players
    side, own_cards = -1 if ahead % 2 else 1, HAND_SIZE - (moves + 1) // players

    def at_the_end(line: Line, table: Table, hand: int, unseen: int, in_hands: int) -> Vector:
        if moves == depth and in_hands:
            return side * _left(line, table, unseen, (in_hands + players - 1) // players, ahead)
        if line.last_deal:
            return table[3] * table[2]
        return side * _exposed(table, HAND_SIZE, unseen, _DEALT)

    def at_own_turn(line: Line, table: Table, hand: int, unseen: int, in_hands: int) -> Vector:
        if not in_hands:
            return end(line, table, hand, unseen, 0)
        best, may_score = table[2], in_hands > 1 or not line.last_deal
        for place in range(own_cards):
            card = highest(hand) if place else lowest(hand)
            if place and alike(card) >> lowest(hand) & 1:
                break
            cards = lanes(line.card_worths, is_diamond(card) * WIDTH)
            gain, after = _played(table, card >> 2, cards, 1, may_score)
            points = gain + later(line, after, hand ^ 1 << card, unseen, in_hands - 1)
            if not place or total(points - best) > 0:
                best = points
        return best

    def at_others_turn(line: Line, table: Table, hand: int, unseen: int, in_hands: int) -> Vector:
        if not in_hands:
            return end(line, table, hand, unseen, 0)
        factors, sizes, choice = (
            lanes(line.factors, ahead * WIDTH),
            by_value(unseen),
            local(_CHOICE),
        )
        keeps, may_score = (in_hands - 1) // players, in_hands > 1 or not line.last_deal
        store(choice.weights, 0, factors * sizes)
        if keeps:
            _find_appeals(line, table, unseen, (in_hands + players - 2) // players, choice)
            _weigh_choices(line, unseen, ahead, keeps, choice)
        mean, values, cards = 0 * sizes, sizes > 0, lanes(line.unseen_worths, 0)
        while values:
            value, values = lowest(values), values & values - 1
            if keeps:
                store(line.factors, ahead * WIDTH, lanes(choice.kept, value * WIDTH))
            gain, after = _played(table, value, cards, side, may_score)
            rest = unseen ^ 1 << lowest(unseen & _OF_VALUE[value])
            points = side * gain + later(line, after, hand, rest, in_hands - 1)
            mean = mean + choice.weights[value] * points
        store(line.factors, ahead * WIDTH, factors)
        return mean / total(lanes(choice.weights, 0))

    for each in (at_the_end, at_own_turn, at_others_turn):
        each.__qualname__ += f"_{players}_{depth}_{moves}"  # Machine code is linked by name.
    end = inlined(at_the_end)
    if moves == depth:
        return end
    later = _look(players, depth, moves + 1)
    return compiled(at_others_turn) if ahead else inlined(at_own_turn)


_with_two, _with_four, _in_last_deal = _look(2, DEPTH), _look(4, WIDE_DEPTH), _look(4, DEPTH)


@inlined
def look_ahead(
    line: Line, players: int, table: Table, hand: int, unseen: int, in_hands: int
) -> float:
    """What this side can expect to gain after one of its moves, in points."""
    if players == 2:
        return total(_with_two(line, table, hand, unseen, in_hands))
    if line.last_deal:
        return total(_in_last_deal(line, table, hand, unseen, in_hands))
    return total(_with_four(line, table, hand, unseen, in_hands))
