"""Judging each turn once, where a search meets it in many worlds.

A seat cannot tell apart the worlds that differ only in cards hidden from it, so its turn in all of
them is the same turn.
"""

import numpy as np

from shkobba_agents.candidates import Candidates, list_candidates, take
from shkobba_agents.models.model import Model
from shkobba_env.engine.compiler import compiled, kernel, local
from shkobba_env.engine.random import RANDOM, next_bits
from shkobba_env.engine.records import MAX_SEATS, WAYS_TO_PASS, Floats, Ints, Records, State


def judge_distinct(
    model: Model, states: Records, histories: Records | None
) -> tuple[Candidates, Floats, Floats]:
    """The candidates of some turns, and their logits and values, as `model.judge` gives them."""
    if histories is not None:
        candidates = list_candidates(states)
        return candidates, *model.judge(states, candidates, histories)
    firsts, owners = distinct_turns(states)
    distinct = take(states, firsts)
    listed = list_candidates(distinct)
    logits, values = model.judge(distinct, listed)
    candidates, rows = listed.of_turns(owners)
    return candidates, logits[rows], values[rows]


def distinct_turns(states: Records) -> tuple[Ints, Ints]:
    """Where each distinct turn first occurs, and for each of `states` which distinct turn it is."""
    firsts, owners = np.empty((2, len(states)), dtype=np.int64)
    slots = np.zeros((2 << len(states).bit_length(), 2), dtype=np.int64)
    return firsts[: _find_distinct(states, slots, firsts, owners)], owners


@compiled
def _key(state: State) -> int:
    """A 63-bit hash of all that the seat to move knows, which is never 0."""
    rules, mixer = state.rules, local(RANDOM)
    options = rules.last_card_shkobba + 2 * rules.cut_shown + 4 * rules.ten_diamonds_wins
    match = rules.players + (rules.target << 8) + (rules.win_by << 16) + (options << 24)
    match += (state.scores[0] << 32) + (state.scores[1] << 48)
    moment = state.deck_size + (state.in_hands << 8) + (state.starter << 16) + (state.turn << 20)
    moment += (
        (state.last_capturer + 1 << 24) + (state.cut_card + 1 << 32) + (state.cut_choice << 40)
    )
    moment += (state.shkobbas[0] << 48) + (state.shkobbas[1] << 56)
    mixer.state = np.uint64(match)
    for word in (moment, state.hands[state.turn], state.table, state.piles[0], state.piles[1]):
        mixer.state = next_bits(mixer) ^ np.uint64(word)
    for seat in range(MAX_SEATS):
        passed = 0
        for way in range(WAYS_TO_PASS):
            passed = passed << 16 | state.clues.passed[seat, way]
        if seat != state.turn and seat < rules.players:
            mixer.state = next_bits(mixer) ^ np.uint64(state.clues.played[seat])
            mixer.state = next_bits(mixer) ^ np.uint64(passed)
    return int(np.int64(next_bits(mixer))) | 1


@kernel
def _find_distinct(states: Records, slots: Ints, firsts: Ints, owners: Ints) -> int:
    """Number the distinct turns, and return how many there are. `slots` is an empty hash table.

    Distinct turn `n` first occurs at `firsts[n]`, and turn `t` is distinct turn `owners[t]`.
    """
    found, last_slot = 0, len(slots) - 1
    for turn in range(len(states)):
        key = _key(states[turn])
        slot = key >> 1 & last_slot
        while slots[slot, 0] != 0 and slots[slot, 0] != key:
            slot = slot + 1 & last_slot
        if slots[slot, 0] == 0:
            slots[slot, 0], slots[slot, 1], firsts[found] = key, found, turn
            found += 1
        owners[turn] = slots[slot, 1]
    return found
