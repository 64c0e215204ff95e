"""The twin of the block `lookahead`."""

import numpy as np
import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    DIAMOND,
    DIAMOND_BY_VALUE,
    EACH_VALUE,
    VALUE,
    Parts,
    cards_of,
    floats,
    lowest_alike,
    parts_of,
    total,
)
from shkobba_agents.export.graph.features.expectimax import Lines, look_ahead
from shkobba_agents.export.graph.features.hands import guess_hands
from shkobba_agents.features.estimates import MAJORITY, TIE
from shkobba_agents.features.expectimax import DEPTH, WIDE_DEPTH
from shkobba_agents.features.lookahead import (
    BARMILA_SHARE,
    HAYYA,
    LEAST_FACTOR,
    LOOK_SCALE,
    MOST_FACTOR,
)
from shkobba_agents.features.tables import (
    DINARI_SLOPES,
    KARTA_SLOPES,
    MAJORITY_SLOPES,
    TIE_SLOPES,
)
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.records import HAND_SIZE

_RACED = torch.stack([torch.ones(DECK_SIZE), DIAMOND, VALUE.eq(7), VALUE.eq(6)])
"""`(4, 40)`: the cards that count in each race, in the order of the feature `worths`."""
_HAYYA = HAYYA * DIAMOND * VALUE.eq(7)

_KARTA, _DINARI = floats(KARTA_SLOPES), floats(DINARI_SLOPES)
_BARMILA = floats(np.stack([MAJORITY, TIE, MAJORITY_SLOPES, TIE_SLOPES], axis=2))


def lookahead_features(
    observations: Tensor, reading: Tensor, actions: Tensor, rules: Parts
) -> Tensor:
    seen = parts_of(observations)
    playing = 1 - seen["at_cut"]
    card, taken = cards_of(actions)
    card, captures = card * playing, taken.amax(1, keepdim=True)
    worths = _worths(seen["own_pile"] + taken + card * captures, seen["other_pile"])
    by_card = worths @ _RACED + _HAYYA

    def mean_worths(cards: Tensor) -> Tensor:
        diamonds = cards @ DIAMOND_BY_VALUE / (cards @ BY_VALUE).clamp(min=1)
        return by_card[:, 1::4] + diamonds * (by_card[:, ::4] - by_card[:, 1::4])

    outlook = guess_hands(seen, reading)
    unseen = outlook.elsewhere @ BY_VALUE
    factors = (outlook.weights / unseen.clamp(min=1)[:, None]).clamp(LEAST_FACTOR, MOST_FACTOR)
    table, hand = seen["table"] - taken + card * (1 - captures), lowest_alike(seen["hand"] - card)
    by_place = hand[:, None] * (hand.cumsum(1)[:, None] == EACH_VALUE[:, None])
    players, last_deal = 2 + 2 * seen["rules"][:, :1], seen["deck_size"] == 0
    capturer = seen["last_capturer"][:, :1] - seen["last_capturer"][:, 1:]
    lines = Lines(
        players=players,
        depth=torch.where((players == 2) | last_deal, float(DEPTH), float(WIDE_DEPTH)),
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
    return torch.cat([LOOK_SCALE * playing * look_ahead(lines), worths], dim=1)


def _worths(own: Tensor, other: Tensor) -> Tensor:
    """`(rows, 4)`, from the two piles."""
    mine, theirs = own @ _RACED.T, other @ _RACED.T

    def look_up(table: Tensor, race: int) -> Tensor:
        places = (mine[:, race] * table.shape[0] + theirs[:, race]).long()
        return table.flatten(0, 1).index_select(0, places)

    _, sevens_tie, seven, tie_slope = look_up(_BARMILA, 2).unbind(1)
    sixes, _, six, _ = look_up(_BARMILA, 3).unbind(1)
    barmila = BARMILA_SHARE * (seven + tie_slope * sixes), BARMILA_SHARE * sevens_tie * six
    return torch.stack([look_up(_KARTA, 0), look_up(_DINARI, 1), *barmila], dim=1)
