"""What two entrants have played, in the form from which a tournament can go on."""

from dataclasses import dataclass, field

from shkobba_agents.agent import Agent
from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.external.command_bot import CommandBot
from shkobba_agents.external.python_bot import PythonBot, _takes_seed
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.solver import Solver
from shkobba_agents.wrappers.sensible import Sensible, SensibleSolver
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_eval.scores import Score, Sums
from shkobba_eval.stats.sequential import Verdict
from shkobba_eval.tournament.habits import Habits


@dataclass(eq=False)
class Tally(Sums):
    """The sums over some shuffles."""

    score: Score = field(default_factory=Score)
    habits_of_a: Habits = field(default_factory=Habits)
    habits_of_b: Habits = field(default_factory=Habits)

    @property
    def shuffles(self) -> int:
        return self.score.sample.shuffles


@dataclass(frozen=True)
class Pairing:
    """`played` covers the schedule's first shuffles, with no gap.

    An agent's random numbers follow from the chunk that it plays in, and a longer schedule has
    larger chunks. `settled` is the part of `played` in chunks that every longer schedule has too.
    """

    played: Tally = field(default_factory=Tally)
    settled: Tally = field(default_factory=Tally)
    is_seedless: bool = False
    """Whether its games are known to be the same in any chunks."""
    verdict: Verdict | None = None

    @property
    def score(self) -> Score:
        return self.played.score


def is_seedless(agent: Agent, players: int) -> bool:
    """Whether the agent is of a kind that makes no use of its seed."""
    if type(agent) is SplitAgent:
        return is_seedless(agent.usual, players) and is_seedless(agent.special, players)
    if type(agent) is PythonBot:
        return not (hasattr(agent._bot, "reseed") or _takes_seed(agent._maker))
    if type(agent) is Sensible:
        return agent.agent is None
    if type(agent) in (Solver, SensibleSolver):
        return players == 2
    return type(agent) in (GreedyAgent, PolicyAgent, CommandBot)
