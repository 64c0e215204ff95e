"""Tree search with a model (PUCT), over the searching seat's information sets.

A simulation takes one believed world to the end of the deal, where the critic values it. The seat's
own turns are the tree's nodes. The other seats play as the policy would with their cards, so they
never act on a card that they cannot see. Simulations run in waves, to fill the model's batches.
"""

from functools import partial
from math import sqrt

import numpy as np

from shkobba_agents.candidates import Candidates, take
from shkobba_agents.search.beliefs import pick_evenly, sample_worlds
from shkobba_agents.search.guided import GuidedSearch, Roots
from shkobba_agents.search.playouts import play_out
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.random import RANDOM, next_bits
from shkobba_env.engine.records import HAND_SIZE, Floats, Ints, Records, State, record
from shkobba_env.hashing import shape_of

EXPLORATION = 1.0
PRIOR_TEMPERATURE = 4.0
"""Flattens the priors. A trained policy is so sure that the search would try nothing else."""

CRITIC_VISITS = 4.0
"""How many simulations the critic's own value of a move counts for."""

WAVES = 3

_LARGEST_WAVE = 4096
_MOST_EDGES = 1 << 20
_OWN_TURNS = HAND_SIZE + 1  # In a deal, with the cut.

_EDGE = record(
    ("key", np.uint64),  # of the tree, the information set and the move; 0 in a free slot
    ("total", np.float64),
    ("started", np.int32),  # counts the simulations of this wave too, so that they spread out
    ("finished", np.int32),
)
_PATH = record(
    ("tree", np.int64),
    ("seat", np.int64),
    ("length", np.int64),
    ("edges", np.int64, _OWN_TURNS),
)


class TreeSearch(GuidedSearch):
    """PUCT in believed worlds. Its budget counts simulations."""

    def evaluate(self, roots: Roots) -> tuple[Floats, Floats]:
        # A hash table of all the trees' edges. Once it is full, the trees stop growing.
        room = 2 * _OWN_TURNS * self.budget.count * len(roots.views)
        edges = np.zeros(min(room, _MOST_EDGES), dtype=_EDGE)
        done, wave = 0, min(-(-self.budget.count // WAVES), _LARGEST_WAVE)
        is_close = self.close_calls(roots)
        narrowed = roots._replace(values=np.where(is_close, roots.values, np.float32(-np.inf)))
        for size in self.budget.portions(first=min(32, wave), most=wave):
            self._simulate(narrowed, edges, done, size)
            done += size
        values = roots.values.copy()
        _read_values(roots.views, roots.candidates.starts, edges, values)
        return values, np.where(is_close, values, np.float32(-np.inf))

    def _simulate(self, roots: Roots, edges: Records, done: int, size: int) -> None:
        seeds = roots.seeds + np.uint64(done)
        believed = sample_worlds(roots.views, seeds, size, self.model)
        worlds = take(believed.states, pick_evenly(believed, seeds, size).ravel())
        trees = np.repeat(np.arange(len(seeds)), size)
        paths = np.zeros(len(worlds), dtype=_PATH)
        paths["tree"], paths["seat"] = trees, worlds["turn"]
        steer = partial(_steer, worlds, paths, edges)

        candidates, rows = roots.candidates.of_turns(trees)
        chosen = steer(np.arange(len(worlds)), candidates, roots.logits[rows], roots.values[rows])
        first = (candidates.moves[chosen], roots.values[rows[chosen]])
        results = play_out(
            self.model, worlds, first, roots.payoffs, trees, steer, roots.histories_of(trees)
        )
        _back_up(paths, results, edges)


def _steer(
    worlds: Records,
    paths: Records,
    edges: Records,
    live: Ints,
    candidates: Candidates,
    logits: Floats,
    values: Floats,
) -> Ints:
    rows = candidates.best(logits)
    priors = candidates.softmax(logits / PRIOR_TEMPERATURE)
    _select(worlds, paths, edges, live, candidates.starts, priors, values, rows)
    return rows


@compiled
def _key(tree: int, state: State, move_number: int) -> np.uint64:
    """The hash of an edge. The moves of an information set are always listed in one order."""
    mixer = local(RANDOM)
    mixer.state = np.uint64(tree << 16 | move_number)
    for cards in (state.hands[state.turn], state.table, state.piles[0], state.piles[1]):
        mixer.state = next_bits(mixer) ^ np.uint64(shape_of(cards))
    return next_bits(mixer) | np.uint64(1)


@compiled
def _slot(edges: Records, key: np.uint64) -> int:
    """Where an edge is, or would go. The last slot stands for those that find no room."""
    home = np.int64(key >> np.uint64(1)) % (len(edges) - 1)
    for step in range(64):
        slot = (home + step) % (len(edges) - 1)
        if edges[slot].key == key or edges[slot].key == 0:
            return int(slot)
    return len(edges) - 1


@compiled
def _mean(edges: Records, slot: int, critic: float) -> float:
    return (edges[slot].total + CRITIC_VISITS * critic) / (edges[slot].finished + CRITIC_VISITS)


@kernel
def _select(
    worlds: Records,
    paths: Records,
    edges: Records,
    live: Ints,
    starts: Ints,
    priors: Floats,
    critic_values: Floats,
    rows: Ints,
) -> None:
    """Where the searching seat is to move, choose its row by PUCT."""
    for index in range(len(live)):
        world, path, start = worlds[live[index]], paths[live[index]], starts[index]
        if world.turn != path.seat:
            continue
        numbers = range(starts[index + 1] - start)
        visits = 1
        for number in numbers:
            visits += edges[_slot(edges, _key(path.tree, world, number))].started
        best_score = -np.inf
        for number in numbers:
            slot, row = _slot(edges, _key(path.tree, world, number)), start + number
            bonus = EXPLORATION * priors[row] * sqrt(visits) / (1 + edges[slot].started)
            score = _mean(edges, slot, critic_values[row]) + bonus
            if score > best_score:
                rows[index], best_score = row, score

        key = _key(path.tree, world, rows[index] - start)
        slot = _slot(edges, key)
        if slot < len(edges) - 1:
            edges[slot].key = key
            edges[slot].started += 1
            path.edges[path.length] = slot
            path.length += 1


@kernel
def _back_up(paths: Records, results: Floats, edges: Records) -> None:
    for number in range(len(paths)):
        path = paths[number]
        for step in range(path.length):
            edge = edges[path.edges[step]]
            edge.total += -results[number] if path.seat & 1 else results[number]
            edge.finished += 1


@kernel
def _read_values(views: Records, starts: Ints, edges: Records, values: Floats) -> None:
    """Turn the critic's values of the roots' moves into the search's."""
    for tree in range(len(views)):
        for row in range(starts[tree], starts[tree + 1]):
            slot = _slot(edges, _key(tree, views[tree].state, row - starts[tree]))
            values[row] = _mean(edges, slot, values[row])
