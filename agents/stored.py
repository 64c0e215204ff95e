"""Agents made from stored weights, and the settings that they take."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import Field

from shkobba_agents.agent import Agent
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import load_network
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_agents.search.mcts import TreeSearch
from shkobba_agents.search.rollouts import RolloutSearch
from shkobba_agents.search.solver import Solving, with_solver
from shkobba_agents.wrappers.handicaps import Casual
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_env.errors import ShkobbaError

SHIPPED = Path(__file__).with_name("trained")
"""The folder of the levels' weights: one file for two players, and one for four."""

Search: TypeAlias = Literal["none", "mcts", "rollouts"]


def load_networks(path: Path, trust: bool | str = False) -> dict[int, Network]:
    """The networks for two and for four players. Outside SHIPPED they are the same one."""
    if path == SHIPPED:
        return {players: load_network(path / f"hard-{players}.safetensors") for players in (2, 4)}
    return dict.fromkeys((2, 4), load_network(path, trust=trust))


def stored_agent(
    path: Path,
    seed: int | None = None,
    *,
    solver: Solving = False,
    goal: Goal | None = None,
    search: Search = "none",
    simulations: Count | None = None,
    worlds: Count | None = None,
    milliseconds: Milliseconds | None = None,
    anchor: Annotated[float, Field(gt=0, le=1000)] = 0.02,
    forgets: Annotated[float, Field(ge=0, le=1)] = 0.0,
    slack: Annotated[float, Field(ge=0, le=1000)] = 0.0,
    trust: bool = False,
) -> Agent:
    """The agent for a run folder or a weights file. docs/levels.md explains the settings."""
    budget = _budget(search, simulations, worlds, milliseconds)

    def build(network: Network) -> Agent:
        policy = PolicyAgent(network, goal=goal)
        if search != "none":
            kind = TreeSearch if search == "mcts" else RolloutSearch
            policy = kind(network, budget, anchor, goal)
        agent = Casual(policy, forgets, slack) if forgets or slack else policy
        return with_solver(agent, solver, policy.odds)

    networks = load_networks(path, trust)
    agent = build(networks[2])
    if networks[4] is not networks[2]:
        agent = SplitAgent(
            agent, build(networks[4]), lambda views: views["state"]["rules"]["players"] == 4
        )
    agent.reseed(seed)
    return agent


def _budget(
    search: Search, simulations: int | None, worlds: int | None, milliseconds: float | None
) -> Budget:
    if simulations and search != "mcts":
        raise ShkobbaError('the setting "simulations" needs search=mcts.')
    if worlds and search != "rollouts":
        raise ShkobbaError('the setting "worlds" needs search=rollouts.')
    if milliseconds and search == "none":
        raise ShkobbaError('the setting "milliseconds" needs search=mcts or search=rollouts.')
    return Budget.of(simulations or worlds, milliseconds, default=1024)
