"""A rough look past a move: the next seat's reply with each value, and this hand's answer to it.

A network is poor at sums of sums, so this does them for it. The weights are guesses, which the
network learns to correct.
"""

from typing import Any

import numpy as np

from shkobba_agents.features.by_value import WIDTH, by_value, lanes, sums_over, write_ten
from shkobba_agents.features.estimates import POINT, worth
from shkobba_agents.features.hands import Outlook, first_choices, holds, weights_of
from shkobba_env.engine.cards import ALL_CARDS, DECK_SIZE, OF_VALUE, VALUES, value_of
from shkobba_env.engine.compiler import compiled, count, highest, inlined, local, lowest
from shkobba_env.engine.compiler.vectors import at_least, store, total, where
from shkobba_env.engine.moves import GROUPS, WAYS, sums_of, values_in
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

TAKES = record(("takes", np.int64, VALUES + 1))

_LINES = record(
    # By the value of the next seat's reply.
    ("appeals", np.float32, WIDTH),  # to the next seat
    ("gains", np.float32, WIDTH),
    ("sums", np.float32, WIDTH),  # the sum of the table that it leaves
    ("tables", np.int64, WIDTH),
    ("possible", np.int32, WIDTH),  # the table's `sums_of`
    # Likewise, after this hand has answered with one of its cards.
    ("scores", np.float32, WIDTH),
    ("exposed", np.float32, WIDTH),  # the worth of the table
    ("captors", np.int32, WIDTH),  # the values that could capture on it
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


@inlined
def _best_take(table: int, value: int) -> int:
    """One value's entry of `write_takes`, which is quick where it has no choice."""
    ways = int(WAYS[np.uint64(values_in(table)), np.uint64(value)])
    if count(values_in(table)) == count(table) and count(ways) == 1:
        return table & GROUPS[np.uint64(value), np.uint64(lowest(ways))]
    takes = local(TAKES).takes
    write_takes(table & (1 << 4 * value) - 1, takes)
    return takes[value]


@compiled
def describe_exchange(
    outlook: Outlook, table: int, table_sum: int, hand: int, takes: Ints, row: Any
) -> None:
    """Fill `answers`, `replies` and `exchange`, for the table and hand that a move leaves.

    `takes` is that table's, and `table_sum` its sum. `exchange` has the means, over the next seat's
    likely replies, of: its gain, this hand's best answer, whether this hand can then sweep, and
    whether the reply was itself a sweep.
    """
    lines = local(_LINES)
    for numbers in (lines.appeals, lines.gains, lines.sums, lines.scores, lines.exposed):
        store(numbers, 0, by_value(0))
    possible = left = (weights_of(outlook, 1) > 0) * (hand != 0)
    while left:
        value, left = lowest(left) + 1, left & left - 1
        _try_reply(outlook, value, takes[value], table, table_sum, hand, lines)
    answers, can_sweep, cards = by_value(0) - np.inf, 0, hand
    while cards:
        card, cards, left = lowest(cards), cards & cards - 1, possible
        while left:
            _try_answer(outlook, lowest(left), card, hand, lines)
            left &= left - 1
        taken = holds(outlook, 1, sums_over(lanes(lines.captors, 0), outlook.weights[1]))
        scores = lanes(lines.scores, 0) - EXPOSED_SHARE * lanes(lines.exposed, 0) * taken
        answers = at_least(answers, scores)
        can_sweep |= lanes(lines.sums, 0) == value_of(card)

    replies = 2 * first_choices(outlook, 1, lines.appeals, possible)
    answers = where(possible, answers / POINT, 0)
    write_ten(row.replies, 0, replies)
    write_ten(row.answers, 0, answers)
    row.exchange[0] = total(replies * lanes(lines.gains, 0)) / POINT
    row.exchange[1] = total(replies * answers)
    row.exchange[2] = total(where(can_sweep, replies, 0))
    row.exchange[3] = total(where(lanes(lines.sums, 0) == 0, replies, 0))


@inlined
def _try_reply(
    outlook: Outlook, value: int, taken: int, table: int, table_sum: int, hand: int, lines: Any
) -> None:
    """The next seat plays a card of this value, plain if one is left, and takes `taken`."""
    card, lane = 1 << highest(outlook.elsewhere & OF_VALUE[value]), np.uint64(value - 1)
    left = table ^ taken if taken else table | card
    table_sum += -value if taken else value
    gain = worth(taken | card) + POINT * (left == 0) if taken else -worth(card) // 2
    sweepers = OF_VALUE[table_sum] if table_sum <= VALUES else 0
    fear = SWEEP_FEAR * count(hand) * count((outlook.elsewhere | hand) & sweepers & ~card)
    lines.appeals[lane], lines.gains[lane] = gain - fear, gain
    lines.tables[lane], lines.sums[lane] = left, table_sum
    lines.possible[lane] = sums_of(left)


@inlined
def _try_answer(outlook: Outlook, reply: int, card: int, hand: int, lines: Any) -> None:
    """What a card gains after a reply, less the risk of a sweep, plus what it leaves the other."""
    lane, value, played = np.uint64(reply), value_of(card), 1 << card
    table, table_sum = lines.tables[lane], int(lines.sums[lane])
    possible = lines.possible[lane]
    taken = _best_take(table, value) if possible >> value & 1 else 0
    left = table ^ taken if taken else table | played
    table_sum += -value if taken else value
    score = worth(taken | played) + POINT * (left == 0) if taken else -LAID_SHARE * worth(played)
    if 0 < table_sum <= VALUES:
        score -= POINT * outlook.next_holds[np.uint64(table_sum - 1)]
    sums = sums_of(left) if taken else possible | (possible | 1) << value
    other = hand ^ played
    if other and sums >> value_of(lowest(other)) & 1:
        equal = left & OF_VALUE[value_of(lowest(other))]
        score += LATER_SHARE * (worth(other | equal & -equal) + LATER_WORTH)
    lines.scores[lane], lines.exposed[lane], lines.captors[lane] = score, worth(left), sums >> 1
