"""Beliefs: which worlds a view allows, and how likely each is after the moves seen.

Only this deal's moves are weighed. The cards of earlier deals have all been played, so those moves
say nothing about the hands now.
"""

from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import starts_of, take
from shkobba_agents.models.model import Model, histories_for
from shkobba_agents.search.distinct import judge_distinct
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.cards import DECK_SIZE, is_diamond, value_of
from shkobba_env.engine.clues import note_move, rewind_deal
from shkobba_env.engine.compiler import assign, compiled, copy_of, count, kernel, local, lowest
from shkobba_env.engine.random import RANDOM, start_stream, uniform
from shkobba_env.engine.records import (
    HAND_SIZE,
    MAX_SEATS,
    STATE,
    UNDECIDED,
    Floats,
    Ints,
    Records,
    Seeds,
    State,
)
from shkobba_env.engine.rounds import play_card, seat_after
from shkobba_env.engine.worlds import prepare_world, redeal

SURPRISE = 0.05
"""The chance that a seat ignores the policy and plays at random. It keeps every world possible."""

_DRAWS_A_WORLD = 8
"""The most draws for each world wanted. Where few worlds differ, more make weights precise."""

_GUESSED_A_WORLD = 8
"""How many more worlds are weighed by a guess than are kept."""

_CLUE_MOVES = (HAND_SIZE - 1) * (MAX_SEATS - 1)
"""The most moves of other seats in a deal that leave a hand behind."""

_MOST_WEIGHT = 1e30
"""It keeps the product of nine factors within float32."""

_MIX = np.uint64(0x9E3779B97F4A7C15)


class Worlds(NamedTuple):
    """View `v` has the worlds `states[starts[v] : starts[v + 1]]`, whose weights add up to one."""

    starts: Ints
    states: Records
    weights: Floats

    @property
    def views(self) -> Ints:
        """The view of each world."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))


def sample_worlds(views: Records, seeds: Seeds, size: int, model: Model | None = None) -> Worlds:
    """Up to `size` worlds for each view: uniform, or as likely as the model makes the moves seen.

    Worlds whose hands differ only in plain suits are merged, and their weights added.
    """
    worlds = _draw(views, seeds, size)
    if model is None:
        return worlds
    weights = worlds.weights * _likelihoods(views, worlds, model)
    totals = np.add.reduceat(weights, worlds.starts[:-1])
    return worlds._replace(weights=weights / totals[worlds.views])


def guessed_worlds(views: Records, seeds: Seeds, size: int, factors: Floats) -> Worlds:
    """Up to `size` worlds for each view, each as likely as the product of its cards' factors.

    `factors` is what `Model.guess_hands` gives. That is far quicker than asking a policy.
    """
    worlds = _draw(views, seeds, _GUESSED_A_WORLD * size)
    _weigh_by_factors(*worlds, factors)
    return thin_worlds(worlds, seeds, size)


def pick_evenly(worlds: Worlds, seeds: Seeds, size: int) -> Ints:
    """Pick `size` of each view's worlds, `(views, size)`, each as often as its weight says."""
    picks = np.empty((len(seeds), size), dtype=np.int64)
    _pick(worlds.starts, worlds.weights, seeds, picks)
    return picks


def thin_worlds(worlds: Worlds, seeds: Seeds, size: int) -> Worlds:
    """Resample the worlds, so that at most `size` a view stand for the same beliefs."""
    hits = np.bincount(pick_evenly(worlds, seeds, size).ravel(), minlength=len(worlds.weights))
    too_many = (np.diff(worlds.starts) > size)[worlds.views]
    weights = np.where(too_many, hits / size, worlds.weights).astype(np.float32)
    kept = np.flatnonzero(weights)
    return Worlds(np.searchsorted(kept, worlds.starts), take(worlds.states, kept), weights[kept])


def _draw(views: Records, seeds: Seeds, size: int) -> Worlds:
    states = np.empty(len(views) * size, dtype=STATE)
    weights = np.empty(len(states), dtype=np.float32)
    sizes = np.empty(len(views), dtype=np.int64)
    slots = np.empty((2 << size.bit_length(), 2), dtype=np.int64)
    _draw_distinct(views, seeds, size, slots, states, weights, sizes)
    starts = starts_of(sizes)
    return Worlds(starts, states[: starts[-1]], weights[: starts[-1]])


