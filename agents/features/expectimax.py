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

from shkobba_agents.features.by_value import CARDS, WIDTH, by_value, lanes, only_lane
from shkobba_agents.features.choices import CHOICE, Choice, choose
from shkobba_agents.features.plays import (
    ANY,
    CHANGED,
    PLAYS,
    SWEEP,
    THREATS,
    Plays,
    Shares,
    chance_to_hold,
    exposed_by,
    gains_of,
    plays_on,
    pool_of,
    sweepers_share,
)
from shkobba_env.engine.cards import alike, is_diamond
from shkobba_env.engine.compiler import compiled, count, highest, inlined, local, lowest
from shkobba_env.engine.compiler.vectors import Vector, counts, store, total, where
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, record

DEPTH, WIDE_DEPTH = 4, 2
"""How many moves are followed; and with four players before the last deal, where lines are many."""

# What a table exposes at the end of a line: by the chance of each card, any capture, a sweep.
LEFT_CARD = 0.4
LEFT_CAPTURE = 0.05
LEFT_SWEEP = 1.45
LEFT_REST = -0.15
# The same at the end of a deal. The rest is the share of the table's worth that goes the other way.
DEALT_CARD = 1.3
DEALT_CAPTURE = 0.45
DEALT_SWEEP = 1.25
DEALT_REST = 0.45

_DEALT = DEALT_CARD, DEALT_CAPTURE, DEALT_SWEEP, DEALT_REST
_LEFT = LEFT_CARD, LEFT_CAPTURE, 0.0, LEFT_REST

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

Seat: TypeAlias = tuple[int, int, int]
"""How many seats ahead it is, how many there are, and how many cards all the hands hold."""

Look: TypeAlias = Callable[[Line, Table, int, int, int], Vector]
"""From a table, the cards left to this seat, the unseen cards and how many cards the hands hold, to
the points that this side can expect to gain."""

_POINTS = np.outer([0, 1], np.eye(WIDTH)[0]).astype(np.float32)


@inlined
def _exposed(table: Table, held: int, pool: int, shares: Shares) -> Vector:
    """What the seat to move stands to take, if its hand is drawn from `pool`."""
    (values, doubled, worths, _), (card, capture, sweep, rest) = table, shares
    takers = counts(lanes(THREATS, values * WIDTH) & pool)
    stakes = card * worths + (capture * only_lane(ANY) + sweep * only_lane(SWEEP))
    if doubled:
        stakes = where(1 << SWEEP, 0, stakes)
    return stakes * chance_to_hold(takers, held, count(pool)) - rest * worths


@inlined
def _played(
    table: Table, value: int, cards: Vector, side: int, may_score: bool
) -> tuple[Vector, Table]:
    """What a card gains, and the table that it leaves. `cards` has its worth, by its value."""
    values, doubled, worths, capturer = table
    changed = int(CHANGED[np.uint64(values), np.uint64(value)])
    left, gain = values ^ changed, cards * only_lane(value) + worths
    if doubled & changed:
        left, gain = left | doubled, gain + where(doubled & changed, worths, 0)
    worths = where(left, where(values, worths, cards), 0)
    gain = gain - worths + lanes(_POINTS, ((left == 0) & may_score) * WIDTH)
    return gain, (left, doubled & ~changed, worths, side if values & changed else capturer)


@inlined
def _left(line: Line, table: Table, unseen: int, held: int, ahead: int) -> Vector:
    """What the seat to move can expect of the table, where a line is cut short in a deal."""
    exposed = _exposed(table, held, unseen, _LEFT)
    sweepers = unseen & THREATS[np.uint64(table[0]), SWEEP]
    if table[1] or not sweepers:
        return exposed
    weights = lanes(line.factors, ahead * WIDTH) * by_value(unseen)
    return exposed + _sweep_risk(weights / total(weights), held) * only_lane(lowest(sweepers) >> 2)


