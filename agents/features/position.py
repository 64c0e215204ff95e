"""The block `position`: the position after a move, as the moving seat can know it."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.blocks import Block
from shkobba_agents.features.by_value import WIDTH, by_value, lanes, write_ten
from shkobba_agents.features.estimates import (
    A_CARD,
    A_DIAMOND,
    A_SEVEN,
    A_SIX,
    DINARI,
    KARTA,
    POINT,
    expected,
    expected_barmila,
    worth,
)
from shkobba_agents.features.hands import (
    OUTLOOK,
    Outlook,
    first_choices,
    guess_hands,
    holds,
    next_holds_any,
    weights_of,
)
from shkobba_agents.features.replies import TAKES, describe_exchange, write_takes
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.engine.cards import (
    ALL_CARDS,
    DIAMONDS,
    OF_VALUE,
    SEVEN_OF_DIAMONDS,
    VALUES,
    value_of,
)
from shkobba_env.engine.compiler import assign, compiled, count, inlined, kernel, local, lowest
from shkobba_env.engine.compiler.vectors import Vector, at_least, store, total, where
from shkobba_env.engine.moves import KEEP, card_of, taken_by
from shkobba_env.engine.records import (
    HAND_SIZE,
    NOBODY,
    UNDECIDED,
    Floats,
    Ints,
    Records,
    State,
    record,
)
from shkobba_env.engine.rounds import hand_size, is_shkobba, seat_after
from shkobba_env.engine.views import unseen_by

WIN_BY_TWO_HORIZON = 3
"""See `_target_told`."""

NEAR = 5
"""The points that a side still needs are told exactly below this."""

_SIZES = {
    # By value.
    "table": VALUES,
    "table_diamonds": VALUES,
    "hand": VALUES,
    "hand_diamonds": VALUES,
    "unseen": VALUES,
    "unseen_diamonds": VALUES,
    "next_holds": VALUES,  # the chance that the next seat holds the value
    "gains": VALUES,  # what the value would gain on the table left
    "threats": VALUES,  # the product of the two
    "replies": VALUES,  # twice the chance that the next seat replies with the value
    "answers": VALUES,  # what this hand's best answer to that would be worth
    # The move, and what may follow.
    "move": 4,  # its gain, whether it captures, whether it is a shkobba, the hand's worth
    "layout": 3,  # the table's size and sum, and whether it is empty
    "reply": 4,  # the next seat's expected best gain; its chance to capture, sweep, use a seven
    "follow_up": 3,  # the hand's best gain, its cards that can capture, whether it can sweep
    "bait": 2,  # the chance of a sweep for this hand after the next seat lays; after it captures
    "exchange": 4,  # see replies.py
    # The races. Pairs are this side's, then the other's.
    "margin": 1,  # the expected margin, which is also the critic's first guess
    "points": 5,  # its parts: karta, dinari, barmila, hayya, shkobbas
    "leads": 2,  # in cards and in diamonds
    "sevens": 2,
    "sixes": 2,
    "ten_diamonds": 2,  # how near, while it is possible
    "last_capturer": 1,
    # The moment.
    "stage": 4,  # the deck's size; whether this is the cut, the last deal but one, the last
    "hand_size": HAND_SIZE,
    "place": 2,  # whether this seat is the first of a deal to play, and the last
    "options": 2,  # last_card_shkobba; whether some of the next seat's moves are unknown
    "match": 4,  # whether the match counts, the lead, the points that each side needs
    "near": 2 * NEAR,  # by side: whether it needs at most 0, 1, … points
    # With four players only.
    "others_hold": 2 * VALUES,  # as next_holds, for the partner and the previous seat
    "others_reply": 2,
    "third": 1,  # whether this seat is the starter's partner
}
FEATURES = np.dtype([(name, np.float32, (size,)) for name, size in _SIZES.items()])
Features: TypeAlias = Any


@kernel
def _write_all(states: Records, reading: Floats, starts: Ints, moves: Ints, rows: Records) -> None:
    for turn in range(len(states)):
        _write_turn(states[turn], reading[turn], moves, starts[turn], starts[turn + 1], rows)


BLOCK = Block(FEATURES, _write_all)


@compiled
def _write_turn(
    state: State, reading: Floats, moves: Ints, start: int, stop: int, rows: Records
) -> None:
    """Fill one FEATURES record for each of `moves[start:stop]`, which are the moving seat's."""
    outlook, shared = local(OUTLOOK), local(FEATURES)
    guess_hands(state, reading, outlook)
    _describe_turn(state, outlook, shared)
    seat = state.turn
    for index in range(start, stop):
        move, row = moves[index], rows[index]
        assign(row, shared)
        if state.cut_choice == UNDECIDED:
            card, taken = 1 << state.cut_card, 0
            hand, table = (card, 0) if move == KEEP else (0, card)
            row.move[0] = 0
        else:
            card, taken = 1 << card_of(move), taken_by(move)
            hand = state.hands[seat] ^ card
            table = state.table ^ taken if taken else state.table | card
            row.move[0] = (worth(card | taken) if taken else -worth(card)) / POINT
        shkobba = is_shkobba(state, move)
        row.move[1] = taken != 0
        row.move[2] = shkobba
        row.move[3] = worth(hand) / POINT
        _count_values(hand, row.hand, row.hand_diamonds)
        _describe_table(state, outlook, table, hand, row)
        _describe_races(state, card | taken if taken else 0, shkobba, row)


