"""Which value another seat plays in the look ahead, and what that says of the cards it keeps."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.by_value import WIDTH, by_value, lanes, only_lane
from shkobba_agents.features.plays import ANY, Plays, exposed_by, gains_of, pool_of
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.compiler import inlined, lowest
from shkobba_env.engine.compiler.vectors import Vector, exp, store, where
from shkobba_env.engine.records import record

# A card's appeal is what it gains, less what it exposes, less these shares of it.
PLAYED_SHARE = 0.3
LAID_SHARE = 0.2
TEMPERATURE = 0.17
FOLLOW_UP = 12.0
"""How many times likelier a card is to be played first, if the other could capture after it."""
FLOOR = 0.05
"""What is added to the chance of each choice between two cards, so that none is ruled out."""

# What a table exposes: by the chance of each card, any capture, a sweep.
FEARED_CARD = 1.25
FEARED_CAPTURE = 0.85
FEARED_SWEEP = 2.0
_FEARED = FEARED_CARD, FEARED_CAPTURE, FEARED_SWEEP, 0.0

CHOICE = record(
    # What is given, by value.
    ("table_worths", np.float32, WIDTH),
    ("card_worths", np.float32, WIDTH),  # of the card that the seat would play
    ("unseen", np.float32, WIDTH),  # how many cards
    ("factors", np.float32, WIDTH),  # how likely the seat is to have each of them
    # What is found.
    ("appeals", np.float32, WIDTH),
    ("weights", np.float32, WIDTH),  # how likely each value is to be played
    ("kept", np.float32, (VALUES, WIDTH)),  # by the value played: the factors for the rest
)
Choice: TypeAlias = Any


@inlined
def choose(
    choice: Choice, plays: Plays, values: int, keeps: int, next_holds: int, public: int
) -> None:
    """Fill in what is found, for a seat that keeps one or two cards.

    `values` are the table's. The seat takes the next one to hold so many of the `public` cards.
    """
    cards = lanes(choice.card_worths, 0)
    table = values, choice.table_worths, cards
    fears = exposed_by(plays, table, next_holds, pool_of(public), False, _FEARED)
    spent = PLAYED_SHARE * cards + where(lanes(plays.own_takers, 0) != 0, LAID_SHARE * cards, 0)
    appeals = gains_of(plays, choice.table_worths, cards) - fears - spent
    store(choice.appeals, 0, exp(appeals * (1 / TEMPERATURE)))
    store(choice.weights, 0, _weights(choice, plays, keeps))


@inlined
def _weights(choice: Choice, plays: Plays, keeps: int) -> Vector:
    """A value is as likely as the hands from which it would be played first."""
    factors, sizes = lanes(choice.factors, 0), lanes(choice.unseen, 0)
    appeals, captors = lanes(choice.appeals, 0), lanes(plays.takers, ANY * WIDTH)
    sums, squares, values = by_value(0), by_value(0), sizes > 0
    while values:
        value, values = lowest(values), values & values - 1
        first = choice.appeals[value] * where(plays.takers[ANY, value], FOLLOW_UP, 1 + by_value(0))
        second = where(captors & 1 << value != 0, FOLLOW_UP * appeals, appeals)
        chances = first / (first + second)  # That this value is played before each other one.
        store(choice.kept, value * WIDTH, factors * (FLOOR + chances))
        kept = choice.factors[value] * (FLOOR + 1 - chances)  # That it stays, after each.
        ways = kept * (choice.unseen[value] - only_lane(value))
        sums, squares = sums + ways, squares + ways * kept
    return factors * sizes * (sums if keeps == 1 else sums * sums - squares)
