"""The twin of the block `position`, with that of `features/replies.py`."""

from typing import NamedTuple

import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    DIAMOND,
    DIAMOND_BY_VALUE,
    EACH_VALUE,
    HAYYA,
    VALUE,
    Parts,
    capturing_values,
    cards_of,
    floats,
    lowest_alike,
    parts_of,
    total,
)
from shkobba_agents.export.graph.features.hands import (
    WORTH,
    Outlook,
    best_takes,
    best_worths,
    guess_hands,
)
from shkobba_agents.features.estimates import DINARI, KARTA, MAJORITY, POINT, TIE
from shkobba_agents.features.position import FEATURES, NEAR, WIN_BY_TWO_HORIZON
from shkobba_agents.features.replies import (
    EXPOSED_SHARE,
    LAID_SHARE,
    LATER_SHARE,
    LATER_WORTH,
    SWEEP_FEAR,
)
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.encoding.actions import KEEP_ACTION, THROW_ACTION
from shkobba_env.encoding.observations import SCORE_SCALE, SHKOBBA_SCALE
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS

RACED = torch.stack([torch.ones(DECK_SIZE), DIAMOND, VALUE.eq(7), VALUE.eq(6), HAYYA], dim=1)
_KARTA, _DINARI, _MAJORITY, _TIE = map(floats, (KARTA, DINARI, MAJORITY, TIE))
_OWN_SIDE, _OWN_LESS_OTHER = floats([1, 0]), floats([[1], [-1]])
_EVERY_VALUE = torch.eye(VALUES)


class Moves(NamedTuple):
    """Each row's legal action, as sets of cards, with what its seat knows."""

    seen: Parts
    rules: Parts  # each option, (rows, 1), since an observation does not show them all
    outlook: Outlook
    captures: Tensor  # (rows, 1): 0 or 1
    won: Tensor  # the cards that go to the pile
    laid: Tensor
    hand: Tensor  # after the move
    table: Tensor  # after the move

    @classmethod
    def of(cls, observations: Tensor, reading: Tensor, actions: Tensor, rules: Parts) -> "Moves":
        seen = parts_of(observations)
        card, taken = cards_of(actions)
        card, captures = card * (1 - seen["at_cut"]), taken.amax(1, keepdim=True)
        won, laid = taken + card * captures, card * (1 - captures)
        hand = seen["hand"] - card + seen["cut_card"] * (actions == KEEP_ACTION)[:, None]
        table = seen["table"] - taken + laid + seen["cut_card"] * (actions == THROW_ACTION)[:, None]
        return cls(seen, rules, guess_hands(seen, reading), captures, won, laid, hand, table)


def position_features(moves: Moves) -> Tensor:
    seen, rules, outlook, captures, won, laid, hand, table = moves
    last_card = (total(seen["unseen"]) + total(hand)) == 0
    counts = (seen["rules"][:, 1:2] > 0) | ~last_card
    shkobba = captures * (counts & (total(table) == 0))
    worths = torch.stack([won - laid, hand], dim=1) @ WORTH / POINT
    features = {
        "move": torch.cat([worths[:, :1], captures, shkobba, worths[:, 1:]], dim=1),
        **_count_values("hand", hand),
        **_describe_turn(seen),
        **_describe_table(outlook, table, hand),
        **_describe_races(seen, won, captures, shkobba, rules["win_by"]),
    }
    return torch.cat([features[name] for name in FEATURES.names or ()], dim=1)


def _joined(*columns: Tensor) -> Tensor:
    return torch.cat([column.float() for column in columns], dim=1)


def _count_values(name: str, cards: Tensor) -> Parts:
    return {name: cards @ BY_VALUE / 2, f"{name}_diamonds": cards @ DIAMOND_BY_VALUE}


def _describe_turn(seen: Parts) -> Parts:
    four_players, last_card_shkobba, _, _ = torch.split(seen["rules"], 1, dim=1)
    deck_size = (seen["deck_size"] * DECK_SIZE).round()
    deal_size = HAND_SIZE * (2 + 2 * four_players)
    first, last, third, _ = torch.split(seen["starter"], 1, dim=1)
    thirds_known = seen["hand_sizes"][:, 1:2] + total(seen["played"][:, :VALUES])
    unknown_moves = (1 - seen["at_cut"]) * ((thirds_known * HAND_SIZE).round() < HAND_SIZE)
    return {
        **_count_values("unseen", seen["unseen"]),
        "stage": _joined(deck_size / 32, seen["at_cut"], deck_size == deal_size, deck_size == 0),
        "hand_size": (total(seen["hand"]) == EACH_VALUE[:HAND_SIZE]).float(),
        "place": _joined(first, last),
        "third": third,
        "options": _joined(last_card_shkobba, unknown_moves),
    }