@inlined
def _count_values(cards: int, counts: Floats, diamonds: Floats) -> None:
    write_ten(counts, 0, 0.5 * by_value(cards))
    write_ten(diamonds, 0, by_value(cards & DIAMONDS))


@compiled
def _describe_turn(state: State, outlook: Outlook, row: Features) -> None:
    seat, players = state.turn, state.rules.players
    _count_values(unseen_by(state, seat), row.unseen, row.unseen_diamonds)
    write_ten(row.next_holds, 0, lanes(outlook.next_holds, 0))
    for other in range(2):
        held = by_value(0)
        if players > 2:
            held = holds(outlook, 2 + other, weights_of(outlook, 2 + other))
        write_ten(row.others_hold, other * VALUES, held)

    row.stage[0] = state.deck_size / 32
    row.stage[1] = state.cut_choice == UNDECIDED
    row.stage[2] = state.deck_size == HAND_SIZE * players
    row.stage[3] = state.deck_size == 0
    for index in range(HAND_SIZE):
        row.hand_size[index] = count(state.hands[seat]) == index + 1
    place = seat_after(state, seat, -state.starter)
    row.place[0] = place == 0
    row.place[1] = place == players - 1
    row.third[0] = place == 2
    following = seat_after(state, seat, 1)
    accounted_for = hand_size(state, following) + count(state.clues.played[following])
    row.options[0] = state.rules.last_card_shkobba
    row.options[1] = state.in_hands > 0 and accounted_for < HAND_SIZE


_BY_VALUE = record(("numbers", np.float32, WIDTH))
_VALUES = np.arange(1, WIDTH + 1, dtype=np.float32)
_PLAIN_WORTHS = (A_CARD + A_SIX * (_VALUES == 6) + A_SEVEN * (_VALUES == 7)).astype("f4") / POINT
_DIAMOND_WORTHS = (A_DIAMOND + POINT * (_VALUES == 7)).astype("f4") / POINT


@compiled
def _describe_table(state: State, outlook: Outlook, table: int, hand: int, row: Features) -> None:
    _count_values(table, row.table, row.table_diamonds)
    table_sum = 0
    for value in range(1, VALUES + 1):
        table_sum += value * count(table & OF_VALUE[value])
    row.layout[0] = min(count(table), 12) / 4
    row.layout[1] = min(table_sum, 40) / 20
    row.layout[2] = table == 0
    takes, worths = local(TAKES).takes, local(_BY_VALUE).numbers
    write_takes(table, takes)
    store(worths, 0, by_value(0))
    for value in range(1, VALUES + 1):
        worths[value - 1] = worth(takes[value]) + POINT * (value == table_sum)
    describe_exchange(outlook, table, table_sum, hand, takes, row)
    gains = lanes(worths, 0) / POINT
    write_ten(row.gains, 0, gains)
    _describe_threats(state, outlook, gains, table_sum, row)
    _describe_follow_up(outlook, gains > 0, table_sum, hand, row)


