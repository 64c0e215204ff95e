"""A network on its own as an agent."""

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.network import Network
from shkobba_agents.payoffs import ROUND_ONLY, Goal
from shkobba_env.records import Records, Seeds


class PolicyAgent(SearchAgent):
    """Plays the network's likeliest move. The goal is the network's own unless one is given."""

    def __init__(self, network: Network, seed: int | None = None, goal: Goal | None = None) -> None:
        super().__init__(seed)
        self.network = network
        self.goal = goal or network.spec.goal

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        states = self._states(views)
        candidates = list_candidates(states)
        logits, values = self.network.judge(states, candidates)
        return Assessment(candidates, candidates.softmax(logits), values)

    def _states(self, views: Records) -> Records:
        """The views' states as the network is to see them."""
        states = states_of(views)
        if "round" in (self.goal, self.network.spec.goal):
            states["rules"]["target"] = ROUND_ONLY
        return states
