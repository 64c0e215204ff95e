"""What can be exported: finding the models in an agent, or saying why it has none to give."""

import os
from typing import NamedTuple, TypeAlias

from shkobba_agents.agent import Agent
from shkobba_agents.export.agent import GraphAgent
from shkobba_agents.export.graph.runtime import Search
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.solver import Solver, in_last_deal
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_agents.wrappers.dial import Dial
from shkobba_agents.wrappers.handicaps import Casual, Forgetful
from shkobba_agents.wrappers.sensible import Sensible
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_env.errors import ShkobbaError

Source: TypeAlias = Agent | AgentSpec | str | os.PathLike[str]

_NO_NETWORK = "it has no network. Name hard, a run folder, a weights file or an .onnx file"


class Exportable(NamedTuple):
    policies: dict[int, PolicyAgent]
    """The model's own play, by the number of players."""
    solving: Search
    """How the solver that an export adds plays the last deal of four."""


def exportable(source: Source) -> Exportable:
    if isinstance(source, Agent):
        agent, name = source, "this agent"
    elif callable(source):
        raise ShkobbaError("a module or a function is not yet an agent: give it to policy_agent.")
    else:
        spec = AgentSpec.parse(source)
        name = f'"{spec}"'
        if spec.kind in (Kind.BASELINE, Kind.PYTHON, Kind.COMMAND):  # Their code is not run.
            raise ShkobbaError(f"{name} cannot be exported: {_NO_NETWORK}.")
        agent = spec.load(seed=0)
        if "solver" in spec.settings and not _has_whole_solver(agent):
            reason = (
                "an export always adds the solver, and the graph alone is the network without it"
            )
            raise ShkobbaError(f'{name} cannot be exported: {reason}. Leave "solver" out.')

    policies = {}
    for players in (2, 4):
        part = _without_solver(_for_players(agent, players))
        if isinstance(part, Sensible) and part.agent:
            part = part.agent
        if not isinstance(part, PolicyAgent) or type(part) not in (PolicyAgent, Sensible):
            raise ShkobbaError(f"{name} cannot be exported: {_why_not(part)}.")
        policies[players] = part
    solver = getattr(_for_players(agent, 4), "special", None) or Solver()
    return Exportable(policies, Search(worlds=solver.worlds, guesses=solver.guess is not None))


def _for_players(agent: Agent, players: int) -> Agent:
    """The levels have one network for two players and another for four."""
    if isinstance(agent, SplitAgent) and not isinstance(agent.special, Solver):
        return agent.special if players == 4 else agent.usual
    return agent


def _without_solver(agent: Agent) -> Agent:
    solves = isinstance(agent, SplitAgent) and isinstance(agent.special, Solver)
    return agent.usual if solves else agent  # type: ignore[attr-defined]


def _has_whole_solver(agent: Agent) -> bool:
    part = _for_players(agent, 4)
    return isinstance(part, SplitAgent) and part.applies is in_last_deal


def _why_not(agent: Agent) -> str:
    if isinstance(agent, GraphAgent):
        return "it is an export already. Name hard, a run folder or a weights file"
    if isinstance(agent, Casual | Dial):
        return (
            "every export plays the lower levels already. Export hard, or the network with no "
            'handicap, and ask the bot for level "easy" or "medium", or for a strength'
        )
    if isinstance(agent, Forgetful):
        return 'an export reads the history that it is sent, so leave "history" out'
    if isinstance(agent, PolicyAgent):
        return (
            "its search needs the compiled engine. Export hard, or the network with no search, "
            'and ask createBot for level "expert"; or serve it with `shkobba bot`'
        )
    return _NO_NETWORK
