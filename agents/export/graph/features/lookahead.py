"""The twin of the block `lookahead`. It goes through the lines of play breadth first."""

from math import log
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import embedding

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    DIAMOND,
    DIAMOND_BY_VALUE,
    EACH_VALUE,
    VALUE,
    floats,
    lowest_alike,
    total,
)
from shkobba_agents.export.graph.features.position import RACED, Moves, look_up
from shkobba_agents.features import choices, tables
from shkobba_agents.features import expectimax as look
from shkobba_agents.features import lookahead as block
from shkobba_agents.features.estimates import MAJORITY, TIE
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS

_HAYYA = block.HAYYA * DIAMOND * VALUE.eq(7)

_KARTA, _DINARI = floats(tables.KARTA_SLOPES), floats(tables.DINARI_SLOPES)
_MAJORITY, _TIE, _MAJORITY_SLOPES, _TIE_SLOPES = map(
    floats, (MAJORITY, TIE, tables.MAJORITY_SLOPES, tables.TIE_SLOPES)
)


def lookahead_features(moves: Moves) -> Tensor:
    seen, _, outlook, captures, won, _, hand, table = moves
    playing = 1 - seen["at_cut"]
    worths = _worths(torch.stack([seen["own_pile"] + won, seen["other_pile"]], dim=1))
    by_card = worths @ RACED.T[:4] + _HAYYA

    def mean_worths(cards: Tensor) -> Tensor:
        diamonds = cards @ DIAMOND_BY_VALUE / (cards @ BY_VALUE).clamp(min=1)
        return by_card[:, 1::4] + diamonds * (by_card[:, ::4] - by_card[:, 1::4])

    unseen = outlook.elsewhere @ BY_VALUE
    factors = (outlook.weights / unseen.clamp(min=1)[:, None]).clamp(
        block.LEAST_FACTOR, block.MOST_FACTOR
    )
    hand = lowest_alike(hand)
    by_place = hand[:, None] * (hand.cumsum(1)[:, None] == EACH_VALUE[:, None])
    players, last_deal = 2 + 2 * seen["rules"][:, :1], seen["deck_size"] == 0
    capturer = seen["last_capturer"][:, :1] - seen["last_capturer"][:, 1:]
    lines = Lines(
        players=players,
        depth=torch.where((players == 2) | last_deal, float(look.DEPTH), float(look.WIDE_DEPTH)),
        last_deal=last_deal.float(),
        in_hands=playing * ((total(seen["hand_sizes"]) * HAND_SIZE).round() - 1),
        ahead=torch.ones_like(players),
        capturer=torch.where(captures > 0, 1.0, capturer),
        table=(table @ BY_VALUE).clamp(max=2),
        table_worths=mean_worths(table),
        unseen=unseen,
        unseen_worths=mean_worths(outlook.elsewhere),
        public=unseen + hand @ BY_VALUE,
        factors=torch.cat([factors[:, :1], factors], dim=1),  # This seat's are never read.
        hand=by_place @ BY_VALUE,
        hand_worths=(by_place * by_card[:, None]).sum(2),
    )
    return torch.cat([block.LOOK_SCALE * playing * look_ahead(lines), worths], dim=1)


def _worths(piles: Tensor) -> Tensor:
    """`(rows, 4)`, from this side's pile and the other's."""
    cards, diamonds, sevens, sixes, _ = (piles @ RACED).unbind(2)
    by_sixes = look_up(_TIE_SLOPES, sevens) * look_up(_MAJORITY, sixes)
    seven = block.BARMILA_SHARE * (look_up(_MAJORITY_SLOPES, sevens) + by_sixes)
    six = block.BARMILA_SHARE * look_up(_TIE, sevens) * look_up(_MAJORITY_SLOPES, sixes)
    return torch.cat([look_up(_KARTA, cards), look_up(_DINARI, diamonds), seven, six], dim=1)


_MISSES = 1 - torch.arange(DECK_SIZE + 1)[:, None] * floats(tables.DRAWS)[:, :, None]
_HOLDS = 1 - _MISSES.clamp(min=0).prod(3).view(-1, 1)
_MEMBERS, _TAKES = floats(tables.MEMBERS), floats(tables.TAKES)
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
    return torch.where(own, best, total(weights * results) / total(weights))


