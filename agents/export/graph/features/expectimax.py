"""The twin of `features/expectimax.py`. It goes through the lines breadth first."""

from math import log
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding

from shkobba_agents.export.graph.cards import EACH_VALUE, floats
from shkobba_agents.features import expectimax as look
from shkobba_agents.features.tables import HOLDS, MEMBERS, TAKES
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS

_HOLDS, _MEMBERS, _TAKES = floats(HOLDS).view(-1, 1), floats(MEMBERS), floats(TAKES)
_BITS, _ITSELF = 2 ** (EACH_VALUE - 1), torch.eye(VALUES)
_SEATS, _FIRST = floats(range(MAX_SEATS))[:, None], _ITSELF[0]
_NEVER = -1e6


class Lines(NamedTuple):
    """Where each line stands. A number is `(lines, 1)`, and a value is one-hot."""

    players: Tensor
    depth: Tensor
    last_deal: Tensor  # 0 or 1
    in_hands: Tensor
    ahead: Tensor  # the seat to move
    capturer: Tensor
    table: Tensor  # (lines, VALUES): counts, of two at most
    table_worths: Tensor  # (lines, VALUES)
    unseen: Tensor  # (lines, VALUES): counts
    unseen_worths: Tensor  # (lines, VALUES)
    public: Tensor  # (lines, VALUES): counts
    factors: Tensor  # (lines, MAX_SEATS, VALUES)
    hand: Tensor  # (lines, VALUES, VALUES): a value in each of the first places, then zeros
    hand_worths: Tensor  # (lines, VALUES): by place

    def held(self, in_hands: Tensor) -> Tensor:
        return torch.where(in_hands > 0, (in_hands / self.players).ceil(), HAND_SIZE)

    @property
    def side(self) -> Tensor:
        return 1 - 2 * self.ahead.fmod(2)

    @property
    def own_factors(self) -> Tensor:
        """Those of the seat to move."""
        return (self.factors * (self.ahead[..., None] == _SEATS)).sum(1)


def look_ahead(lines: Lines, moves: int = 0) -> Tensor:
    """`(lines, 1)`. Each has VALUES options: a value for another seat, a place in this hand."""
    if moves == look.DEPTH:
        return _leaf(lines)
    over, own = (lines.in_hands <= 0) | (lines.depth <= moves), lines.ahead == 0
    weights, kept = lines.hand.sum(2), None
    if moves < look.DEPTH - 1:  # The last move is this seat's, with two players or four.
        chances, kept = _choices(lines)
        weights = torch.where(own, weights, chances)
    weights = torch.where(over, _FIRST, weights)  # A line that is over goes on as it stands.

    parents, options = (weights > 0).nonzero().unbind(1)
    before = Lines(*(part.index_select(0, parents) for part in lines))
    if kept is not None:
        kept = kept.flatten(0, 1).index_select(0, parents * VALUES + options)
    goes_on = 1 - over.float().index_select(0, parents)
    gain, after = _play(before, embedding(options, _ITSELF) * goes_on, kept)
    results = (gain + look_ahead(after, moves + 1))[:, 0]
    results = torch.zeros_like(weights).index_put((parents, options), results)
    best = torch.where(weights > 0, results, _NEVER).amax(1, keepdim=True)
    return torch.where(own, best, _total(weights * results) / _total(weights))


def _total(values: Tensor) -> Tensor:
    return values.sum(-1, keepdim=True)


def _takes(tables: Tensor) -> Tensor:
    """`(…, VALUES, VALUES)`: the set that each value takes."""
    numbers = (tables.clamp(max=1) * _BITS).sum(-1).long()
    return embedding(embedding(numbers, _TAKES).long(), _MEMBERS)


