"""Sets of cards, captures and legality, as tensor operations: the twin of the engine's.

A set is 40 floats. Since plain suits score alike, only the sums over alike cards matter here, so a
move may take away a card that stands for another.
"""

from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from shkobba_agents.features.v0.estimates import POINT
from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, KEEP_ACTION
from shkobba_env.encoding.observations import OBSERVATION_SLICES
from shkobba_env.engine.cards import DECK_SIZE, VALUES

Parts: TypeAlias = dict[str, Tensor]
"""The named slices of a batch of observations or features, each `(rows, size)`."""


def floats(values: ArrayLike) -> Tensor:
    return torch.tensor(np.asarray(values), dtype=torch.float32)


EACH_CARD, EACH_VALUE = torch.arange(DECK_SIZE), floats(range(1, VALUES + 1))

# By card.
VALUE = EACH_VALUE.repeat_interleave(4)
DIAMOND = (EACH_CARD % 4 == 0).float()
HAYYA = DIAMOND * VALUE.eq(7)
WORTH = 6 + 18 * DIAMOND + 33 * VALUE.eq(7) + 12 * VALUE.eq(6) + POINT * HAYYA

BY_VALUE = (VALUE[:, None] == EACH_VALUE).float()
"""`cards @ BY_VALUE` counts the cards of each value."""
DIAMOND_BY_VALUE = BY_VALUE * DIAMOND[:, None]

_SAME_VALUE = BY_VALUE @ BY_VALUE.T
ALIKE = _SAME_VALUE * (DIAMOND[:, None] == DIAMOND)
"""`cards @ ALIKE` counts, for each card, those that score as it does."""

_PLAIN_WORTH, _DIAMOND_BONUS = WORTH[1::4].clone(), WORTH[::4] - WORTH[1::4]
_WORTHS = WORTH.tolist()
_ALIKE_BELOW, _SAME_VALUE_BELOW = ALIKE.triu(1).sum(0), _SAME_VALUE.triu(1).sum(0)


def _by_preference(group: int) -> tuple[float, list[tuple[int, int]]]:
    """Of captures with the same worth, that with the highest cards counts as the best."""
    suits = [group >> 4 * index & 0b1111 for index in reversed(range(VALUES))]
    worth = sum(card_worth for card, card_worth in enumerate(_WORTHS) if group >> card & 1)
    return worth, [((held >> 1).bit_count(), held & 1) for held in suits]


# A group is what an action takes. Group 0 is nothing, as in laying a card and at the cut.
_GROUP_SETS = sorted(set(ACTION_TAKEN.tolist()), key=_by_preference)
_GROUPS = floats(np.array(_GROUP_SETS)[:, None] >> np.arange(DECK_SIZE) & 1)
_GROUP_SIZE, _GROUP_RANK = _GROUPS.sum(1), floats(range(len(_GROUPS)))
_GROUP_VALUE = (EACH_VALUE[:, None] == _GROUPS @ VALUE).float()  # (values, groups)

# The same with no regard to suits: the ways to make up each value.
_SUMS = floats(np.unique((_GROUPS @ _SAME_VALUE > _SAME_VALUE_BELOW).numpy(), axis=0))
_SUM_SIZE, _SUM_VALUE = _SUMS.sum(1), ((_SUMS @ VALUE)[:, None] == EACH_VALUE).float()

# By action. Its play is what must be possible: laying its value, or else taking its group.
_GROUP_NUMBERS = np.array([_GROUP_SETS.index(taken) for taken in ACTION_TAKEN.tolist()])
_GROUP_OF, _CARD_OF = torch.tensor([*_GROUP_NUMBERS, 0, 0]), torch.tensor([*ACTION_CARD, 0, 0])
_PLAY_OF = torch.tensor(np.where(ACTION_TAKEN, VALUES + _GROUP_NUMBERS, ACTION_CARD // 4))


def parts_of(observations: Tensor) -> Parts:
    sizes = [part.stop - part.start for part in OBSERVATION_SLICES.values()]
    return dict(zip(OBSERVATION_SLICES, torch.split(observations, sizes, dim=1), strict=True))


def legal_actions(observations: Tensor) -> Tensor:
    """The action masks `(rows, NUM_ACTIONS)` of seats that are to move."""
    seen = parts_of(observations)
    captures = _captures(seen["table"])
    plays = torch.cat([captures @ _GROUP_VALUE.T == 0, captures > 0], dim=1)
    held = (seen["hand"] @ ALIKE > 0).index_select(1, _CARD_OF[:KEEP_ACTION])
    at_cut = seen["at_cut"] > 0
    return torch.cat([held & plays.index_select(1, _PLAY_OF), at_cut, at_cut], dim=1)


def cards_of(actions: Tensor) -> tuple[Tensor, Tensor]:
    """The sets that card actions play and take, with the lowest of the plain cards."""
    played = _CARD_OF.index_select(0, actions)[:, None] == EACH_CARD
    return played.float(), _GROUPS.index_select(0, _GROUP_OF.index_select(0, actions))


def total(values: Tensor) -> Tensor:
    return values.sum(-1, keepdim=True)


def lowest_alike(cards: Tensor) -> Tensor:
    """The set that scores as this one does, with the lowest of the plain cards."""
    return (cards @ ALIKE > _ALIKE_BELOW).float()


def best_worths(cards: Tensor) -> Tensor:
    """`(…, VALUES)`: the worth of the best of these cards with each value, or 0."""
    return (cards @ BY_VALUE).clamp(
        max=1
    ) * _PLAIN_WORTH + cards @ DIAMOND_BY_VALUE * _DIAMOND_BONUS


def capturing_values(tables: Tensor) -> Tensor:
    """`(…, VALUES)`: 1 if a card of that value can capture on the table."""
    lowest = (tables @ _SAME_VALUE > _SAME_VALUE_BELOW).float()
    return ((lowest @ _SUMS.T == _SUM_SIZE).float() @ _SUM_VALUE).clamp(max=1)


def best_takes(tables: Tensor, values: Tensor) -> Tensor:
    """`(…, n, 40)`: the cards of most worth that each of n one-hot values can take, if any."""
    ranks = (_captures(tables) * _GROUP_RANK)[..., None, :] * (values @ _GROUP_VALUE)
    return torch.nn.functional.embedding(ranks.amax(-1).long(), _GROUPS)


def _captures(tables: Tensor) -> Tensor:
    """1 for each group that may be taken: the table has its cards, and an equal one comes first."""
    no_equal = tables @ BY_VALUE @ _GROUP_VALUE == 0
    on_table = lowest_alike(tables) @ _GROUPS.T == _GROUP_SIZE
    return (on_table & (no_equal | (_GROUP_SIZE == 1))).float()