def _takes(table: Tensor) -> Tensor:
    """`(…, VALUES, VALUES)`: the set that each value takes."""
    numbers = (table.clamp(max=1) * _BITS).sum(-1).long()
    return embedding(embedding(numbers, _TAKES).long(), _MEMBERS)


def _play(lines: Lines, option: Tensor, kept: Tensor | None) -> tuple[Tensor, Lines]:
    """This side's gain, and the lines after a move. An option of all zeros changes nothing."""
    own, moved = (lines.ahead == 0).float(), total(option)
    place, drawn = option * own, option * (1 - own)
    value = drawn + (place[..., None] * lines.hand).sum(1)
    worth = total(drawn * lines.unseen_worths + place * lines.hand_worths)
    taken = (value[..., None] * _takes(lines.table)).sum(1)
    captures = taken.amax(1, keepdim=True)
    laid = value * (1 - captures)
    table = lines.table - taken + laid
    shkobba = (total(table) == 0) & (lines.in_hands > lines.last_deal)
    gain = captures * (worth + total(taken * lines.table_worths) + shkobba.float())
    factors = lines.factors
    if kept is not None:
        chose = (total(drawn)[..., None] > 0) & (lines.ahead[..., None] == _SEATS)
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
    places = (held * (DECK_SIZE + 1) + total(pool)) * (DECK_SIZE + 1) + wanted
    return embedding(places.long(), _HOLDS)[..., 0]


def _sweeper(table: Tensor) -> Tensor:
    single = table.amax(-1, keepdim=True) < 2
    return ((total(table * EACH_VALUE) == EACH_VALUE) & single).float()


def _exposure(
    table: Tensor, worths: Tensor, pool: Tensor, held: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """The worth at risk, the chances of any capture and of a sweep, and the values that capture."""
    takes = _takes(table)
    captors = takes.amax(-1)
    at_risk = total(worths * _holds(held, pool, (pool[..., None] * takes).sum(-2)))
    capture = _holds(held, pool, total(pool * captors))
    return at_risk, capture, _holds(held, pool, total(pool * _sweeper(table))), captors


def _leaf(lines: Lines) -> Tensor:
    held, worth = lines.held(lines.in_hands), total(lines.table.clamp(max=1) * lines.table_worths)
    at_risk, capture, sweep, _ = _exposure(lines.table, lines.table_worths, lines.unseen, held)
    dealt = look.DEALT_CARD * at_risk + look.DEALT_CAPTURE * capture - look.DEALT_REST * worth
    dealt = lines.side * (dealt + look.DEALT_SWEEP * sweep)
    left = look.LEFT_CARD * at_risk + look.LEFT_CAPTURE * capture - look.LEFT_REST * worth
    weights = lines.own_factors * lines.unseen
    misses = 1 - total(weights * _sweeper(lines.table)) / total(weights).clamp(min=1e-12)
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
    gain = worth + total(taken * worths) + (total(table) == 0).float()
    gain = torch.where(captures > 0, gain, -choices.LAID_SHARE * worth)
    next_held = lines.held(lines.in_hands - 1)[:, None]
    at_risk, capture, sweep, captors = _exposure(table, worths, lines.public[:, None], next_held)
    fear = (
        choices.FEARED_CARD * at_risk
        + choices.FEARED_CAPTURE * capture
        + choices.FEARED_SWEEP * sweep
    )
    appeal = (gain - fear - choices.PLAYED_SHARE * worth) / choices.TEMPERATURE
    appeal = appeal + captors * log(choices.FOLLOW_UP)

    factors, keeps = lines.own_factors, lines.held(lines.in_hands) - 1
    kept = factors[:, None] * (choices.FLOOR + (appeal - appeal.transpose(1, 2)).sigmoid())
    weights = kept * (lines.unseen[:, None] - _ITSELF)
    one = weights.sum(2)
    two = one * one - (weights * kept).sum(2)
    ways = torch.where(keeps > 1, two, torch.where(keeps > 0, one, 1.0))
    return factors * lines.unseen * ways, kept
