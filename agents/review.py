"""Judging a player's moves without a search: their losses, and the player's strength on the dial.

A bot at strength S lapses at a share 1 - S / 100 of its turns, and each lapse costs about what a
glance does. So the points that a player loses, as a share of what glances would have lost at the
same turns, say where that player is on the dial. js/review/ is the twin of this.
"""

from dataclasses import dataclass, replace
from math import hypot, nan, sqrt

import numpy as np

from shkobba_agents.bot import Bot, Networks, build, in_endgame
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.payoffs import Doubles
from shkobba_agents.search.solver import in_last_deal, is_solvable
from shkobba_agents.wrappers.dial import FULL_STRENGTH, glance_chances
from shkobba_env.engine.records import Floats, Ints, Records

LABELS = {"blunder": 1.0, "mistake": 0.5, "inaccuracy": 0.2}
"""The labels of a move, each with the least loss in points that earns it."""

MOST_LOSS = 1.0
"""A move counts for at most so many points, or a few blunders would decide the strength."""

SHARE_OF_HARD = {2: 0.02, 4: 0.13}
"""By the number of players, the share that `hard` seems to lose, since it searches and this judge
does not. `make bench ARGS="review strength"` fits it, and checks the intervals. With four it lies
between that fit, 0.11, and `hard`'s own share, so that the intervals hold at both ends."""

DIAL_ERROR = 3.0
"""The dial's steps are even to within so many points of strength, which every interval allows."""

Z = 1.96
"""The standard errors on each side of a 95% interval."""


@dataclass(frozen=True)
class Evidence:
    """Sums over a player's turns. Each loss in them is from 0 to `MOST_LOSS`."""

    lost: float = 0.0
    by_glances: float = 0.0
    """What glances would have lost on average,"""
    squares: float = 0.0
    """the mean square of that loss,"""
    squared_means: float = 0.0
    """and the square of its mean."""
    by_hard: float = 0.0
    compared: float = 0.0
    """The choices that `hard` makes without a search,"""
    agreed: float = 0.0
    """and those of them in which the player made its move."""

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(*(value + getattr(other, key) for key, value in vars(self).items()))

    def strength(self) -> tuple[float, float, float]:
        """The estimate and its 95% interval. The estimate is NaN if no choice mattered."""
        if not self.by_glances:
            return nan, 0.0, FULL_STRENGTH
        lost, scale = min(self.lost, self.by_glances), self.by_glances - self.by_hard
        least, most = _shares_that_fit(lost, self.by_glances, self.squares, self.squared_means)
        middle, low, high = (
            FULL_STRENGTH * self.by_glances * (1 - share) / scale
            for share in (lost / self.by_glances, most, least)
        )
        middle = min(middle, FULL_STRENGTH)
        low = min(low, middle)
        return (
            middle,
            max(0.0, middle - hypot(middle - low, DIAL_ERROR)),
            min(FULL_STRENGTH, middle + hypot(high - middle, DIAL_ERROR)),
        )

    def agreement(self) -> tuple[float, float, float]:
        """The share of `hard`'s moves and its 95% interval."""
        if not (size := self.compared):
            return nan, 0.0, 1.0
        least, most = _shares_that_fit(self.agreed, size, size, size)
        return self.agreed / size, least, min(most, 1.0)


class Gauge:
    """Values moves for the round by the critic, or in the last deal of two players exactly."""

    def __init__(self, hard: Bot, networks: Networks) -> None:
        quick = Bot(goal=hard.goal, solver="exact", sensible=hard.sensible)
        self._hard, self._as_hard = hard, build(quick, networks)
        self._for_round = build(replace(quick, goal="round", sensible=False), networks)

    def measure(self, views: Records, actions: Ints) -> tuple[Floats, Doubles]:
        """Each action's loss in points, and a row of the fields of `Evidence` for each."""
        losses, evidence = np.zeros(len(views), np.float32), np.zeros((len(views), 7))
        turns = np.flatnonzero(list_candidates(states_of(views)).sizes > 1)
        views, actions = take(views, turns), actions[turns]
        candidates, policy, values = self._for_round.assess(views)
        behind = np.maximum(0, values[candidates.best(policy)][candidates.turns] - values)
        played, counted = candidates.rows_of_actions(actions), np.minimum(behind, MOST_LOSS)
        chances = glance_chances(states_of(views), candidates)
        mean, square = (candidates.total(chances * counted**power) for power in (1, 2))
        is_of_two = views["state"]["rules"]["players"] == 2
        by_hard = mean * np.where(is_of_two, SHARE_OF_HARD[2], SHARE_OF_HARD[4])

        compared = is_solvable(views) | ~(in_last_deal(views) | in_endgame(self._hard, views))
        agreed, asked = compared.copy(), np.flatnonzero(compared)
        agreed[asked] = self._as_hard.act(take(views, asked)) == actions[asked]
        sums = counted[played], mean, square, mean**2, by_hard, compared, agreed
        losses[turns], evidence[turns] = behind[played], np.column_stack(sums)
        return losses, evidence


def _shares_that_fit(
    total: float, means: float, squares: float, squared_means: float
) -> tuple[float, float]:
    """Wilson's interval for the chance that a turn adds to a total, where the amounts differ.

    The other arguments are sums over the turns, of what each would add.
    """
    a, b = means**2 + Z**2 * squared_means, total * means + Z**2 * squares / 2
    reach = sqrt(max(0.0, b**2 - a * total**2))
    return (b - reach) / a, (b + reach) / a
