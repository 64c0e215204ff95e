"""What the searches with a model share: they start from its policy, and leave it for a gain."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import Assessment, Candidates, list_candidates, states_of, take
from shkobba_agents.models.model import Model, histories_for
from shkobba_agents.payoffs import Goal, payoff_tables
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

    def histories_of(self, turns: Ints) -> Records | None:
        """A history for each world that is played out from these turns."""
        return None if self.histories is None else take(self.histories, turns)


class GuidedSearch(PolicyAgent):
    """A search whose policy is the model's times `exp(value / anchor)`, with the values it finds.

    That is the best policy under a penalty of `anchor` times its KL divergence from the model's.
    """

    def __init__(
        self, model: Model, budget: Budget, anchor: float, goal: Goal | None = None
    ) -> None:
        super().__init__(model, goal=goal)
        self.budget, self._anchor = budget, anchor

    @abstractmethod
    def evaluate(self, roots: Roots) -> Floats:
        """The value of each candidate move, for the side that makes it."""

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
        logits, guesses = self.model.judge(states, candidates, histories)
        payoffs = payoff_tables(states, self.odds)
        values = self.evaluate(Roots(views, seeds, payoffs, histories, candidates, logits, guesses))
        return Assessment(candidates, candidates.softmax(logits + values / self._anchor), values)