def _play(lines: Lines, option: Tensor, kept: Tensor | None) -> tuple[Tensor, Lines]:
    """This side's gain, and the lines after a move. An option of all zeros changes nothing."""
    own, moved = (lines.ahead == 0).float(), _total(option)
    place, drawn = option * own, option * (1 - own)
    value = drawn + (place[..., None] * lines.hand).sum(1)
    worth = _total(drawn * lines.unseen_worths + place * lines.hand_worths)
    taken = (value[..., None] * _takes(lines.table)).sum(1)
    captures = taken.amax(1, keepdim=True)
    laid = value * (1 - captures)
    table = lines.table - taken + laid
    shkobba = (_total(table) == 0) & (lines.in_hands > lines.last_deal)
    gain = captures * (worth + _total(taken * lines.table_worths) + shkobba.float())
    factors = lines.factors
    if kept is not None:
        chose = (_total(drawn)[..., None] > 0) & (lines.ahead[..., None] == _SEATS)
        factors = torch.where(chose, kept[:, None], factors)
    return lines.side * gain, lines._replace(
        in_hands=lines.in_hands - moved,
        ahead=(lines.ahead + moved).fmod(lines.players),
        capturer=torch.where(captures > 0, lines.side, lines.capturer),
        table=table,
        table_worths=torch.where(laid > 0, worth, lines.table_worths),
        unseen=lines.unseen - drawn,
        factors=factors,
        hand=lines.hand * (1 - place[..., None]),
    )


def _holds(held: Tensor, pool: Tensor, wanted: Tensor) -> Tensor:
    places = (held * (DECK_SIZE + 1) + _total(pool)) * (DECK_SIZE + 1) + wanted
    return embedding(places.long(), _HOLDS)[..., 0]


def _sweeper(table: Tensor) -> Tensor:
    single = table.amax(-1, keepdim=True) < 2
    return ((_total(table * EACH_VALUE) == EACH_VALUE) & single).float()


def _exposure(
    table: Tensor, worths: Tensor, pool: Tensor, held: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The worth at risk, the chances of any capture and of a sweep, and the values that capture."""
    takes = _takes(table)
    captors = takes.amax(-1)
    at_risk = _total(worths * _holds(held, pool, (pool[..., None] * takes).sum(-2)))
    capture = _holds(held, pool, _total(pool * captors))
    return at_risk, capture, _holds(held, pool, _total(pool * _sweeper(table))), captors


def _leaf(lines: Lines) -> Tensor:
    held, worth = lines.held(lines.in_hands), _total(lines.table.clamp(max=1) * lines.table_worths)
    at_risk, capture, sweep, _ = _exposure(lines.table, lines.table_worths, lines.unseen, held)
    dealt = look.DEALT_CARD * at_risk + look.DEALT_CAPTURE * capture - look.DEALT_REST * worth
    dealt = lines.side * (dealt + look.DEALT_SWEEP * sweep)
    left = look.LEFT_CARD * at_risk + look.LEFT_CAPTURE * capture - look.LEFT_REST * worth
    weights = lines.own_factors * lines.unseen
    misses = 1 - _total(weights * _sweeper(lines.table)) / _total(weights).clamp(min=1e-12)
    left = lines.side * (left + look.LEFT_SWEEP * (1 - misses.relu() ** held))
    ended = torch.where(lines.last_deal > 0, lines.capturer * worth, dealt)
    return torch.where(lines.in_hands > 0, left, ended)


def _choices(lines: Lines) -> tuple[Tensor, Tensor]:
    """How likely another seat is to play each value, and its factors `(lines, value, VALUES)` then.

    The tensors in this function are `(lines, the value played, …)`.
    """
    taken, worth = _takes(lines.table), lines.unseen_worths[..., None]
    captures = taken.amax(2, keepdim=True)
    laid = _ITSELF * (1 - captures)
    table = lines.table[:, None] - taken + laid
    worths = torch.where(laid > 0, worth, lines.table_worths[:, None])
    gain = worth + _total(taken * worths) + (_total(table) == 0).float()
    gain = torch.where(captures > 0, gain, -look.LAID_SHARE * worth)
    next_held = lines.held(lines.in_hands - 1)[:, None]
    at_risk, capture, sweep, captors = _exposure(table, worths, lines.public[:, None], next_held)
    fear = look.FEARED_CARD * at_risk + look.FEARED_CAPTURE * capture + look.FEARED_SWEEP * sweep
    appeal = (gain - fear - look.PLAYED_SHARE * worth) / look.TEMPERATURE
    appeal = appeal + captors * log(look.FOLLOW_UP)

    factors, keeps = lines.own_factors, lines.held(lines.in_hands) - 1
    kept = factors[:, None] * (look.FLOOR + (appeal - appeal.transpose(1, 2)).sigmoid())
    weights = kept * (lines.unseen[:, None] - _ITSELF)
    one = weights.sum(2)
    two = one * one - (weights * kept).sum(2)
    ways = torch.where(keeps > 1, two, torch.where(keeps > 0, one, 1.0))
    return factors * lines.unseen * ways, kept
