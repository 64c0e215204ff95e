"""The exact value of two players' last deal before it is dealt: the mean of up to 20 searches."""

import numpy as np

from shkobba_env.endgame.hands import HANDS, list_hands, unplayed
from shkobba_env.endgame.search import SEARCH, UNLIMITED, start_search, value_with_two
from shkobba_env.engine.cards import DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS
from shkobba_env.engine.compiler import compiled, count, kernel, local
from shkobba_env.engine.records import HAND_SIZE, Floats, Ints, Records, State
from shkobba_env.hashing import mixed, new_table, shape_of, slot_for
from shkobba_env.outcomes import payoff

LAST_DEAL = 2 * HAND_SIZE
"""The cards in the deck during the fifth deal."""

_SEVENS, _SIXES = int(OF_VALUE[7]), int(OF_VALUE[6])


def values_paid(states: Records, payoffs: Floats, tables: Ints) -> Floats:
    """Side 0's expected payoff in states whose fifth deal is over, or whose round is.

    State `s` is paid by `payoffs[tables[s]]`.
    """
    values = np.empty(len(states), dtype=np.float32)
    _value_all(states, payoffs, tables, new_table(len(states)), values)
    return values


@kernel
def _value_all(
    states: Records, payoffs: Floats, tables: Ints, known: Records, values: Floats
) -> None:
    for row in range(len(states)):
        state, table = states[row], payoffs[tables[row]]
        if state.round_over:
            values[row] = payoff(state, table)
            continue
        key = mixed(key_of_end(state), tables[row])
        slot = known[slot_for(known, key)]
        if slot.key == 0:
            slot.key, slot.value = key, last_deal_value(state, table)
        values[row] = slot.value


@compiled
def key_of_end(state: State) -> int:
    """The same key for ends of the fifth deal that have the same value under the same payoffs."""
    pile, rules = state.piles[0], state.rules
    counts = count(pile) << 32 | count(pile & DIAMONDS) << 24 | count(pile & _SEVENS) << 16
    counts |= count(pile & _SIXES) << 8 | count(pile & SEVEN_OF_DIAMONDS)
    rest = state.shkobbas[0] << 24 | state.shkobbas[1] << 16 | state.last_capturer + 1 << 8
    rest |= 4 * state.starter + 2 * rules.ten_diamonds_wins + rules.last_card_shkobba
    return mixed(mixed(mixed(shape_of(state.table), shape_of(unplayed(state))), counts), rest)


@compiled
def last_deal_value(state: State, payoffs: Floats) -> float:
    """Side 0's expected payoff, if both seats play the last deal perfectly."""
    search, hands = local(SEARCH), local(HANDS)
    start_search(state, payoffs, UNLIMITED, search)
    pool, total = unplayed(state), 0.0
    list_hands(pool, HAND_SIZE, hands)
    for index in range(hands.size):
        search.hands[0], search.hands[1] = hands.cards[index], pool ^ hands.cards[index]
        total += hands.chances[index] * value_with_two(search, state)
    return -total if state.starter else total