@inlined
def _describe_threats(
    state: State, outlook: Outlook, gains: Vector, table_sum: int, row: Features
) -> None:
    captors, appeals = gains > 0, local(_BY_VALUE).numbers
    write_ten(row.threats, 0, gains * lanes(outlook.next_holds, 0))
    row.reply[1] = next_holds_any(outlook, captors)
    row.reply[2] = outlook.next_holds[table_sum - 1] if 0 < table_sum <= VALUES else 0
    row.reply[3] = outlook.next_holds[7 - 1] * (captors >> 7 - 1 & 1)

    # The mean of each seat's best gain, with the card that it plays.
    diamonds = by_value(outlook.elsewhere & DIAMONDS) / at_least(by_value(outlook.elsewhere), 1)
    gains = gains + lanes(_PLAIN_WORTHS, 0) + diamonds * lanes(_DIAMOND_WORTHS, 0)
    store(appeals, 0, gains)
    row.reply[0] = total(gains * first_choices(outlook, 1, appeals, captors))
    for other in range(2):
        row.others_reply[other] = 0
        if state.rules.players > 2:
            chances = first_choices(outlook, 2 + other, appeals, captors)
            row.others_reply[other] = total(gains * chances)


@inlined
def _describe_follow_up(
    outlook: Outlook, captors: int, table_sum: int, hand: int, row: Features
) -> None:
    row.follow_up[2] = 0 < table_sum <= VALUES and hand & OF_VALUE[table_sum] != 0
    best, captures, baits = 0.0, 0, 0  # A bait is a value after which this hand could sweep.
    sums_after = table_sum + where(captors, -1 * lanes(_VALUES, 0), lanes(_VALUES, 0))
    while hand:
        card, value, hand = hand & -hand, value_of(lowest(hand)), hand & hand - 1
        can_capture = captors >> value - 1 & 1
        best = max(best, can_capture * (row.gains[value - 1] + worth(card) / POINT))
        captures, baits = captures + can_capture, baits | (sums_after == value)
    row.follow_up[0], row.follow_up[1] = best, captures
    row.bait[0] = next_holds_any(outlook, baits & ~captors)
    row.bait[1] = next_holds_any(outlook, baits & captors)


@compiled
def _target_told(state: State) -> int:
    """The target of a plain match that asks about as much of this round as the real match does.

    These features know only matches that any lead wins. With about four points in a round, winning
    by two from a close score is much like being the first to get three more than the lower score.
    """
    if state.rules.win_by == 1 or state.rules.target == ROUND_ONLY:
        return state.rules.target
    return max(state.rules.target, min(state.scores[0], state.scores[1]) + WIN_BY_TWO_HORIZON)


_PAIR = record(("piles", np.int64, 2))


@compiled
def _describe_races(state: State, won: int, shkobba: bool, row: Features) -> None:
    side, target = state.turn & 1, _target_told(state)
    piles = local(_PAIR).piles  # This side's, then the other's.
    piles[0], piles[1] = state.piles[side] | won, state.piles[1 - side]
    row.points[0] = expected(KARTA, piles[0], piles[1], ALL_CARDS)
    row.points[1] = expected(DINARI, piles[0], piles[1], DIAMONDS)
    row.points[2] = expected_barmila(piles[0], piles[1])
    row.points[3] = count(piles[0] & SEVEN_OF_DIAMONDS) - count(piles[1] & SEVEN_OF_DIAMONDS)
    shkobbas = state.shkobbas[side] + shkobba - state.shkobbas[1 - side]
    row.points[4] = shkobbas / 4
    row.margin[0] = row.points[0] + row.points[1] + row.points[2] + row.points[3] + shkobbas
    row.leads[0] = (count(piles[0]) - count(piles[1])) / 10
    row.leads[1] = (count(piles[0] & DIAMONDS) - count(piles[1] & DIAMONDS)) / 4
    if won or state.last_capturer == side:
        row.last_capturer[0] = 1
    else:
        row.last_capturer[0] = 0 if state.last_capturer == NOBODY else -1

    for_match = target != ROUND_ONLY
    lead = 0
    for whose in range(2):
        pile = piles[whose]
        row.sevens[whose] = count(pile & OF_VALUE[7]) / 2
        row.sixes[whose] = count(pile & OF_VALUE[6]) / 2
        possible = state.rules.ten_diamonds_wins and not piles[1 - whose] & DIAMONDS
        row.ten_diamonds[whose] = possible * (count(pile & DIAMONDS) / 8) ** 2
        needed = (
            max(0, target - state.scores[side ^ whose])
            - state.shkobbas[side ^ whose]
            - (shkobba and whose == 0)
            - count(pile & SEVEN_OF_DIAMONDS)
        )
        lead += needed if whose else -needed
        row.match[2 + whose] = for_match * max(0, 16 - needed) / 16
        for points in range(NEAR):
            row.near[whose * NEAR + points] = for_match and needed <= points
    row.match[0] = for_match
    row.match[1] = for_match * min(12, max(-12, lead)) / 6