@inlined
def _sweep_risk(shares: Vector, held: int) -> Vector:
    """From the chance that one card of a hand is a sweeper."""
    others = 1 - shares
    missed = others * where(-(held > 1), others, 1) * where(-(held > 2), others, 1)
    return LEFT_SWEEP * (1 - missed)


@inlined
def _choose(
    line: Line, table: Table, plays: Plays, unseen: int, seat: Seat, choice: Choice
) -> None:
    """Fill in a CHOICE for another seat. With no card to keep, it has only `weights`."""
    (ahead, players, in_hands), sizes = seat, by_value(unseen)
    factors = lanes(line.factors, ahead * WIDTH)
    store(choice.table_worths, 0, table[2])
    store(choice.weights, 0, factors * sizes)
    if in_hands > players:
        keeps, next_holds = (in_hands - 1) // players, (in_hands + players - 2) // players
        store(choice.card_worths, 0, lanes(line.unseen_worths, 0))
        store(choice.unseen, 0, sizes)
        store(choice.factors, 0, factors)
        choose(choice, plays, table[0], keeps, next_holds, line.public)


@compiled
def _at_partners_turn(line: Line, table: Table, hand: int, unseen: int, in_hands: int) -> Vector:
    """The last move of a wide look. It needs no loop, since each value's line ends with it."""
    if not in_hands:
        return _exposed(table, HAND_SIZE, unseen, _DEALT)
    choice, plays = local(CHOICE), plays_on(table[0], table[1], local(PLAYS))
    _choose(line, table, plays, unseen, (2, MAX_SEATS, in_hands), choice)
    cards, held = lanes(line.unseen_worths, 0), (in_hands + 2) // MAX_SEATS
    before, pool = (table[0], choice.table_worths, cards), pool_of(unseen)
    if held:
        shares = sweepers_share(plays, lanes(line.factors, 3 * WIDTH), unseen)
        left = exposed_by(plays, before, held, pool, True, _LEFT) + _sweep_risk(shares, held)
    else:
        left = exposed_by(plays, before, HAND_SIZE, pool, True, _DEALT)
    weights = lanes(choice.weights, 0)
    return weights / total(weights) * (gains_of(plays, choice.table_worths, cards) - left)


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
            is_better = not place or total(points - best) > 0
            best = where(-is_better, points, best)  # An `if` here would often be mispredicted.
        return best

    def at_others_turn(line: Line, table: Table, hand: int, unseen: int, in_hands: int) -> Vector:
        if not in_hands:
            return end(line, table, hand, unseen, 0)
        factors, sizes, choice = lanes(line.factors, ahead * WIDTH), by_value(unseen), local(CHOICE)
        keeps, may_score = in_hands > players, in_hands > 1 or not line.last_deal
        plays = plays_on(table[0], table[1] * keeps, local(PLAYS))
        _choose(line, table, plays, unseen, (ahead, players, in_hands), choice)
        mean, values, cards = 0 * sizes, sizes > 0, lanes(line.unseen_worths, 0)
        while values:
            value, values = lowest(values), values & values - 1
            if keeps:
                store(line.factors, ahead * WIDTH, lanes(choice.kept, value * WIDTH))
            gain, after = _played(table, value, cards, side, may_score)
            rest = unseen ^ 1 << lowest(unseen & CARDS[value])
            points = side * gain + later(line, after, hand, rest, in_hands - 1)
            mean = mean + choice.weights[value] * points
        store(line.factors, ahead * WIDTH, factors)
        return mean / total(lanes(choice.weights, 0))

    for each in (at_the_end, at_own_turn, at_others_turn):
        each.__qualname__ += f"_{players}_{depth}_{moves}"  # Machine code is linked by name.
    end = inlined(at_the_end)
    if moves == depth:
        return end
    if (depth, moves) == (WIDE_DEPTH, 1):
        return _at_partners_turn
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
