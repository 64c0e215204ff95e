"""The twin of `features/estimates.py`: what cards are worth, and the best captures."""

import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import (
    BY_VALUE,
    DIAMOND,
    DIAMOND_BY_VALUE,
    GROUP_SETS,
    GROUP_VALUE,
    GROUPS,
    HAYYA,
    VALUE,
    capturable_groups,
    floats,
)
from shkobba_agents.features.estimates import A_CARD, A_DIAMOND, A_SEVEN, A_SIX, POINT
from shkobba_env.engine.cards import VALUES

WORTH = A_CARD + A_DIAMOND * DIAMOND + A_SEVEN * VALUE.eq(7) + A_SIX * VALUE.eq(6) + POINT * HAYYA
"""`cards @ WORTH` is the worth of a set, in hundredths of a point."""

_PLAIN_WORTH, _DIAMOND_BONUS = WORTH[1::4].clone(), WORTH[::4] - WORTH[1::4]
_GROUP_WORTHS = (GROUPS @ WORTH).tolist()


def _preference(group: int) -> tuple[float, list[tuple[int, int]]]:
    """Of captures with the same worth, that with the highest cards counts as the best."""
    suits = [GROUP_SETS[group] >> 4 * index & 0b1111 for index in reversed(range(VALUES))]
    return _GROUP_WORTHS[group], [((held >> 1).bit_count(), held & 1) for held in suits]


_WORST_FIRST = torch.tensor(sorted(range(len(GROUPS)), key=_preference))
_GROUP_RANK = floats(_WORST_FIRST.argsort())


def best_worths(cards: Tensor) -> Tensor:
    """`(…, VALUES)`: the worth of the best of these cards with each value, or 0."""
    has_value = (cards @ BY_VALUE).clamp(max=1)
    return has_value * _PLAIN_WORTH + cards @ DIAMOND_BY_VALUE * _DIAMOND_BONUS


def best_takes(tables: Tensor, values: Tensor) -> Tensor:
    """`(…, n, 40)`: the cards of most worth that each of n one-hot values can take, if any."""
    ranks = (capturable_groups(tables) * _GROUP_RANK)[..., None, :] * (values @ GROUP_VALUE)
    return torch.nn.functional.embedding(_WORST_FIRST[ranks.amax(-1).long()], GROUPS)
