"""Sets of cards, captures and legality, as tensor operations: the twin of the engine's.

A set is 40 floats, each 0 or 1. Hearts, spades and clubs (the plain suits) score alike, so only the
number of plain cards of each value matters here, and one of them may stand for another.
"""

from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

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

BY_VALUE = (VALUE[:, None] == EACH_VALUE).float()
"""`cards @ BY_VALUE` counts the cards of each value."""
DIAMOND_BY_VALUE = BY_VALUE * DIAMOND[:, None]

_SAME_VALUE = BY_VALUE @ BY_VALUE.T
ALIKE = _SAME_VALUE * (DIAMOND[:, None] == DIAMOND)
"""`cards @ ALIKE` counts, for each card, those that score as it does."""

_ALIKE_BELOW, _SAME_VALUE_BELOW = ALIKE.triu(1).sum(0), _SAME_VALUE.triu(1).sum(0)

GROUP_SETS = sorted(set(ACTION_TAKEN.tolist()))
"""A group is what an action takes. Group 0 is nothing, as in laying a card and at the cut."""
GROUPS = floats(np.array(GROUP_SETS)[:, None] >> np.arange(DECK_SIZE) & 1)  # (groups, 40)
GROUP_VALUE = (EACH_VALUE[:, None] == GROUPS @ VALUE).float()  # (VALUES, groups)
_GROUP_SIZE, _EACH_GROUP = GROUPS.sum(1), floats(range(len(GROUPS)))

# The same with no regard to suits: the ways to make up each value.
_SUMS = floats(np.unique((GROUPS @ _SAME_VALUE > _SAME_VALUE_BELOW).numpy(), axis=0))
_SUM_SIZE, _SUM_VALUE = _SUMS.sum(1), ((_SUMS @ VALUE)[:, None] == EACH_VALUE).float()

# By action. Its play is what must be possible: laying its value, or else taking its group.
_GROUP_NUMBERS = np.searchsorted(GROUP_SETS, ACTION_TAKEN)
_GROUP_OF, _CARD_OF = torch.tensor([*_GROUP_NUMBERS, 0, 0]), torch.tensor([*ACTION_CARD, 0, 0])
_PLAY_OF = torch.tensor(np.where(ACTION_TAKEN, VALUES + _GROUP_NUMBERS, ACTION_CARD // 4))

# The other way round: the action by its play, and by whether its card is plain.
_ACTION_OF = torch.zeros(2 * (VALUES + len(GROUPS)), dtype=torch.int64)
_ACTION_OF[2 * _PLAY_OF + _CARD_OF[:KEEP_ACTION] % 4] = torch.arange(KEEP_ACTION)


def parts_of(observations: Tensor) -> Parts:
    """Split observations `(rows, OBSERVATION_SIZE)` by the names of `OBSERVATION_SLICES`."""
    sizes = [part.stop - part.start for part in OBSERVATION_SLICES.values()]
    return dict(zip(OBSERVATION_SLICES, torch.split(observations, sizes, dim=1), strict=True))


def legal_actions(observations: Tensor) -> Tensor:
    """The action masks `(rows, NUM_ACTIONS)` of seats that are to move."""
    seen = parts_of(observations)
    captures = capturable_groups(seen["table"])
    plays = torch.cat([captures @ GROUP_VALUE.T == 0, captures > 0], dim=1)
    held = (seen["hand"] @ ALIKE > 0).index_select(1, _CARD_OF[:KEEP_ACTION])
    at_cut = seen["at_cut"] > 0
    return torch.cat([held & plays.index_select(1, _PLAY_OF), at_cut, at_cut], dim=1)


def cards_of(actions: Tensor) -> tuple[Tensor, Tensor]:
    """The sets that card actions play and take, with the lowest of the plain cards."""
    played = _CARD_OF.index_select(0, actions)[:, None] == EACH_CARD
    return played.float(), GROUPS.index_select(0, _GROUP_OF.index_select(0, actions))


def actions_of(played: Tensor, taken: Tensor) -> Tensor:
    """`(…,)`: the actions that play and take these sets `(…, 40)`. An empty move gives any."""
    size = total(taken)
    is_group = (lowest_alike(taken) @ GROUPS.T == size) & (size == _GROUP_SIZE)
    laid = (played @ VALUE - 1).relu()
    play = torch.where(size[..., 0] > 0, VALUES + is_group.float() @ _EACH_GROUP, laid)
    return _ACTION_OF[(2 * play + 1 - played @ DIAMOND).long()]


def total(values: Tensor) -> Tensor:
    return values.sum(-1, keepdim=True)


def lowest_alike(cards: Tensor) -> Tensor:
    """The set that scores as this one does, with the lowest of the plain cards."""
    return (cards @ ALIKE > _ALIKE_BELOW).float()


def capturing_values(tables: Tensor) -> Tensor:
    """`(…, VALUES)`: 1 if a card of that value can capture on the table."""
    lowest = (tables @ _SAME_VALUE > _SAME_VALUE_BELOW).float()
    return ((lowest @ _SUMS.T == _SUM_SIZE).float() @ _SUM_VALUE).clamp(max=1)


def capturable_groups(tables: Tensor) -> Tensor:
    """`(…, groups)`: 1 where the table has the group's cards, and no equal card comes first."""
    no_equal = tables @ BY_VALUE @ GROUP_VALUE == 0
    on_table = lowest_alike(tables) @ GROUPS.T == _GROUP_SIZE
    return (on_table & (no_equal | (_GROUP_SIZE == 1))).float()
