"""The twin of `features/replies.py`: the next seat's reply, and the answer to it."""

import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    DIAMOND,
    EACH_VALUE,
    VALUE,
    Parts,
    capturing_values,
    floats,
    lowest_alike,
    total,
)
from shkobba_agents.export.graph.features.estimates import WORTH, best_takes, best_worths
from shkobba_agents.export.graph.features.hands import Outlook
from shkobba_agents.features.estimates import POINT
from shkobba_agents.features.replies import (
    EXPOSED_SHARE,
    LAID_SHARE,
    LATER_SHARE,
    LATER_WORTH,
    SWEEP_FEAR,
)
from shkobba_env.engine.cards import VALUES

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
