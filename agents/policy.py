"""A model on its own as an agent."""

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.models.model import Model, histories_for
from shkobba_agents.payoffs import ROUND_ONLY, Goal
from shkobba_env.engine.records import Records, Seeds


class PolicyAgent(SearchAgent):
    """Plays the model's likeliest move. The goal is the model's own unless one is given."""

    def __init__(self, model: Model, seed: int | None = None, goal: Goal | None = None) -> None:
        super().__init__(seed)
        self.model = model
        self.odds = model.odds() if (goal or model.goal) == "match" else None
        """What it plays the match by, unless it plays for the round."""
        self.sees_match = model.sees_match(goal)
        """Whether the model is shown the true target and scores."""

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        states = states_of(views)
        self._set_goal(states)
        candidates = list_candidates(states)
        logits, values = self.model.judge(states, candidates, histories_for(self.model, views))
        return Assessment(candidates, candidates.softmax(logits), values)

    def uses_seed(self, players: int) -> bool:
        return self.temperature is not None

    def _set_goal(self, states: Records) -> None:
        """Hide the match from a model that is not to play for it."""
        if not self.sees_match:
            states["rules"]["target"] = ROUND_ONLY
