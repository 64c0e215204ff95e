"""What the searches with a model share: they start from its policy, and leave it for a gain."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import Assessment, Candidates, list_candidates, states_of, take
from shkobba_agents.models.model import Model, histories_for
from shkobba_agents.payoffs import Doubles, Goal, payoff_tables
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget
from shkobba_env.engine.records import Floats, Ints, Records, Seeds

_PLAYOUTS_AT_ONCE = 16_384


class Roots(NamedTuple):
    """The turns that are searched together, and the model's first opinion of their moves."""

    views: Records
    seeds: Seeds
    payoffs: Floats
    histories: Records | None  # if the model reads them
    candidates: Candidates
    logits: Floats
    values: Floats

    @property
    def usual(self) -> Ints:
        """The row of each turn's likeliest move."""
        return self.candidates.best(self.logits)

    def histories_of(self, turns: Ints) -> Records | None:
        """A history for each world that is played out from these turns."""
        return None if self.histories is None else take(self.histories, turns)

    def filled_in(self, values: Doubles) -> Floats:
        """A search's values. A move left out (NaN) is as far from the usual as the critic says."""
        shifts = np.nan_to_num((values - self.values)[self.usual])[self.candidates.turns]
        return np.where(np.isnan(values), self.values + shifts, values).astype(np.float32)

    def gains_for_policy(self, gains: Doubles) -> Floats:
        """A search's gains over the usual move. One that was left out (NaN) is never played."""
        is_searched = ~np.isnan(gains[self.usual])[self.candidates.turns]
        left_out = np.where(is_searched, -np.inf, 0)
        return np.where(np.isnan(gains), left_out, gains).astype(np.float32)


class GuidedSearch(PolicyAgent):
    """A search whose policy is the model's times `exp(gain / anchor)`, with the gains it finds.

    That is the best policy under a penalty of `anchor` times its KL divergence from the model's.
    """

    def __init__(
        self,
        model: Model,
        budget: Budget,
        anchor: float,
        goal: Goal | None = None,
        within: float | None = None,
    ) -> None:
        super().__init__(model, goal=goal)
        self.budget, self.anchor, self.within = budget, anchor, within

    @abstractmethod
    def evaluate(self, roots: Roots) -> tuple[Floats, Floats]:
        """The value of each candidate for the side that makes it, and the gain to act on."""

    def close_calls(self, roots: Roots) -> NDArray[np.bool_]:
        """Which moves the critic puts at most `within` points behind the usual one."""
        behind = roots.values[roots.usual][roots.candidates.turns] - roots.values
        return ~(behind > (np.inf if self.within is None else self.within))  # NaN is close.

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        if not len(views):
            return super().search(views, seeds)
        parts = [
            self._search_batch(take(views, np.arange(len(views))[batch]), seeds[batch])
            for batch in self.budget.batches(len(views), _PLAYOUTS_AT_ONCE // self.budget.count)
        ]
        candidates, probabilities, values = zip(*parts, strict=True)
        return Assessment(
            Candidates.joined(candidates), np.concatenate(probabilities), np.concatenate(values)
        )

    def uses_seed(self, players: int) -> bool:
        return True

    def _search_batch(self, views: Records, seeds: Seeds) -> Assessment:
        self._set_goal(views["state"])
        states = states_of(views)
        candidates = list_candidates(states)
        histories = histories_for(self.model, views)
        logits, critic_values = self.model.judge(states, candidates, histories)
        payoffs = payoff_tables(states, self.odds)
        roots = Roots(views, seeds, payoffs, histories, candidates, logits, critic_values)
        values, gains = self.evaluate(roots)
        return Assessment(candidates, candidates.softmax(logits + gains / self.anchor), values)
