"""A network on its own as an agent."""

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.models.network import Network
from shkobba_agents.payoffs import ROUND_ONLY, Goal
from shkobba_env.engine.records import Records, Seeds


class PolicyAgent(SearchAgent):
    """Plays the network's likeliest move. The goal is the network's own unless one is given."""

    def __init__(self, network: Network, seed: int | None = None, goal: Goal | None = None) -> None:
        super().__init__(seed)
        self.network = network
        self.odds = network.odds() if (goal or network.spec.goal) == "match" else None
        """What it plays the match by, unless it plays for the round."""

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        states = states_of(views)
        self._set_goal(states)
        candidates = list_candidates(states)
        logits, values = self.network.judge(states, candidates)
        return Assessment(candidates, candidates.softmax(logits), values)

    def _set_goal(self, states: Records) -> None:
        """Hide the match from a network that is not to play for it."""
        if self.odds is None or self.network.spec.goal == "round":
            states["rules"]["target"] = ROUND_ONLY
