"""A bot as a value: how some networks play. `build` makes the agent that it describes.

A level is a preset of it, and a spec's settings are its fields. docs/levels.md explains each.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_agents.search.mcts import TreeSearch
from shkobba_agents.search.rollouts import RolloutSearch
from shkobba_agents.search.solver import MAX_WORLDS, WORLDS, Solving
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial, Strength
from shkobba_agents.wrappers.handicaps import Forgetful
from shkobba_agents.wrappers.sensible import Sensible
from shkobba_agents.wrappers.split import SplitAgent, with_solver
from shkobba_agents.wrappers.wrapper import Wrapper
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError

Networks: TypeAlias = Mapping[int, Model]
"""The model for two players and the one for four, which may be the same."""

Search: TypeAlias = Literal["none", "mcts", "rollouts"]


@dataclass(frozen=True)
class Bot:
    """The defaults are the network alone, playing its likeliest move."""

    goal: Goal | None = None
    """None is what the network was trained for."""
    solver: Solving = False
    solver_worlds: Annotated[int, Field(ge=1, le=MAX_WORLDS)] = WORLDS
    guesses: bool = False
    sensible: bool = False
    search: Search = "none"
    simulations: Count | None = None
    worlds: Count | None = None
    milliseconds: Milliseconds | None = None
    anchor: Annotated[float, Field(gt=0, le=1000)] = 0.02
    within: Annotated[float, Field(ge=0, le=1000)] | None = None
    sample: bool = False
    temperature: Annotated[float, Field(ge=0.001, le=1000)] | None = None
    """Giving one implies `sample`."""
    strength: Strength = FULL_STRENGTH
    history: bool = True

    def __post_init__(self) -> None:
        if self.simulations and self.search != "mcts":
            raise ShkobbaError('the setting "simulations" needs search=mcts.')
        if self.worlds and self.search != "rollouts":
            raise ShkobbaError('the setting "worlds" needs search=rollouts.')
        if self.milliseconds and self.search == "none":
            raise ShkobbaError('the setting "milliseconds" needs search=mcts or search=rollouts.')

    @property
    def budget(self) -> Budget:
        usual = 288 if self.search == "rollouts" and self.within is not None else 1024
        return Budget.of(self.simulations or self.worlds, self.milliseconds, default=usual)

    def unsupported_by(self, model: Model) -> dict[str, str]:
        """The settings that the model cannot play by, each with what it would need."""
        lacking = {}
        if self.search != "none" and model.critic == "none":
            lacking["search"] = "a model that gives values"
        if self.sensible and model.critic != "moves":
            lacking["sensible"] = "a model that gives each move a value"
        return lacking

    def fitted_to(self, networks: Networks) -> "Bot":
        """The same bot, without the parts that these networks cannot play."""
        lacking = {key for model in networks.values() for key in self.unsupported_by(model)}
        return replace(self, **{key: getattr(Bot, key) for key in lacking})


_SEARCHES: dict[Search, Callable[[Bot, Model], PolicyAgent]] = {
    "none": lambda bot, model: PolicyAgent(model, goal=bot.goal),
    "mcts": lambda bot, model: TreeSearch(model, bot.budget, bot.anchor, bot.goal),
    "rollouts": lambda bot, model: RolloutSearch(
        model, bot.budget, bot.anchor, bot.goal, bot.within, bot.guesses
    ),
}


class BotAgent(Wrapper):
    """An agent that knows what it was built from, so that it can be exported or varied."""

    def __init__(self, bot: Bot, networks: Networks, agent: Agent) -> None:
        super().__init__(agent)
        self.bot, self.networks = bot, networks


def build(bot: Bot, networks: Networks, seed: int | None = None) -> BotAgent:
    agent = _with_network(bot, networks[2])
    if networks[4] is not networks[2]:
        agent = SplitAgent(agent, _with_network(bot, networks[4]), _has_four_players)
    if bot.strength != FULL_STRENGTH:
        agent = Dial(agent, bot.strength)
    if not bot.history:
        agent = Forgetful(agent)
    agent.reseed(seed)
    return BotAgent(bot, networks, agent)


def _with_network(bot: Bot, model: Model) -> Agent:
    for setting, need in bot.unsupported_by(model).items():
        raise ShkobbaError(f'the setting "{setting}" needs {need}.')
    policy = _SEARCHES[bot.search](bot, model)
    agent: SearchAgent = policy
    if bot.sensible and not model.is_sensible:
        agent = Sensible(model, bot.goal, None if bot.search == "none" else policy)
    agent.temperature = bot.temperature or (1.0 if bot.sample else None)
    guesser = model if bot.guesses else None
    return with_solver(agent, bot.solver, policy.odds, bot.sensible, bot.solver_worlds, guesser)


def _has_four_players(views: Records) -> NDArray[np.bool_]:
    return views["state"]["rules"]["players"] == 4
