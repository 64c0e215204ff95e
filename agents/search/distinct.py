"""Judging each turn once, where a search meets it in many worlds.

A seat cannot tell apart the worlds that differ only in cards hidden from it, so its turn in all of
them is the same turn.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Candidates, list_candidates, take
from shkobba_agents.models.model import Model
from shkobba_env.engine.compiler import compiled, kernel
from shkobba_env.engine.records import STATE, WAYS_TO_PASS, Floats, Ints, Records, State
from shkobba_env.hashing import mixed, new_table, slot_for
from shkobba_env.rules import RULES

_RULES_AT = STATE.fields["rules"][1]  # type: ignore[index]
_RULES_BYTES = slice(_RULES_AT, _RULES_AT + RULES.itemsize)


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
    # The rules go by their bytes, so that a new option needs no change here.
    rules = states.view(np.uint8).reshape(-1, STATE.itemsize)[:, _RULES_BYTES].copy()
    return firsts[: _find_distinct(states, rules, new_table(len(states)), firsts, owners)], owners


@compiled
def _key(state: State, rules: NDArray[np.uint8]) -> int:
    """A key for all that the seat to move knows."""
    key = state.scores[0] << 16 | state.scores[1]
    for place in range(len(rules)):
        key = key * 257 + rules[place]
    moment = state.deck_size + (state.in_hands << 8) + (state.starter << 16) + (state.turn << 20)
    moment += (
        (state.last_capturer + 1 << 24) + (state.cut_card + 1 << 32) + (state.cut_choice << 40)
    )
    moment += (state.shkobbas[0] << 48) + (state.shkobbas[1] << 56)
    for word in (moment, state.hands[state.turn], state.table, state.piles[0], state.piles[1]):
        key = mixed(key, word)
    for seat in range(state.rules.players):
        passed = 0
        for way in range(WAYS_TO_PASS):
            passed = passed << 16 | state.clues.passed[seat, way]
        if seat != state.turn:
            key = mixed(mixed(key, state.clues.played[seat]), passed)
    return key


@kernel
def _find_distinct(
    states: Records, rules: NDArray[np.uint8], numbers: Records, firsts: Ints, owners: Ints
) -> int:
    """Number the distinct turns, and return how many there are. `numbers` starts empty."""
    found = 0
    for turn in range(len(states)):
        key = _key(states[turn], rules[turn])
        known = numbers[slot_for(numbers, key)]
        if known.key == 0:
            known.key, known.value, firsts[found] = key, found, turn
            found += 1
        owners[turn] = int(known.value)
    return found