def _describe_table(outlook: Outlook, table: Tensor, hand: Tensor) -> Parts:
    size, table_sum = total(table), table @ VALUE[:, None]
    sweeps = (table_sum == EACH_VALUE).float()
    takes = best_takes(table, _EVERY_VALUE)
    gains = takes @ WORTH / POINT + sweeps
    captures = (gains > 0).float()

    own = hand @ BY_VALUE
    has = own.clamp(max=1)
    own_worth = best_worths(hand) / POINT
    left = table_sum + EACH_VALUE * (1 - 2 * captures)  # the table's sum after each value
    baits = ((left[..., None] == EACH_VALUE) * has[:, None]).sum(2)

    # Each value counts towards a seat's best gain where the seat holds it and none better.
    replies = captures * (gains + outlook.card_worth / POINT)
    ranked, order = replies.topk(VALUES)
    steps = ranked - torch.cat([ranked[:, 1:], torch.zeros_like(size)], dim=1)
    as_good = outlook.weights.gather(2, order[:, None].expand(-1, MAX_SEATS - 1, -1)).cumsum(2)
    value_sets = torch.stack([captures, baits * (1 - captures), baits * captures], dim=2)
    asked = torch.cat([outlook.weights, as_good, outlook.weights @ value_sets], dim=2)
    holds, holds_as_good, holds_any = torch.split(outlook.holds(asked), [VALUES, VALUES, 3], dim=2)
    expected_replies = (holds_as_good * steps[:, None]).sum(2)

    next_holds, next_holds_any = holds[:, 0], holds_any[:, 0]
    return {
        **_count_values("table", table),
        **describe_exchange(outlook, next_holds, table, hand, takes),
        "next_holds": next_holds,
        "others_hold": holds[:, 1:].flatten(1),
        "gains": gains,
        "threats": gains * next_holds,
        "layout": _joined(size.clamp(max=12) / 4, table_sum.clamp(max=40) / 20, size == 0),
        "reply": _joined(
            expected_replies[:, :1],
            next_holds_any[:, :1],
            total(next_holds * sweeps),
            (next_holds * captures)[:, 7 - 1 : 7],
        ),
        "others_reply": expected_replies[:, 1:],
        "follow_up": _joined(
            (has * captures * (gains + own_worth)).amax(1, keepdim=True),
            total(own * captures),
            total(has * sweeps),
        ),
        "bait": next_holds_any[:, 1:],
    }


def look_up(race: Tensor, counts: Tensor) -> Tensor:
    """A race table's entry `(rows, 1)` for this side's count and the other's."""
    places = (counts[:, 0] * race.shape[1] + counts[:, 1]).long()
    return race.flatten().index_select(0, places)[:, None]


def _lead(counts: Tensor) -> Tensor:
    return counts @ _OWN_LESS_OTHER


def _points_to_target(seen: Parts, win_by: Tensor) -> Tensor:
    """`(rows, sides)`: how far each score is from the target that `_target_told` gives."""
    scores, target = seen["scores"] * SCORE_SCALE, seen["target"] * SCORE_SCALE
    by_two = target.maximum(scores.amin(1, keepdim=True) + WIN_BY_TWO_HORIZON)
    return torch.where(win_by > 1, by_two, target) - scores


def _describe_races(
    seen: Parts, won: Tensor, captures: Tensor, shkobba: Tensor, win_by: Tensor
) -> Parts:
    piles = torch.stack([seen["own_pile"] + won, seen["other_pile"]], dim=1)
    cards, diamonds, sevens, sixes, hayya = (piles @ RACED).unbind(2)  # each (rows, sides)
    shkobbas = seen["shkobbas"] * SHKOBBA_SCALE + shkobba * _OWN_SIDE
    barmila = look_up(_MAJORITY, sevens) + look_up(_TIE, sevens) * look_up(_MAJORITY, sixes)
    points = _joined(look_up(_KARTA, cards), look_up(_DINARI, diamonds), barmila, _lead(hayya))
    all_so_far = diamonds == total(diamonds)

    for_match = (seen["target"] != ROUND_ONLY).float()
    needed = _points_to_target(seen, win_by) - shkobbas - hayya
    match = _joined(-_lead(needed).clamp(-12, 12) / 6, (16 - needed).relu() / 16)
    near = needed[..., None] <= torch.arange(NEAR, dtype=torch.float32)
    return {
        "margin": total(points) + _lead(shkobbas),
        "points": _joined(points, _lead(shkobbas) / 4),
        "leads": _joined(_lead(cards) / 10, _lead(diamonds) / 4),
        "sevens": sevens / 2,
        "sixes": sixes / 2,
        "ten_diamonds": seen["rules"][:, 3:] * all_so_far * (diamonds / 8) ** 2,
        "last_capturer": torch.where(captures > 0, 1.0, _lead(seen["last_capturer"])),
        "match": _joined(for_match, for_match * match),
        "near": for_match * near.flatten(1),
    }


