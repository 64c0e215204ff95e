"""The one interface of every model. Agents, searches and training go through it."""

from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

import numpy as np

from shkobba_agents.candidates import Candidates, states_of
from shkobba_agents.features.reading import READING
from shkobba_agents.payoffs import Goal, MatchOdds
from shkobba_env.engine.records import Floats, Records
from shkobba_env.outcomes import OUTCOMES

Critic: TypeAlias = Literal["moves", "turns", "none"]


class Model(ABC):
    """Gives each legal move of a batch of turns a logit and a value."""

    goal: Goal = "round"
    """What it was trained to play for, and so what its values are in."""

    critic: Critic = "moves"
    """Whether each move has a value of its own, all share that of their turn, or all are NaN."""

    reads_history = False
    """Whether `judge` needs `histories`. They cost time, so other models are given None."""

    def sees_match(self, goal: Goal | None) -> bool:
        """Whether it is shown the target and the scores, when it is told to play for this goal.

        A model that was trained on single rounds has never seen a score, so it is shown none.
        """
        return self.goal == "match" and goal != "round"

    is_sensible = False
    """Whether its logits and values already follow the setting `sensible`, as an export's do."""

    @abstractmethod
    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        """The logits and the values, each `(rows,)` with one row for each candidate.

        `states` and `histories` have one record for each turn. A state may be a whole world, so a
        model must read from it only what the seat to move may know. A value is the payoff that
        this seat's side expects after the move.
        """

    def guess_hands(self, states: Records) -> Floats:
        """`(turns, *READING)`: how much likelier than by chance each seat is to hold each value."""
        return np.ones((len(states), *READING), dtype=np.float32)

    def guess_for(self, views: Records) -> Floats:
        """The same for view records. An export's graph guesses from their histories."""
        return self.guess_hands(states_of(views))

    def odds(self) -> MatchOdds:
        """The chances of winning a match from each score, if all its rounds are this model's."""
        return MatchOdds(np.zeros(OUTCOMES))


def histories_for(model: Model, records: Records) -> Records | None:
    """A copy of the histories of some views or games, if the model reads them."""
    return records["history"].copy() if model.reads_history else None
