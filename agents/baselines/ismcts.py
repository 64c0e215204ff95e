"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012).

One tree serves all worlds. Its edges are actions, and it ends with the deal, since nothing that
follows can be planned. Below the tree, the deal is finished greedily and judged as `pimc` would.
"""

from math import log, sqrt
from typing import Any

import numpy as np

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.card_values import POINT, gain, greedy_move, plain_cut
from shkobba_agents.search.alphabeta import leaf_value
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.compiler import compiled, copy_of, kernel, local
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.random import RANDOM, start_stream
from shkobba_env.engine.records import (
    HAND_SIZE,
    STATE,
    UNDECIDED,
    Floats,
    Ints,
    Records,
    Seeds,
    State,
    record,
)
from shkobba_env.engine.rounds import play_card
from shkobba_env.engine.worlds import prepare_world, redeal
from shkobba_env.outcomes import MARGINS

EXPLORATION = 1.0
GAIN_BIAS = 1.0
"""How strongly a move's gain draws visits to it, until its own results take over."""

_NONE = 0
"""The root is nobody's child, so its index can mean "no node"."""

_NODE = record(
    ("total", np.float64),  # of side 0's values
    ("visits", np.int32),
    ("chances", np.int32),  # how often its action was legal when its parent was visited
    ("parent", np.int32),
    ("child", np.int32),  # the newest; the others follow by `sibling`
    ("sibling", np.int32),
    ("action", np.int32),  # at the root: how many nodes are in use
)


class IsmctsAgent(SearchAgent):
    """The `ismcts` baseline. It plays the move that it visited most."""

    def __init__(
        self,
        seed: int | None = None,
        *,
        simulations: Count | None = None,
        milliseconds: Milliseconds | None = None,
    ) -> None:
        super().__init__(seed)
        self._budget = Budget.of(simulations, milliseconds, default=1000)

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        candidates = list_candidates(states_of(views))
        visits, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        tree = np.empty(self._budget.count + 1, dtype=_NODE)  # A simulation adds at most one node.
        for batch in self._budget.batches(len(views), most=256):
            moves = candidates.of_slice(batch)
            done = 0
            for simulations in self._budget.portions(first=64):
                span = (done, done + simulations)
                _search(views[batch], *moves, seeds[batch], span, tree, visits, values)
                done += simulations
        return Assessment(candidates, visits, values)


@kernel
def _search(
    views: Records,
    starts: Ints,
    moves: Ints,
    seeds: Seeds,
    span: tuple[int, int],
    tree: Records,
    shares: Floats,
    values: Floats,
) -> None:
    """Run the simulations numbered `span`. The tree is kept unless they start from 0."""
    world, random = local(STATE), local(RANDOM)
    for turn in range(len(views)):
        view = views[turn]
        rows = range(starts[turn], starts[turn + 1])
        if view.state.cut_choice == UNDECIDED:
            for row in rows:
                shares[row], values[row] = moves[row] == plain_cut(view.state), np.nan
            continue
        if span[0] == 0:
            _clear(tree[0], 1, _NONE)
        start_stream(random, seeds[turn], span[0])
        prepare_world(view, world)
        for _ in range(*span):
            redeal(view, world, HAND_SIZE * world.rules.players, random)
            _simulate(copy_of(world), tree)
        for row in rows:
            child = _child(tree, 0, action_of(moves[row]))
            shares[row] = tree[child].visits / span[1] if child else 0
            mean = tree[child].total / tree[child].visits if child else np.nan
            values[row] = -mean if view.seat & 1 else mean


@compiled
def _clear(node: Any, action: int, parent: int) -> None:
    node.total = node.visits = 0
    node.chances = 1
    node.child = node.sibling = _NONE
    node.action, node.parent = action, parent


@compiled
def _child(tree: Records, node: int, action: int) -> int:
    child = np.int64(tree[node].child)
    while child != _NONE and tree[child].action != action:
        child = np.int64(tree[child].sibling)
    return int(child)


@compiled
def _select(state: State, tree: Records, node: int) -> tuple[int, int]:
    """The move to try, by UCB among those legal in this world, and its node if it has one."""
    legal = local(LEGAL)
    list_legal(state, legal)
    best_move, best_child, best_score = 0, _NONE, -np.inf
    for index in range(legal.size):
        move = legal.moves[index]
        child = _child(tree, node, action_of(move))
        bias = GAIN_BIAS * gain(state.table, move) / POINT
        if child == _NONE:
            score = 1000 + bias  # Every move is tried once, the greediest first.
        else:
            edge = tree[child]
            edge.chances += 1
            mean = (-edge.total if state.turn & 1 else edge.total) / edge.visits
            score = mean + (EXPLORATION * sqrt(log(edge.chances)) + bias) / sqrt(edge.visits)
        if score > best_score:
            best_move, best_child, best_score = move, child, score
    return best_move, best_child


@compiled
def _simulate(state: State, tree: Records) -> None:
    node, in_tree = 0, True
    while not state.round_over and state.in_hands > 0:
        if in_tree:
            move, child = _select(state, tree, node)
            if child == _NONE:
                child, in_tree = tree[0].action, False
                tree[0].action += 1
                _clear(tree[child], action_of(move), node)
                tree[child].sibling, tree[node].child = tree[node].child, child
            node = child
        else:
            move = greedy_move(state)
        play_card(state, move)

    value = leaf_value(state, MARGINS)
    while node != 0:
        tree[node].total += value
        tree[node].visits += 1
        node = tree[node].parent
