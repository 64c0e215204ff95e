"""A look ahead: what this side can expect to gain over the next few moves, by expectimax.

It follows every value that each other seat could play, and this hand's best answers. A seat prefers
the cards that appeal to it, so each one that it plays also changes the guess at the rest of its
hand. Cards count by what they are worth in the races as those stand now.

The constants were fitted so that the result explains most of what rollouts find and a network
without this block does not. As in `tables.py`, `value` runs from 0 to 9 here.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.tables import HOLDS, SUMS, TAKERS, TAKES
from shkobba_env.engine.cards import OF_VALUE, VALUES
from shkobba_env.engine.compiler import compiled, count, inlined, local, lowest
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

LINE = record(
    ("players", np.int64),
    ("depth", np.int64),
    ("last_deal", np.bool_),
    ("public", np.int64),  # the cards that the other seats take the next one to draw from
    ("hand", np.int64, HAND_SIZE - 1),  # the values left to this seat; -1 for none
    ("hand_worths", np.float64, HAND_SIZE - 1),
    ("table_worths", np.float64, VALUES),  # of the card of each value on the table
    ("unseen_worths", np.float64, VALUES),  # of an unseen card of each value, on average
    ("factors", np.float64, (MAX_SEATS, VALUES)),  # by seats ahead: how likely it has each card
)
"""What all the lines after one move share. A line changes it on the way down, and puts it back."""
Line: TypeAlias = Any

Spot: TypeAlias = tuple[int, int, int, int, int, int]
"""Where a line stands: the table, its doubled values, the unseen cards, how many cards the hands
hold, how many moves were followed, and who captured last (1 for this side, -1 for the other)."""

_CHOICE = record(
    ("appeals", np.float64, VALUES),
    ("captors", np.int64, VALUES),  # the cards that could capture after each value
    ("kept", np.float64, (VALUES, VALUES)),  # by the value played: the factors for the rest
    ("before", np.float64, VALUES),
)
_CAPTORS = np.bitwise_or.reduce(TAKERS, axis=1)


@inlined
def _held(line: Line, in_hands: int) -> int:
    """How many cards the seat to move has, or will be dealt."""
    return (in_hands + line.players - 1) >> (line.players >> 1) if in_hands else HAND_SIZE


@inlined
def _worth(line: Line, values: int) -> float:
    total = 0.0
    while values:
        total += line.table_worths[lowest(values)]
        values &= values - 1
    return total


@inlined
def _sweeper(spot: Spot) -> int:
    """The cards of the value that would empty the table."""
    return OF_VALUE[SUMS[spot[0]]] if SUMS[spot[0]] <= VALUES and not spot[1] else 0


@inlined
def _exposed(line: Line, spot: Spot, pool: int, shares: tuple[float, float, float]) -> float:
    """What the seat to move stands to take, less any sweep, if its hand is drawn from `pool`."""
    table, (card, capture, rest) = spot[0], shares
    held, size = _held(line, spot[3]), count(pool)
    total, values = capture * HOLDS[held, size, count(pool & _CAPTORS[table])], table
    while values:
        value = lowest(values)
        values &= values - 1
        chance = HOLDS[held, size, count(pool & TAKERS[table, value])]
        total += line.table_worths[value] * (card * chance - rest)
    return total


@inlined
def _swept(line: Line, spot: Spot, pool: int) -> float:
    return HOLDS[_held(line, spot[3]), count(pool), count(pool & _sweeper(spot))]


@inlined
def _played(line: Line, spot: Spot, value: int, worth: float, side: int) -> tuple[float, Spot]:
    """What a card gains, and where it leads. A laid card's worth is written to the table's."""
    table, doubled, unseen, in_hands, moves, capturer = spot
    taken = int(TAKES[table, value])
    if not taken:
        line.table_worths[value] = worth
        return 0.0, (table | 1 << value, doubled, unseen, in_hands - 1, moves + 1, capturer)
    left = table ^ taken | doubled & taken
    shkobba = left == 0 and not (line.last_deal and in_hands == 1)
    gain = worth + _worth(line, taken) + shkobba
    return gain, (left, doubled & ~taken, unseen, in_hands - 1, moves + 1, side)


@inlined
def _leaf(line: Line, spot: Spot) -> float:
    """What this side can expect of the table at the end of a line."""
    table, _, unseen, in_hands, moves, capturer = spot
    ahead = moves + 1 & line.players - 1
    side = 1 - 2 * (ahead & 1)
    if in_hands == 0:
        if line.last_deal:
            return capturer * _worth(line, table)
        exposed = _exposed(line, spot, unseen, (DEALT_CARD, DEALT_CAPTURE, DEALT_REST))
        return side * (exposed + DEALT_SWEEP * _swept(line, spot, unseen))
    exposed = _exposed(line, spot, unseen, (LEFT_CARD, LEFT_CAPTURE, LEFT_REST))
    sweepers = unseen & _sweeper(spot)
    if sweepers:
        total = 0.0
        for value in range(VALUES):
            total += line.factors[ahead, value] * count(unseen & OF_VALUE[value + 1])
        share = line.factors[ahead, SUMS[table] - 1] * count(sweepers) / total
        exposed += LEFT_SWEEP * (1 - (1 - share) ** _held(line, in_hands))
    return side * exposed


@compiled
def _weigh_choices(line: Line, spot: Spot, ahead: int, choice: Any) -> None:
    """Fill `choice.kept`: a seat's factors, times the chance that it played this value first."""
    for value in range(VALUES):
        worth, before = line.unseen_worths[value], line.table_worths[value]
        gain, after = _played(line, spot, value, worth, 0)
        if not TAKES[spot[0], value]:
            gain = -LAID_SHARE * worth
        fear = _exposed(line, after, line.public, (FEARED_CARD, FEARED_CAPTURE, 0.0))
        fear += FEARED_SWEEP * _swept(line, after, line.public)
        line.table_worths[value] = before
        choice.appeals[value] = np.exp((gain - fear - PLAYED_SHARE * worth) / TEMPERATURE)
        choice.captors[value] = _CAPTORS[after[0]]
    for value in range(VALUES):
        for other in range(value + 1):
            first = choice.appeals[value]
            second = choice.appeals[other]
            first *= FOLLOW_UP if choice.captors[value] >> 4 * other & 1 else 1.0
            second *= FOLLOW_UP if choice.captors[other] >> 4 * value & 1 else 1.0
            chance = first / (first + second)
            choice.kept[value, other] = line.factors[ahead, other] * (FLOOR + chance)
            choice.kept[other, value] = line.factors[ahead, value] * (FLOOR + 1 - chance)


