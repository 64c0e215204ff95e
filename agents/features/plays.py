"""What a card of each value would do on one table, worked out for all ten values at once.

Lane `v` of every vector here is about playing the value `v`, which runs from 0 to 9 as in
`tables.py`. What depends only on the table's values is looked up, as a set of values in each lane.
"""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.by_value import CARDS, WIDTH, by_value, lanes, sums_over
from shkobba_agents.features.tables import DRAWS, MEMBERS, SUMS, TAKERS, TAKES
from shkobba_env.engine.cards import VALUES
from shkobba_env.engine.compiler import assign, count, inlined, local, lowest
from shkobba_env.engine.compiler.vectors import Vector, counts, store, total, where
from shkobba_env.engine.records import Floats, record

ANY, SWEEP = VALUES, VALUES + 1  # The places for any capture, and for a sweep.

_BITS = (CARDS > 0) << np.arange(WIDTH, dtype=np.int32)

CHANGED = np.where(TAKES, TAKES, _BITS[:VALUES]).astype(np.uint16)
"""`(tables, VALUES)`: the values that a card takes, or else its own."""

THREATS = np.zeros((len(TAKERS), WIDTH), dtype=np.int64)
"""By table: the cards that would take each value, that would take anything, and that sweep."""
THREATS[:, :ANY], THREATS[:, ANY] = TAKERS, np.bitwise_or.reduce(TAKERS, axis=1)
THREATS[:, SWEEP] = CARDS[SUMS.clip(None, WIDTH) - 1]

_THRICE = 1 | 1 << VALUES | 1 << 2 * VALUES
_TAKING = (THREATS[:, : SWEEP + 1, None] & CARDS > 0) @ _BITS * np.int32(_THRICE)
"""`THREATS` as sets of values. Each is written three times over, so that it can count a `Pool`."""

PLAYS = record(
    ("changed", np.int32, WIDTH),
    ("own_takers", np.int32, WIDTH),  # the values that would take the card, if it was laid
    ("takers", np.int32, (SWEEP + 1, WIDTH)),  # `_TAKING` of the table that is left
)
Plays: TypeAlias = Any

_WEIGHTS = record(("by_value", np.float32, WIDTH))

Pool: TypeAlias = tuple[int, int, int]
"""Cards that a hand is drawn from: the values of which there are at least one, two and three, side
by side; those of which there are four; and how many cards there are."""

Shares: TypeAlias = tuple[float, float, float, float]
"""What counts as exposed: of each card that may be taken, for any capture, for a sweep, and the
share of the table's worth that goes the other way."""


def _all_plays() -> Any:
    plays, left = np.zeros(len(CHANGED), PLAYS), np.arange(len(CHANGED))[:, None] ^ CHANGED
    plays["changed"][:, :VALUES] = CHANGED
    plays["own_takers"][:, :VALUES] = _TAKING[left, np.arange(VALUES)] * (1 - MEMBERS)
    plays["takers"][..., :VALUES] = _TAKING[left].transpose(0, 2, 1)
    return plays


_PLAYS = _all_plays()


@inlined
def plays_on(values: int, doubled: int, spare: Plays) -> Plays:
    """The plays on a table. Where some values are on it twice, they are written to `spare`."""
    if not doubled:
        return _PLAYS[np.uint64(values)]
    assign(spare, _PLAYS[np.uint64(values)])
    for value in range(VALUES):
        if doubled & spare.changed[value]:
            for place in range(SWEEP + 1):
                spare.takers[place, value] = _TAKING[values ^ spare.changed[value] | doubled, place]
        if doubled & ~spare.changed[value]:
            spare.takers[SWEEP, value] = 0
    return spare


@inlined
def pool_of(cards: int) -> Pool:
    sizes = by_value(cards)
    return (sizes > 0) | (sizes > 1) << VALUES | (sizes > 2) << 2 * VALUES, sizes > 3, count(cards)


@inlined
def chance_to_hold(cards: Vector, held: int, pool_size: int) -> Vector:
    """That a hand of `held` cards has any of so many cards of its pool."""
    draws = DRAWS[np.uint64(held), np.uint64(pool_size)]
    return 1 - (1 - cards * draws[0]) * (1 - cards * draws[1]) * (1 - cards * draws[2])


@inlined
def _has_own_value(sets: Vector) -> int:
    """The lanes whose set has the value that was played."""
    return sets & lanes(_BITS, 0) != 0


@inlined
def gains_of(plays: Plays, worths: Floats, cards: Vector) -> Vector:
    """What each play gains, from the worths of the table's cards and of those played."""
    swept = where(lanes(plays.takers, ANY * WIDTH) != 0, cards, cards + 1)
    taken = sums_over(lanes(plays.changed, 0), worths)
    return where(lanes(plays.own_takers, 0) != 0, 0, swept + taken)


@inlined
def sweepers_share(plays: Plays, factors: Vector, unseen: int) -> Vector:
    """After each play of an unseen card: the chance that another, drawn by `factors`, can sweep."""
    sweepers, weights = lanes(plays.takers, SWEEP * WIDTH), local(_WEIGHTS).by_value
    store(weights, 0, factors * by_value(unseen))
    sweeping = sums_over(sweepers, weights) - where(_has_own_value(sweepers), factors, 0)
    return where(by_value(unseen) > 0, sweeping / (total(lanes(weights, 0)) - factors), 0)


@inlined
def exposed_by(
    plays: Plays,
    table: tuple[int, Floats, Vector],
    held: int,
    pool: Pool,
    is_from_pool: bool,
    shares: Shares,
) -> Vector:
    """What the next seat stands to take after each play, with `held` cards from the pool.

    `table` has its values, their worths, and the worths of the cards played.
    """
    (values, worths, cards), (card, capture, sweep, rest) = table, shares
    takers = lanes(plays.own_takers, 0)
    share = card * _holds(takers, held, pool, is_from_pool) - rest
    exposed = where(takers != 0, cards * share, 0)
    exposed = exposed + capture * _holds(lanes(plays.takers, ANY * WIDTH), held, pool, is_from_pool)
    if sweep:
        takers = lanes(plays.takers, SWEEP * WIDTH)
        exposed = exposed + sweep * _holds(takers, held, pool, is_from_pool)
    while values:
        value, values = np.uint64(lowest(values)), values & values - 1
        takers = lanes(plays.takers, int(value) * WIDTH)
        share = card * _holds(takers, held, pool, is_from_pool) - rest
        exposed = where(takers != 0, exposed + worths[value] * share, exposed)
    return exposed


@inlined
def _holds(takers: Vector, held: int, pool: Pool, is_from_pool: bool) -> Vector:
    cards = counts(takers & pool[0]) + counts(takers & pool[1])
    if is_from_pool:  # Then the card that was played has left it.
        cards = where(_has_own_value(takers), cards - 1, cards)
    return chance_to_hold(cards, held, pool[2] - is_from_pool)
