"""Beliefs: which worlds a view allows, and how likely each is after the moves seen."""

from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import starts_of, take
from shkobba_agents.models.model import Model, histories_for
from shkobba_agents.search.distinct import judge_distinct
from shkobba_agents.search.weighing import SURPRISE, past_turns
from shkobba_env.engine.cards import DECK_SIZE, PLAIN, alike, is_diamond, value_of
from shkobba_env.engine.compiler import assign, compiled, kernel, local, lowest
from shkobba_env.engine.random import RANDOM, start_stream, uniform
from shkobba_env.engine.records import (
    STATE,
    UNDECIDED,
    Floats,
    Ints,
    Records,
    Seeds,
    State,
)
from shkobba_env.engine.rounds import seat_after
from shkobba_env.engine.views import unseen_by
from shkobba_env.engine.worlds import prepare_world, redeal
from shkobba_env.hashing import mixed, new_table, slot_for

DRAWS_A_WORLD = 8
"""The most draws for each world wanted. Where few worlds differ, more make weights precise."""

GUESSED_A_WORLD, DEDUCED_A_WORLD = 8, 6
"""How many more worlds are weighed than are kept: by a guess, and by a deduction."""

_MOST_WEIGHT = 1e30
"""It keeps the product of nine factors within float32."""


class Worlds(NamedTuple):
    """View `v` has the worlds `states[starts[v] : starts[v + 1]]`, whose weights add up to one."""

    starts: Ints
    states: Records
    weights: Floats

    @property
    def views(self) -> Ints:
        """The view of each world."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def only(self, weights: Floats) -> "Worlds":
        """The worlds with these new weights, without those that have none."""
        kept = np.flatnonzero(weights)
        return Worlds(np.searchsorted(kept, self.starts), take(self.states, kept), weights[kept])


def sample_worlds(views: Records, seeds: Seeds, size: int, model: Model | None = None) -> Worlds:
    """Up to `size` worlds for each view: uniform, or as likely as the model makes the moves seen.

    Worlds whose hands differ only in plain suits are merged, and their weights added.
    """
    worlds = _draw(views, seeds, size)
    return worlds if model is None else weighed_by_policy(views, worlds, model)


def weighed_by_policy(views: Records, worlds: Worlds, model: Model, softening: float = 1) -> Worlds:
    """The worlds, weighed by the chance that the other seats would have played as they did."""
    owners, weights = worlds.views, worlds.weights
    past = past_turns(worlds.states, views["history"].copy(), owners, views["seat"].astype(int))
    if len(past.states):
        if (histories := histories_for(model, views)) is not None:
            histories = take(histories, owners[past.worlds])
            histories["size"] = past.ages
        candidates, logits, _ = judge_distinct(model, past.states, histories)
        policy = candidates.softmax(logits / np.float32(softening))
        weights = weights * past.likelihoods(candidates, policy, SURPRISE, len(weights))
    totals = np.add.reduceat(weights, worlds.starts[:-1])
    return worlds._replace(weights=np.divide(weights, totals[owners], dtype=np.float32))


def guessed_worlds(views: Records, seeds: Seeds, size: int, factors: Floats) -> Worlds:
    """Up to `size` worlds for each view, each as likely as the product of its cards' factors.

    `factors` is what `Model.guess_hands` gives. That is far quicker than asking a policy.
    """
    worlds = _draw(views, seeds, GUESSED_A_WORLD * size)
    _weigh_by_factors(*worlds, factors)
    return thin_worlds(worlds, seeds, size)


def deduced_worlds(views: Records, seeds: Seeds, size: int, model: Model) -> Worlds:
    """Up to `size` worlds for each view, as likely as the model makes the moves of three hands.

    Hidden hands get the lowest plain suits, so that more worlds share each turn that is judged.
    The decks are not made to match, and must not be dealt from after that.
    """
    worlds = _draw(views, seeds, DEDUCED_A_WORLD * size)
    _lower_plain_suits(worlds.states)
    return thin_worlds(weighed_by_policy(views, worlds, model), seeds, size)


def pick_evenly(worlds: Worlds, seeds: Seeds, size: int) -> Ints:
    """Pick `size` of each view's worlds, `(views, size)`, each as often as its weight says."""
    picks = np.empty((len(seeds), size), dtype=np.int64)
    _pick(worlds.starts, worlds.weights, seeds, picks)
    return picks


def thin_worlds(worlds: Worlds, seeds: Seeds, size: int) -> Worlds:
    """Resample the worlds, so that at most `size` a view stand for the same beliefs."""
    hits = np.bincount(pick_evenly(worlds, seeds, size).ravel(), minlength=len(worlds.weights))
    too_many = (np.diff(worlds.starts) > size)[worlds.views]
    return worlds.only(np.where(too_many, hits / size, worlds.weights).astype(np.float32))


def _draw(views: Records, seeds: Seeds, size: int) -> Worlds:
    states = np.empty(len(views) * size, dtype=STATE)
    weights = np.empty(len(states), dtype=np.float32)
    sizes = np.empty(len(views), dtype=np.int64)
    _draw_distinct(views, seeds, size, new_table(size), states, weights, sizes)
    starts = starts_of(sizes)
    return Worlds(starts, states[: starts[-1]], weights[: starts[-1]])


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
    places: Records,
    states: Records,
    weights: Floats,
    sizes: Ints,
) -> None:
    """Draw until a view has `size` distinct worlds or enough draws. `places` is a hash table."""
    world, random = local(STATE), local(RANDOM)
    start = 0
    for index in range(len(views)):
        view = views[index]
        random.state = seeds[index]
        prepare_world(view, world)
        at_cut = world.cut_choice == UNDECIDED  # Then it is the deck that tells worlds apart.
        for slot in range(len(places)):
            places[slot].key = 0
        found = draws = 0
        while found < size and draws < DRAWS_A_WORLD * size:
            redeal(view, world, DECK_SIZE, random)
            draws += 1
            key = mixed(0, draws if at_cut else _key(world))
            known = places[slot_for(places, key)]
            if known.key == 0:
                known.key, known.value = key, start + found
                assign(states[start + found], world)
                weights[start + found] = 0
                found += 1
            weights[int(known.value)] += 1
        for place in range(start, start + found):
            weights[place] /= draws
        sizes[index] = found
        start += found


@kernel
def _lower_plain_suits(worlds: Records) -> None:
    for number in range(len(worlds)):
        world = worlds[number]
        unseen = free = unseen_by(world, world.turn) & PLAIN
        for ahead in range(1, world.rules.players):
            seat = seat_after(world, world.turn, ahead)
            drawn = world.hands[seat] & unseen
            world.hands[seat] ^= drawn
            while drawn:
                card = 1 << lowest(free & alike(lowest(drawn)))
                world.hands[seat] |= card
                free, drawn = free ^ card, drawn & drawn - 1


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
