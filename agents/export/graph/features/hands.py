"""The twins of `features/estimates.py` and `hands.py`: cards' worth, and a guess at the hands."""

from typing import NamedTuple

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
    Parts,
    capturable_groups,
    floats,
    total,
)
from shkobba_agents.features.estimates import A_CARD, A_DIAMOND, A_SEVEN, A_SIX, POINT
from shkobba_agents.features.hands import KNOWN, PASSED_FACTORS
from shkobba_env.engine.cards import DECK_SIZE, VALUES
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, WAYS_TO_PASS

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


_PASSED_FACTORS = floats(PASSED_FACTORS)[:, None]
_IS_NEXT_SEAT = floats([[1], [0], [0]])


class Outlook(NamedTuple):
    """What the moving seat can guess of the other hands. Other seats run from the next one."""

    weights: Tensor  # (rows, other seats, VALUES): the cards that each may hold
    draws: Tensor  # (rows, other seats, 1): how many of them it has, or will be dealt
    unseen: Tensor  # (rows, 1, 1)
    elsewhere: Tensor  # (rows, 40): the unseen cards, and a cut card that another seat holds
    card_worth: Tensor  # (rows, VALUES): of an unseen card of each value, on average

    def holds(self, weights: Tensor) -> Tensor:
        """The chance that each seat holds any of some cards, given their total weight."""
        drawn = torch.arange(HAND_SIZE, dtype=torch.float32)
        left = self.unseen[..., None] - drawn
        misses = (left - weights[..., None]).relu() / left.clamp(min=1)
        without = torch.where(drawn < self.draws[..., None], misses, 1.0).prod(-1)
        return torch.where(weights >= KNOWN, 1.0, 1 - without)

    def next_holds(self, weights: Tensor) -> Tensor:
        """The same for the next seat alone, `(rows, sets)`."""
        return self._replace(draws=self.draws[:, :1]).holds(weights[:, None])[:, 0]


def passed_factors(seen: Parts) -> Tensor:
    """`(rows, other seats, VALUES)`: how much less likely each is for what that seat passed up."""
    passed = seen["passed"].reshape(-1, MAX_SEATS - 1, WAYS_TO_PASS, VALUES)
    return torch.where(passed > 0, _PASSED_FACTORS, 1.0).prod(2)


def guess_hands(seen: Parts, reading: Tensor) -> Outlook:
    known = seen["cut_card"] * (1 - seen["starter"][:, :1])
    elsewhere = seen["unseen"] + known
    card_worth = (elsewhere * WORTH) @ BY_VALUE / (elsewhere @ BY_VALUE).clamp(min=1)

    unseen = total(seen["unseen"])[:, None]
    held = (seen["hand_sizes"][:, 1:, None] * HAND_SIZE).round()
    known_held = seen["starter"][:, 1:, None] * (known @ BY_VALUE)[:, None]
    to_be_dealt = (seen["deck_size"][:, None] * DECK_SIZE).round().clamp(max=HAND_SIZE)
    draws = torch.where(held > 0, held - total(known_held), to_be_dealt)

    reading = torch.where((held > 0) & (held < unseen), reading * passed_factors(seen), 1.0)
    weights = (seen["unseen"] @ BY_VALUE)[:, None] * reading
    weights = weights * (unseen / total(weights).clamp(min=1e-6))
    weights = torch.where(known_held > 0, KNOWN, weights)
    seated = (seen["rules"][:, :1, None] + _IS_NEXT_SEAT).clamp(max=1)
    return Outlook(weights * seated, draws, unseen, elsewhere, card_worth)
