"""An agent made of two, each for its own turns."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_agents.endgame.equilibrium import EquilibriumAgent, knows_fifth_deal
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.search.solver import WORLDS, Solver, Solving, in_last_deal, is_solvable
from shkobba_agents.wrappers.sensible import PrizeTakingSolver
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.formats.view_records import as_views


class SplitAgent(Agent):
    """`special` plays the views for which `applies` is true, and `usual` the rest."""

    def __init__(
        self,
        usual: Agent,
        special: Agent,
        applies: Callable[[Records], NDArray[np.bool_]],
        seed: int | None = None,
    ) -> None:
        self.usual, self.special, self.applies = usual, special, applies
        super().__init__(seed)

    def act(self, views: Records) -> Ints:
        views = as_views(views, to_move=True)
        actions = np.empty(len(views), dtype=np.int64)
        for agent, turns in self._shares(views):
            actions[turns] = agent.act(take(views, turns))
        return actions

    def assess(self, views: Records) -> Assessment:
        views = as_views(views, to_move=True)
        candidates = list_candidates(states_of(views))
        probabilities, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        for agent, turns in self._shares(views):
            _, rows = candidates.of_turns(turns)
            _, probabilities[rows], values[rows] = agent.assess(take(views, turns))
        return Assessment(candidates, probabilities, values)

    def chances(self, views: Records, draws: int = 1) -> Floats:
        views = as_views(views, to_move=True)
        candidates = list_candidates(states_of(views))
        chances = np.empty(len(candidates.moves), dtype=np.float32)
        for agent, turns in self._shares(views):
            chances[candidates.of_turns(turns)[1]] = agent.chances(take(views, turns), draws)
        return chances

    def uses_seed(self, players: int) -> bool:
        return self.usual.uses_seed(players) or self.special.uses_seed(players)

    def reseed(self, seed: int | None) -> None:
        self.usual.reseed(seed)
        self.special.reseed(None if seed is None else seed + 1)

    def close(self) -> None:
        self.usual.close()
        self.special.close()

    def _lone_move(self, views: Records) -> int:
        agent = self.special if self.applies(views)[0] else self.usual
        return agent._lone_move(views)

    def _shares(self, views: Records) -> Iterator[tuple[Agent, Ints]]:
        special = self.applies(views)
        for agent, chosen in ((self.usual, ~special), (self.special, special)):
            if len(turns := chosen.nonzero()[0]):
                yield agent, turns


def with_solver(
    agent: Agent,
    solving: Solving,
    odds: MatchOdds | None = None,
    sensible: bool = False,
    worlds: int = WORLDS,
    guesser: Model | None = None,
) -> Agent:
    """The agent with its last deal played by the solver. Reseed it before use."""
    if not solving:
        return agent
    if solving == "equilibrium":
        agent = SplitAgent(agent, EquilibriumAgent(odds=odds), knows_fifth_deal)
    solver = (PrizeTakingSolver if sensible else Solver)(odds=odds, worlds=worlds, guesser=guesser)
    return SplitAgent(agent, solver, is_solvable if solving == "exact" else in_last_deal)
