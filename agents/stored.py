"""Agents made from stored weights, and the settings that they take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from pydantic import Field

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import states_of
from shkobba_agents.models.model import Model
from shkobba_agents.models.weights import load_model, load_network
from shkobba_agents.paths import RELEASED_WEIGHTS, level_files
from shkobba_agents.paths import SHIPPED as SHIPPED
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_agents.search.mcts import TreeSearch
from shkobba_agents.search.rollouts import RolloutSearch
from shkobba_agents.search.solver import MAX_WORLDS, WORLDS, Solving
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial, Strength
from shkobba_agents.wrappers.handicaps import Casual
from shkobba_agents.wrappers.sensible import Sensible
from shkobba_agents.wrappers.split import SplitAgent, with_solver
from shkobba_env.errors import ShkobbaError

if TYPE_CHECKING:
    from shkobba_agents.models.trainable import Trainable

Search: TypeAlias = Literal["none", "mcts", "rollouts"]


def load_networks(path: Path, trust: bool | str = False) -> dict[int, "Trainable"]:
    """The torch modules for two and for four players. Only the levels have one for each."""
    if path in RELEASED_WEIGHTS.values():
        return {players: load_network(file) for players, file in level_files(path).items()}
    return dict.fromkeys((2, 4), load_network(path, trust=trust))


def load_models(path: Path, trust: bool | str = False) -> dict[int, Model]:
    """The same for play, without torch where that can be done."""
    if path in RELEASED_WEIGHTS.values():
        return {players: load_model(file) for players, file in level_files(path).items()}
    return dict.fromkeys((2, 4), load_model(path, trust=trust))


def stored_agent(
    source: Path | Model,
    seed: int | None = None,
    *,
    solver: Solving = False,
    solver_worlds: Annotated[int, Field(ge=1, le=MAX_WORLDS)] = WORLDS,
    guesses: bool = False,
    goal: Goal | None = None,
    search: Search = "none",
    simulations: Count | None = None,
    worlds: Count | None = None,
    milliseconds: Milliseconds | None = None,
    anchor: Annotated[float, Field(gt=0, le=1000)] = 0.02,
    within: Annotated[float, Field(ge=0, le=1000)] | None = None,
    sensible: bool = False,
    strength: Strength = FULL_STRENGTH,
    forgets: Annotated[float, Field(ge=0, le=1)] = 0.0,
    slack: Annotated[float, Field(ge=0, le=1000)] = 0.0,
    trust: bool = False,
) -> Agent:
    """The agent for a run folder, a weights file or a model. docs/levels.md has the settings."""
    budget = _budget(search, simulations, worlds, milliseconds, within)

    def build(model: Model) -> Agent:
        if search != "none" and model.critic == "none":
            raise ShkobbaError('the setting "search" needs a model that gives values.')
        if (forgets or slack) and model.critic != "moves":
            raise ShkobbaError('"forgets" and "slack" need a model that gives each move a value.')
        if sensible and model.critic != "moves":
            raise ShkobbaError('the setting "sensible" needs a model that gives each move a value.')
        policy = PolicyAgent(model, goal=goal)
        if search == "mcts":
            policy = TreeSearch(model, budget, anchor, goal)
        elif search == "rollouts":
            policy = RolloutSearch(model, budget, anchor, goal, within, guesses)
        agent = Casual(policy, forgets, slack) if forgets or slack else policy
        if sensible:
            agent = Sensible(model, goal, None if type(agent) is PolicyAgent else agent)
        guess = (lambda views: model.guess_hands(states_of(views))) if guesses else None
        return with_solver(agent, solver, policy.odds, sensible, solver_worlds, guess)

    models = load_models(source, trust) if isinstance(source, Path) else {2: source, 4: source}
    agent = build(models[2])
    if models[4] is not models[2]:
        agent = SplitAgent(
            agent, build(models[4]), lambda views: views["state"]["rules"]["players"] == 4
        )
    if strength != FULL_STRENGTH:
        agent = Dial(agent, strength)
    agent.reseed(seed)
    return agent


def _budget(
    search: Search,
    simulations: int | None,
    worlds: int | None,
    milliseconds: float | None,
    within: float | None,
) -> Budget:
    if simulations and search != "mcts":
        raise ShkobbaError('the setting "simulations" needs search=mcts.')
    if worlds and search != "rollouts":
        raise ShkobbaError('the setting "worlds" needs search=rollouts.')
    if milliseconds and search == "none":
        raise ShkobbaError('the setting "milliseconds" needs search=mcts or search=rollouts.')
    is_quick = search == "rollouts" and within is not None
    return Budget.of(simulations or worlds, milliseconds, default=288 if is_quick else 1024)