_DIAMONDS = (BY_VALUE.T * DIAMOND).contiguous()  # (VALUES, 40): each value's diamond
_PLAIN_CARDS = _DIAMONDS.roll(1, dims=1)
_PLAIN_BY_VALUE = BY_VALUE - _DIAMONDS.T
_FIRST_AND_SECOND = floats([[1], [2]])
_ITSELF = torch.eye(VALUES)
_NEVER = -1e6


def describe_exchange(
    outlook: Outlook, next_holds: Tensor, table: Tensor, hand: Tensor, takes: Tensor
) -> Parts:
    """The features `replies`, `answers` and `exchange`, for the table and hand that a move leaves.

    `takes`, `(rows, VALUES, 40)`, has the cards that each value would take from that table. The
    tensors in this function are `(rows, the reply's value, …)`.
    """
    plain_left = (outlook.elsewhere @ _PLAIN_BY_VALUE > 0)[..., None]
    card = torch.where(plain_left, _PLAIN_CARDS, _DIAMONDS)
    left, captures, gain = _play(table[:, None], card, takes)
    gain = torch.where(captures, gain, (-(card @ WORTH) / 2).floor())

    sweeping = ((left @ VALUE)[..., None] == EACH_VALUE).float()
    sweepers = (sweeping * (((outlook.elsewhere + hand) @ BY_VALUE)[:, None] - _ITSELF)).sum(2)
    appeal = (gain - SWEEP_FEAR * total(hand) * sweepers) * VALUES - EACH_VALUE

    # The seat plays a value if it holds that one and none that appeals more.
    weights = outlook.weights[:, 0]
    better = ((appeal[:, None] > appeal[..., None]) * weights[:, None]).sum(2)
    possible = (weights > 0) & (total(hand) > 0)
    replies = 2 * possible * (outlook.next_holds(better + weights) - outlook.next_holds(better))

    answers = possible * _best_answer(outlook, next_holds, left, hand)
    can_sweep = (sweeping * (hand @ BY_VALUE)[:, None]).sum(2).clamp(max=1)
    outcomes = torch.stack([gain / POINT, answers, can_sweep, (left.sum(2) == 0).float()], dim=2)
    exchange = (replies[:, None] @ outcomes)[:, 0]
    return {"replies": replies, "answers": answers, "exchange": exchange}


def _play(table: Tensor, card: Tensor, taken: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The table left, whether the card captures, and what it gains if it does."""
    captures = taken.sum(-1) > 0
    left = table - taken + card * ~captures[..., None]
    return left, captures, (taken + card) @ WORTH + POINT * (left.sum(-1) == 0)


def _best_answer(outlook: Outlook, next_holds: Tensor, tables: Tensor, hand: Tensor) -> Tensor:
    """`(rows, VALUES)`: what this hand's best card is worth on the table that each reply leaves.

    The tensors in this function are `(rows, the reply's value, 2, …)`, since a move leaves at most
    two cards in the hand.
    """
    hand = lowest_alike(hand)
    cards = (hand[:, None] * (hand.cumsum(1)[:, None] == _FIRST_AND_SECOND))[:, None]
    values, worths = cards @ BY_VALUE, cards @ WORTH
    left, captures, gain = _play(tables[:, :, None], cards, best_takes(tables, values))
    score = torch.where(captures, gain, -LAID_SHARE * worths)

    sums = capturing_values(left)
    exposed = (sums * outlook.weights[:, None, :1]).sum(3)
    exposed = outlook.next_holds(exposed.flatten(1)).view_as(score)
    swept = (((left @ VALUE)[..., None] == EACH_VALUE) * next_holds[:, None, None]).sum(3)
    other_takes = best_worths(left) + worths.flip(2)[..., None] + LATER_WORTH
    later = (values.flip(2) * sums * other_takes).sum(3)
    score = score - EXPOSED_SHARE * (left @ WORTH) * exposed - POINT * swept + LATER_SHARE * later
    return torch.where(worths > 0, score, _NEVER).amax(2) / POINT
