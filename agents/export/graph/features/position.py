"""The twin of the block `position`."""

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
    cards_of,
    floats,
    parts_of,
    total,
)
from shkobba_agents.export.graph.features.estimates import WORTH, best_takes, best_worths
from shkobba_agents.export.graph.features.hands import Outlook, guess_hands
from shkobba_agents.export.graph.features.replies import describe_exchange
from shkobba_agents.features.estimates import DINARI, KARTA, MAJORITY, POINT, TIE
from shkobba_agents.features.position import FEATURES, NEAR, WIN_BY_TWO_HORIZON
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.encoding.actions import KEEP_ACTION, THROW_ACTION
from shkobba_env.encoding.observations import SCORE_SCALE, SHKOBBA_SCALE
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS

_RACED = torch.stack([torch.ones(DECK_SIZE), DIAMOND, VALUE.eq(7), VALUE.eq(6), HAYYA], dim=1)
_KARTA, _DINARI, _MAJORITY, _TIE = map(floats, (KARTA, DINARI, MAJORITY, TIE))
_OWN_SIDE, _OWN_LESS_OTHER = floats([1, 0]), floats([[1], [-1]])
_EVERY_VALUE = torch.eye(VALUES)


def position_features(
    observations: Tensor, reading: Tensor, actions: Tensor, rules: Parts
) -> Tensor:
    """The features `(rows, size)`, from an observation, a reading and a legal action a row.

    `rules` has each option by name, `(rows, 1)`, since an observation does not show them all.
    """
    seen = parts_of(observations)
    outlook = guess_hands(seen, reading)
    card, taken = cards_of(actions)
    card = card * (1 - seen["at_cut"])
    captures = taken.amax(1, keepdim=True)
    won, laid = taken + card * captures, card * (1 - captures)
    hand = seen["hand"] - card + seen["cut_card"] * (actions == KEEP_ACTION)[:, None]
    table = seen["table"] - taken + laid + seen["cut_card"] * (actions == THROW_ACTION)[:, None]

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


def _look_up(race: Tensor, counts: Tensor) -> Tensor:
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
    cards, diamonds, sevens, sixes, hayya = (piles @ _RACED).unbind(2)  # each (rows, sides)
    shkobbas = seen["shkobbas"] * SHKOBBA_SCALE + shkobba * _OWN_SIDE
    barmila = _look_up(_MAJORITY, sevens) + _look_up(_TIE, sevens) * _look_up(_MAJORITY, sixes)
    points = _joined(_look_up(_KARTA, cards), _look_up(_DINARI, diamonds), barmila, _lead(hayya))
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
