"""Trying moves in the same worlds as a usual move, and dropping those that clearly gain nothing."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates
from shkobba_agents.payoffs import Doubles
from shkobba_agents.search.beliefs import Worlds
from shkobba_env.engine.records import Ints

CLEARLY = 2.0
"""A move is dropped when so many more standard errors would not give it the gain that it needs."""

UNSEEN_SQUARES = 0.5
"""Added to each sum of squared gains, since a few worlds can miss a rare shkobba."""


class Standings(NamedTuple):
    """Each array has a row for each candidate. Where a move was not tried, its figures are NaN."""

    values: Doubles
    """The usual move's mean value, plus the gain."""
    gains: Doubles
    errors: Doubles
    """The standard errors of the gains."""
    worlds: Doubles
    """In how many worlds each was tried."""


def race(
    candidates: Candidates,
    usual: Ints,
    needed: Doubles,
    portions: Iterable[int],
    draw: Callable[[Ints, int], Worlds],
    play: Callable[[Worlds, Ints, Ints], NDArray[np.floating]],
) -> Standings:
    """Measure each move's gain over its turn's `usual` row, in one portion of worlds after another.

    A move is dropped once it clearly gains less than `needed`. With infinity it is never tried.
    `draw(turns, size)` gives worlds for some turns. `play(worlds, numbers, rows)` gives the mover's
    value of the move in each of `rows`, played out in the world of that number.
    """
    turn_of, size = candidates.turns, len(needed)
    racing = needed < np.inf
    racing[usual] = False
    counts, totals, sums, squares = np.zeros((4, size))
    means, errors = np.full((2, size), np.nan)
    for portion in portions:
        if not len(turns := np.unique(turn_of[racing])):
            break
        worlds, tried = draw(turns, portion), racing.copy()
        tried[usual[turns]] = True
        numbers, rows = pairs_to_try(candidates, turns, worlds, tried)
        values, weights = play(worlds, numbers, rows), portion * worlds.weights[numbers]
        gains = values - values[rows == usual[turn_of[rows]]][numbers]

        counts[tried] += portion
        for running, each in ((totals, values), (sums, gains), (squares, gains**2)):
            running += np.bincount(rows, weights * each, size)
        means[tried] = sums[tried] / counts[tried]
        errors[tried] = np.sqrt(squares - sums * means + UNSEEN_SQUARES)[tried] / counts[tried]
        racing &= means + CLEARLY * errors > needed
    return Standings((totals / counts.clip(1))[usual][turn_of] + means, means, errors, counts)


def pairs_to_try(
    candidates: Candidates, turns: Ints, worlds: Worlds, tried: NDArray[np.bool_]
) -> tuple[Ints, Ints]:
    """Each world of some turns with each `tried` move there: the world's number, and the row."""
    pairs, rows = candidates.of_turns(turns[worlds.views])
    return pairs.turns[tried[rows]], rows[tried[rows]]
