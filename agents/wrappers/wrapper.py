"""The base of the agents that pass their turns on to another."""

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment
from shkobba_env.engine.records import Floats, Ints, Records


class Wrapper(Agent):
    """Plays as the agent within does. A subclass may change the views that it is shown."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def act(self, views: Records) -> Ints:
        return self.agent.act(self._shown(views))

    def assess(self, views: Records) -> Assessment:
        return self.agent.assess(self._shown(views))

    def chances(self, views: Records, draws: int = 1) -> Floats:
        return self.agent.chances(self._shown(views), draws)

    def uses_seed(self, players: int) -> bool:
        return self.agent.uses_seed(players)

    def reseed(self, seed: int | None) -> None:
        self.agent.reseed(seed)

    def close(self) -> None:
        self.agent.close()

    def _lone_move(self, views: Records) -> int:
        return self.agent._lone_move(self._shown(views))

    def _shown(self, views: Records) -> Records:
        return views
