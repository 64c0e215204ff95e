"""Searching sampled worlds with all their cards known, and averaging: the core of PIMC."""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.card_values import plain_cut
from shkobba_agents.payoffs import MatchOdds, payoff_tables
from shkobba_agents.search.alphabeta import new_stack, value_of_move
from shkobba_agents.search.budget import Budget
from shkobba_env.engine.compiler import kernel, local
from shkobba_env.engine.random import RANDOM, start_stream
from shkobba_env.engine.records import HAND_SIZE, STATE, UNDECIDED, Floats, Ints, Records, Seeds
from shkobba_env.engine.worlds import prepare_world, redeal

_VIEWS_AT_ONCE = 1024

_POSITIONS_A_WORLD, _POSITIONS_IF_EXACT = 500_000, 20_000_000
"""Node limits. A table that play cannot reach may allow hundreds of captures a card."""


def average_over_worlds(
    views: Records, seeds: Seeds, budget: Budget, *, depth: int, odds: MatchOdds | None = None
) -> Assessment:
    """Value each move by an alpha-beta search, `depth` moves deep, averaged over uniform worlds.

    All the moves of a view meet the same worlds. With `odds` the values are for the match. The cut
    is decided by the baselines' rule, and gets no values.
    """
    states = states_of(views)
    candidates = list_candidates(states)
    means = np.zeros(len(candidates.moves), dtype=np.float64)
    stack = new_stack()
    for batch in budget.batches(len(views), _VIEWS_AT_ONCE):
        payoffs = payoff_tables(states[batch], odds)
        moves = candidates.of_slice(batch)
        done = 0
        for worlds in budget.portions(first=4):
            span = (done, done + worlds)
            _search(views[batch], *moves, seeds[batch], span, depth, payoffs, stack, means)
            done += worlds

    values = means.astype(np.float32)
    assessment = Assessment.of_best(candidates, values, values)
    values[np.repeat(states["cut_choice"] == UNDECIDED, candidates.sizes)] = np.nan
    return assessment


@kernel
def _search(
    views: Records,
    starts: Ints,
    moves: Ints,
    seeds: Seeds,
    span: tuple[int, int],
    depth: int,
    payoffs: Floats,
    stack: Records,
    means: NDArray[np.float64],
) -> None:
    """Add the worlds numbered `span` to each move's running mean."""
    world, random = local(STATE), local(RANDOM)
    for turn in range(len(views)):
        view = views[turn]
        rows = range(starts[turn], starts[turn + 1])
        if view.state.cut_choice == UNDECIDED:
            for row in rows:
                means[row] = moves[row] == plain_cut(view.state)
            continue
        start_stream(random, seeds[turn], span[0])
        prepare_world(view, world)
        sign = 1 - 2 * (view.seat & 1)
        only_one_world = world.deck_size == 0 and world.rules.players == 2
        node_limit = (_POSITIONS_IF_EXACT if only_one_world else _POSITIONS_A_WORLD) // len(rows)
        for number in range(span[0], 1 if only_one_world else span[1]):
            redeal(view, world, HAND_SIZE * world.rules.players, random)
            for row in rows:
                value = value_of_move(world, moves[row], depth, node_limit, payoffs[turn], stack)
                means[row] += (sign * value - means[row]) / (number + 1)