def _likelihoods(views: Records, worlds: Worlds, model: Model) -> Floats:
    """For each world, the chance that the other seats would have played as they did."""
    turns = np.empty(len(worlds.states) * _CLUE_MOVES, dtype=STATE)
    actions, owners, ages = np.empty((3, len(turns)), dtype=np.int64)
    size = _replay(views, worlds.starts, worlds.states, turns, actions, owners, ages)
    likelihoods = np.ones(len(worlds.states), dtype=np.float32)
    if size:
        if (histories := histories_for(model, views)) is not None:
            histories = take(histories, worlds.views[owners[:size]])
            histories["size"] = ages[:size]
        candidates, logits, _ = judge_distinct(model, turns[:size], histories)
        policy = candidates.softmax(logits)
        chances = (1 - SURPRISE) * policy[candidates.rows_of_actions(actions[:size])]
        np.multiply.at(likelihoods, owners[:size], chances + SURPRISE / candidates.sizes)
    return likelihoods


@compiled
def _key(world: State) -> int:
    """A number for the hidden hands that ignores plain suits. It has five bits for each card."""
    key = 1
    for seat in range(world.rules.players):
        hand = world.hands[seat] if seat != world.turn else 0
        while hand:
            key = key << 5 | 2 * value_of(lowest(hand)) + is_diamond(lowest(hand))
            hand &= hand - 1
    return key


@kernel
def _draw_distinct(
    views: Records,
    seeds: Seeds,
    size: int,
    slots: Ints,
    states: Records,
    weights: Floats,
    sizes: Ints,
) -> None:
    """Draw until a view has `size` distinct worlds or enough draws. `slots` is a hash table."""
    world, random = local(STATE), local(RANDOM)
    start = 0
    for index in range(len(views)):
        view = views[index]
        random.state = seeds[index]
        prepare_world(view, world)
        at_cut = world.cut_choice == UNDECIDED  # Then it is the deck that tells worlds apart.
        slots[:] = 0
        found = draws = 0
        while found < size and draws < _DRAWS_A_WORLD * size:
            redeal(view, world, DECK_SIZE, random)
            draws += 1
            key = draws if at_cut else _key(world)
            slot = np.int64(np.uint64(key) * _MIX >> np.uint64(32)) % len(slots)
            while slots[slot, 0] != 0 and slots[slot, 0] != key:
                slot = (slot + 1) % len(slots)
            if slots[slot, 0] == 0:
                slots[slot, 0], slots[slot, 1] = key, start + found
                assign(states[start + found], world)
                weights[start + found] = 0
                found += 1
            weights[slots[slot, 1]] += 1
        for place in range(start, start + found):
            weights[place] /= draws
        sizes[index] = found
        start += found


@kernel
def _replay(
    views: Records,
    starts: Ints,
    states: Records,
    turns: Records,
    actions: Ints,
    owners: Ints,
    ages: Ints,
) -> int:
    """List the other seats' turns of this deal as they were in each world, and return how many.

    Each has the action that was played, its world, and the length of the history before it.
    """
    size = 0
    for index in range(len(views)):
        view = views[index]
        if starts[index + 1] - starts[index] == 1:
            continue
        for number in range(starts[index], starts[index + 1]):
            world = copy_of(states[number])
            for past in range(rewind_deal(world, view.history), view.history.size):
                move = view.history.moves[past]
                if world.turn != view.seat and count(states[number].hands[world.turn]):
                    assign(turns[size], world)
                    actions[size], owners[size], ages[size] = action_of(move), number, past
                    size += 1
                note_move(world, move)
                play_card(world, move)
    return size


@kernel
def _weigh_by_factors(starts: Ints, states: Records, weights: Floats, factors: Floats) -> None:
    for index in range(len(factors)):
        numbers, total = range(starts[index], starts[index + 1]), 0.0
        for number in numbers:
            world, weight = states[number], np.float64(weights[number])
            for ahead in range(1, world.rules.players):
                hand = world.hands[seat_after(world, world.turn, ahead)]
                while hand:
                    weight *= factors[index, ahead - 1, value_of(lowest(hand)) - 1]
                    hand &= hand - 1
            weights[number] = min(_MOST_WEIGHT, max(1 / _MOST_WEIGHT, weight))
            total += weights[number]
        for number in numbers:
            weights[number] /= total


@kernel
def _pick(starts: Ints, weights: Floats, seeds: Seeds, picks: Ints) -> None:
    """Systematic resampling: evenly spaced marks along the weights, from a random start."""
    random, size = local(RANDOM), picks.shape[1]
    for index in range(len(seeds)):
        start_stream(random, seeds[index], size)
        offset, number = uniform(random), starts[index]
        reached = float(weights[number])
        for mark in range(size):
            while reached * size <= mark + offset and number + 1 < starts[index + 1]:
                number += 1
                reached += weights[number]
            picks[index, mark] = number
