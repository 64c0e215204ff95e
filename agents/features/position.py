"""The block `position`: the position after a move, as the moving seat can know it."""

from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.features.blocks import Block
from shkobba_agents.features.estimates import (
    DINARI,
    KARTA,
    POINT,
    expected,
    expected_barmila,
    worth,
)
from shkobba_agents.features.hands import OUTLOOK, Outlook, guess_hands, holds
from shkobba_agents.features.replies import TAKES, describe_exchange, write_takes
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.engine.cards import ALL_CARDS, DIAMONDS, OF_VALUE, SEVEN_OF_DIAMONDS, VALUES
from shkobba_env.engine.compiler import assign, compiled, count, kernel, local, lowest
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


@compiled
def _count_values(cards: int, counts: Floats, diamonds: Floats) -> None:
    for index in range(VALUES):
        counts[index] = count(cards >> 4 * index & 0b1111) / 2
        diamonds[index] = cards >> 4 * index & 1


@compiled
def _describe_turn(state: State, outlook: Outlook, row: Features) -> None:
    seat, players = state.turn, state.rules.players
    _count_values(unseen_by(state, seat), row.unseen, row.unseen_diamonds)
    for index in range(VALUES):
        row.next_holds[index] = outlook.next_holds[index]
        for other in range(2):
            row.others_hold[other * VALUES + index] = (
                holds(outlook, 2 + other, outlook.weights[2 + other, index]) if players > 2 else 0
            )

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


@compiled
def _expected_reply(outlook: Outlook, ahead: int, gains: Floats) -> float:
    """The mean of a seat's best gain: each value counts where the seat holds it and none better."""
    mean = better = held_before = 0.0
    left = 0
    for index in range(VALUES):
        left |= (gains[index] > 0) << index
    while left:
        top, top_gain, rest = 0, 0.0, left
        while rest:
            index = lowest(rest)
            rest &= rest - 1
            gain = gains[index] + outlook.card_worth[index] / POINT
            if gain > top_gain:
                top, top_gain = index, gain
        left ^= 1 << top
        better += outlook.weights[ahead, top]
        held = holds(outlook, ahead, better)
        mean += top_gain * (held - held_before)
        held_before = held
    return mean


@compiled
def _describe_table(state: State, outlook: Outlook, table: int, hand: int, row: Features) -> None:
    _count_values(table, row.table, row.table_diamonds)
    total = 0
    for value in range(1, VALUES + 1):
        total += value * count(table & OF_VALUE[value])
    row.layout[0] = min(count(table), 12) / 4
    row.layout[1] = min(total, 40) / 20
    row.layout[2] = table == 0
    takes = local(TAKES).takes
    write_takes(table, takes)
    for value in range(1, VALUES + 1):
        row.gains[value - 1] = (worth(takes[value]) + POINT * (value == total)) / POINT
    describe_exchange(outlook, table, total, hand, takes, row)

    capturing = best_own = own_captures = bait_laid = bait_taken = 0.0
    for index in range(VALUES):
        value, gain, weight = index + 1, row.gains[index], outlook.weights[1, index]
        row.threats[index] = gain * row.next_holds[index]
        left = total - value if gain > 0 else total + value  # the table's sum after this value
        baited = weight * (0 < left <= VALUES and hand & OF_VALUE[left] != 0)
        if gain > 0:
            capturing += weight
            bait_taken += baited
            own = hand & OF_VALUE[value]
            if own:
                best_own = max(best_own, gain + worth(own & -own) / POINT)
                own_captures += count(own)
        else:
            bait_laid += baited

    sweepable = 0 < total <= VALUES
    row.reply[0] = _expected_reply(outlook, 1, row.gains)
    row.reply[1] = holds(outlook, 1, capturing)
    row.reply[2] = row.next_holds[total - 1] if sweepable else 0
    row.reply[3] = row.next_holds[7 - 1] * (row.gains[7 - 1] > 0)
    row.follow_up[0] = best_own
    row.follow_up[1] = own_captures
    row.follow_up[2] = sweepable and hand & OF_VALUE[total] != 0
    row.bait[0] = holds(outlook, 1, bait_laid)
    row.bait[1] = holds(outlook, 1, bait_taken)
    for other in range(2):
        four = state.rules.players > 2
        row.others_reply[other] = _expected_reply(outlook, 2 + other, row.gains) if four else 0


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
