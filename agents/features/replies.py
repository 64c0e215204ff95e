"""A rough look past a move: the next seat's reply with each value, and this hand's answer to it.

A network is poor at sums of sums, so this does them for it. The weights are guesses, which the
network learns to correct.
"""

from typing import Any

import numpy as np

from shkobba_agents.features.estimates import POINT, worth
from shkobba_agents.features.hands import Outlook, next_holds_any
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, OF_VALUE, VALUES, value_of
from shkobba_env.engine.compiler import compiled, count, highest, inlined, local, lowest
from shkobba_env.engine.moves import sums_of
from shkobba_env.engine.records import Ints, record

LAID_SHARE = 0.3
"""How much of a laid card's worth counts as lost."""
EXPOSED_SHARE = 0.4
"""How much of a table's worth counts as lost if the next seat can capture on it."""
LATER_SHARE = 0.5
"""How much the hand's last card counts, since the table will have changed by then."""

LATER_WORTH = 12
"""What that card is taken to capture besides an equal card, in hundredths of a point."""
SWEEP_FEAR = 10
"""What a reply loses in appeal, times the cards that could then sweep and this hand's size."""

_VALUE_BITS = (2 << VALUES) - 2

TAKES = record(("takes", np.int64, VALUES + 1))
_SCRATCH = record(
    ("appeal", np.int32, VALUES),  # of each reply to the next seat
    ("outcomes", np.float32, (VALUES, 4)),  # of each reply: see `describe_exchange`
)


@compiled
def write_takes(table: int, takes: Ints) -> None:
    """For each value, the cards of most worth that it can take. Ties go to the highest cards."""
    for value in range(VALUES + 1):
        takes[value] = -(1 << 60) if value else 0
    cards = table
    while cards:  # A knapsack, in which a set has its worth above its bits.
        card, card_value = cards & -cards, value_of(lowest(cards))
        item = worth(card) << DECK_SIZE | card
        for value in range(VALUES, card_value - 1, -1):
            takes[value] = max(takes[value], takes[value - card_value] + item)
        cards ^= card
    for value in range(1, VALUES + 1):
        equal = table & OF_VALUE[value]
        takes[value] = equal & -equal if equal else max(0, takes[value]) & ALL_CARDS


@compiled
def _best_take(table: int, value: int) -> int:
    equal = table & OF_VALUE[value]
    if equal:
        return equal & -equal
    takes = local(TAKES).takes
    write_takes(table & (1 << 4 * (value - 1)) - 1, takes)
    return takes[value]


@compiled
def describe_exchange(
    outlook: Outlook, table: int, total: int, hand: int, takes: Ints, row: Any
) -> None:
    """Fill `answers`, `replies` and `exchange`, for the table and hand that a move leaves.

    `takes` is that table's, and `total` its sum. `exchange` has the means, over the next seat's
    likely replies, of: its gain, this hand's best answer, whether this hand can then sweep, and
    whether the reply was itself a sweep.
    """
    scratch = local(_SCRATCH)
    for index in range(VALUES):
        row.answers[index] = row.replies[index] = 0
    for part in range(4):
        row.exchange[part] = 0
    if hand == 0:
        return
    for index in range(VALUES):
        scratch.appeal[index] = 0
    possible = 0
    for index in range(VALUES):
        if outlook.weights[1, index] > 0:
            possible |= 1 << index
            _try_reply(outlook, index + 1, takes[index + 1], table, total, hand, scratch)
            row.answers[index] = scratch.outcomes[index, 1]

    # The seat plays a value if it holds that one and none that appeals more.
    while possible:
        index = lowest(possible)
        possible &= possible - 1
        better = 0
        for other in range(VALUES):
            better |= (scratch.appeal[other] > scratch.appeal[index]) << other + 1
        chance = next_holds_any(outlook, better | 2 << index) - next_holds_any(outlook, better)
        row.replies[index] = 2 * chance
        for part in range(4):
            row.exchange[part] += row.replies[index] * scratch.outcomes[index, part]


@inlined
def _try_reply(
    outlook: Outlook, value: int, taken: int, table: int, total: int, hand: int, scratch: Any
) -> None:
    """The next seat plays a card of this value, plain if one is left, and takes `taken`."""
    card = 1 << highest(outlook.elsewhere & OF_VALUE[value])
    left, total = (table ^ taken, total - value) if taken else (table | card, total + value)
    gain = worth(taken | card) + POINT * (left == 0) if taken else -worth(card) // 2
    sweepers = OF_VALUE[total] if total <= VALUES else 0
    fear = SWEEP_FEAR * count(hand) * count((outlook.elsewhere | hand) & sweepers & ~card)
    scratch.appeal[value - 1] = (gain - fear) * VALUES - value  # Ties go to the lowest value.

    outcome = scratch.outcomes[value - 1]
    outcome[0] = gain / POINT
    outcome[1] = _best_answer(outlook, left, total, hand)
    outcome[2] = hand & sweepers != 0
    outcome[3] = left == 0


@inlined
def _best_answer(outlook: Outlook, table: int, total: int, hand: int) -> float:
    """The most that a card gains, less what it exposes, plus what it leaves for the other card."""
    possible = sums_of(table)
    best, cards = -np.inf, hand
    while cards:
        card, value = cards & -cards, value_of(lowest(cards))
        cards ^= card
        taken = _best_take(table, value) if possible >> value & 1 else 0
        left = table ^ taken if taken else table | card
        left_total = total - value if taken else total + value
        score = worth(taken | card) + POINT * (left == 0) if taken else -LAID_SHARE * worth(card)

        sums = sums_of(left) if taken else (possible | (possible | 1) << value) & _VALUE_BITS
        score -= EXPOSED_SHARE * worth(left) * next_holds_any(outlook, sums)
        if 0 < left_total <= VALUES:
            score -= POINT * outlook.next_holds[left_total - 1]
        other = hand ^ card
        if other and sums >> value_of(lowest(other)) & 1:
            equal = left & OF_VALUE[value_of(lowest(other))]
            score += LATER_SHARE * (worth(other | equal & -equal) + LATER_WORTH)
        best = max(best, score)
    return best / POINT