@inlined
def _ways_to_keep(kept: Any, value: int, unseen: int, cards: int) -> float:
    """The total weight of the hands of one or two cards that a seat may have kept."""
    total = squares = 0.0
    for other in range(VALUES):
        weight = kept[value, other] * count(unseen >> 4 * other & 0b1111)
        total += weight
        squares += weight * kept[value, other]
    return total if cards == 1 else total * total - squares


def _one_move_before(later: Callable[[Line, Spot], float]) -> Callable[[Line, Spot], float]:
    """The look that is one move deeper, since numba cannot cache a function that calls itself."""

    @compiled
    def look(line: Line, spot: Spot) -> float:
        table, doubled, unseen, in_hands, moves, capturer = spot
        ahead = moves + 1 & line.players - 1
        if in_hands == 0 or moves == line.depth:
            return _leaf(line, spot)
        if ahead == 0:
            best = -np.inf
            for place in range(HAND_SIZE - 1):
                value = line.hand[place]
                if value >= 0:
                    before, line.hand[place] = line.table_worths[value], -1
                    gain, after = _played(line, spot, value, line.hand_worths[place], 1)
                    best = max(best, gain + later(line, after))
                    line.table_worths[value], line.hand[place] = before, value
            return best

        side, keeps, choice = 1 - 2 * (ahead & 1), _held(line, in_hands) - 1, local(_CHOICE)
        for value in range(VALUES):
            choice.before[value] = line.factors[ahead, value]
        if keeps:
            _weigh_choices(line, spot, ahead, choice)
        mean = total = 0.0
        for value in range(VALUES):
            cards = unseen & OF_VALUE[value + 1]
            if cards:
                weight, rest = choice.before[value] * count(cards), unseen ^ cards & -cards
                if keeps:
                    weight *= _ways_to_keep(choice.kept, value, rest, keeps)
                    for other in range(VALUES):
                        line.factors[ahead, other] = choice.kept[value, other]
                before = line.table_worths[value]
                now = (table, doubled, rest, in_hands, moves, capturer)
                gain, after = _played(line, now, value, line.unseen_worths[value], side)
                mean += weight * (side * gain + later(line, after))
                total += weight
                line.table_worths[value] = before
        for value in range(VALUES):
            line.factors[ahead, value] = choice.before[value]
        return mean / total

    return look


look_ahead: Callable[[Line, Spot], float] = _leaf
"""What this side can expect to gain from a spot on, in points."""
for _ in range(DEPTH):
    look_ahead = _one_move_before(look_ahead)
