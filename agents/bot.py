"""A bot as a value: how some networks play. `build` makes the agent that it describes.

A level is a preset of it, and a spec's settings are its fields. docs/levels.md explains each.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shkobba_agents.agent import Agent
from shkobba_agents.endgame.fifth_deal import in_fifth_deal
from shkobba_agents.endgame.last_deal import LAST_DEAL
from shkobba_agents.endgame.reply import ReplySearch
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_agents.search.mcts import TreeSearch
from shkobba_agents.search.rollouts import QUICK_WORLDS, RolloutSearch
from shkobba_agents.search.solver import MAX_WORLDS, WORLDS, Solving
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial, Strength
from shkobba_agents.wrappers.handicaps import Forgetful
from shkobba_agents.wrappers.sensible import PrizeTakingPolicy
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
    """With four players, worlds are weighed by the network's guess at the hands."""
    endgame: Annotated[int, Field(ge=0, le=LAST_DEAL)] = 0
    """With the solver, so many moves at the end of the fifth deal are searched on exact values."""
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
        usual = QUICK_WORLDS if self.search == "rollouts" and self.within is not None else 1024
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


SETTINGS = {field.name: field.type for field in fields(Bot)}
"""The type of each setting that a spec may give a bot."""

_SEARCHES: dict[Search, Callable[[Bot, Model, int], PolicyAgent]] = {
    "none": lambda bot, model, _: PolicyAgent(model, goal=bot.goal),
    "mcts": lambda bot, model, _: TreeSearch(model, bot.budget, bot.anchor, bot.goal),
    "rollouts": lambda bot, model, players: RolloutSearch(
        model, bot.budget, bot.anchor, bot.goal, bot.within, bot.guesses and players == 4
    ),
}
"""Each search's maker, for a bot, its model and the number of players."""


class BotAgent(Wrapper):
    """An agent that knows what it was built from, so that it can be exported or varied."""

    def __init__(self, bot: Bot, networks: Networks, agent: Agent) -> None:
        super().__init__(agent)
        self.bot, self.networks = bot, networks


def build(bot: Bot, networks: Networks, seed: int | None = None) -> BotAgent:
    agent = _for_players(bot, networks[2], 2)
    if networks[4] is not networks[2] or bot.guesses:
        agent = SplitAgent(agent, _for_players(bot, networks[4], 4), _has_four_players)
    if bot.strength != FULL_STRENGTH:
        agent = Dial(agent, bot.strength)
    if not bot.history:
        agent = Forgetful(agent)
    agent.reseed(seed)
    return BotAgent(bot, networks, agent)


def _for_players(bot: Bot, model: Model, players: int) -> Agent:
    for setting, need in bot.unsupported_by(model).items():
        raise ShkobbaError(f'the setting "{setting}" needs {need}.')
    search = _SEARCHES[bot.search](bot, model, players)
    agent = _playing_by(search, bot)
    if bot.solver and bot.endgame and players == 2:
        reply = _playing_by(ReplySearch(model, bot.goal, bot.within), bot)
        agent = SplitAgent(agent, reply, partial(in_endgame, bot))
    guesser = model if bot.guesses else None
    return with_solver(agent, bot.solver, search.odds, bot.sensible, bot.solver_worlds, guesser)


def _playing_by(search: PolicyAgent, bot: Bot) -> Agent:
    agent = search
    if bot.sensible and not search.model.is_sensible:
        agent = PrizeTakingPolicy(
            search.model, bot.goal, None if type(search) is PolicyAgent else search
        )
    agent.temperature = bot.temperature or (1.0 if bot.sample else None)
    return agent


def in_endgame(bot: Bot, views: Records) -> NDArray[np.bool_]:
    """The views of the fifth deal that a bot searches on exact values."""
    return in_fifth_deal(views) & (views["state"]["in_hands"] <= bot.endgame * bool(bot.solver))


def _has_four_players(views: Records) -> NDArray[np.bool_]:
    return views["state"]["rules"]["players"] == 4
