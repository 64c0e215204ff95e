"""A bot as a value: how some networks play. `build` makes the agent that it describes.

A level is a preset of it, and a spec's settings are its fields. docs/levels.md explains each.
`PhasedAgent.route` is the way from a view to the part that plays it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from shkobba_agents.agent import Agent
from shkobba_agents.endgame.equilibrium import EquilibriumAgent, knows_fifth_deal
from shkobba_agents.endgame.reply import ReplySearch
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Goal, MatchOdds
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.search.budget import Budget, Count, Milliseconds
from shkobba_agents.search.mcts import TreeSearch
from shkobba_agents.search.rollouts import QUICK_WORLDS, RolloutSearch
from shkobba_agents.search.solver import (
    MAX_WORLDS,
    WORLDS,
    Solver,
    Solving,
    in_last_deal,
    is_solvable,
)
from shkobba_agents.wrappers.composite import Composite
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial, Strength
from shkobba_agents.wrappers.handicaps import without_history
from shkobba_agents.wrappers.sensible import PrizeTakingPolicy, PrizeTakingSolver
from shkobba_env.endgame.last_deal import LAST_DEAL
from shkobba_env.endgame.positions import in_fifth_deal
from shkobba_env.engine.records import Ints, Records
from shkobba_env.errors import ShkobbaError

Networks: TypeAlias = Mapping[int, Model]
"""The model for two players and the one for four, which may be the same."""

Search: TypeAlias = Literal["none", "mcts", "rollouts"]


@dataclass(frozen=True)
class Bot:
    """The defaults are the network alone, playing its likeliest move.

    Fingerprints and stored exports leave defaults out, so a default never changes.
    """

    goal: Goal | None = None
    """None is what the network was trained for."""
    solver: Solving = False
    solver_worlds: Annotated[int, Field(ge=1, le=MAX_WORLDS)] = WORLDS
    guesses: bool = False
    """With four players, worlds are weighed by the network's guess at the hands."""
    deduction: Annotated[int, Field(ge=0, le=100_000)] = 0
    """The solver's time for working out three hidden hands from their moves, in worlds a turn.

    With any, rollouts work them out too.
    """
    endgame: Annotated[int, Field(ge=0, le=LAST_DEAL)] = 0
    """With the solver, so many moves at the end of the fifth deal are searched on exact values."""
    sensible: bool = False
    search: Search = "none"
    simulations: Count | None = None
    worlds: Count | None = None
    milliseconds: Milliseconds | None = None
    anchor: Annotated[float, Field(gt=0, le=1000)] = 0.02
    within: Annotated[float, Field(ge=0, le=1000)] | None = None
    """Every search tries only the moves that the critic puts at most so many points behind."""
    breadth: Annotated[float, Field(ge=0, le=1000)] | None = None
    """The fifth deal's search leaves out more unlikely hands and moves, the smaller this is."""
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

    def changes(self, usual: "Bot | None" = None) -> dict[str, Any]:
        """The settings that differ from another bot's, or from the defaults."""
        return {key: it for key, it in vars(self).items() if it != getattr(usual or Bot, key)}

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


class Phase(IntEnum):
    """The parts of a round that a bot plays in different ways."""

    USUAL = 0  # by the network, or its search
    ENDGAME = 1  # the end of the fifth deal, by the best reply to the policy
    EQUILIBRIUM = 2  # the fifth deal, by its equilibrium
    LAST_DEAL = 3  # by the solver


Parts: TypeAlias = dict[Phase, Agent]


class PhasedAgent(Composite):
    """Plays each phase of a round with its own agent. `for_four` has those of four players."""

    def __init__(self, bot: Bot, parts: Parts, for_four: Parts, seed: int | None) -> None:
        self.bot, self._has_two_sets = bot, bool(for_four)
        super().__init__(parts | {len(Phase) + key: each for key, each in for_four.items()}, seed)

    def route(self, views: Records) -> tuple[Ints, Records]:
        bot, phases = self.bot, np.zeros(len(views), dtype=np.int64)
        if not bot.history:
            views = without_history(views)
        if bot.strength < FULL_STRENGTH:  # Its one part is the dial, on the bot at full strength.
            return phases, views
        if bot.solver and np.count_nonzero(views["state"]["deck_size"] <= LAST_DEAL):
            phases[in_endgame(bot, views)] = Phase.ENDGAME
            if bot.solver == "equilibrium":
                phases[knows_fifth_deal(views)] = Phase.EQUILIBRIUM
            is_solved = is_solvable if bot.solver == "exact" else in_last_deal
            phases[is_solved(views)] = Phase.LAST_DEAL
        if self._has_two_sets:
            phases[views["state"]["rules"]["players"] == 4] += len(Phase)
        return phases, views

    def seed_offset(self, part: int) -> int:
        """The released levels' random moves follow from these, so they never change."""
        is_for_four, phase = divmod(part, len(Phase))
        return is_for_four + (phase != Phase.USUAL)


class BotAgent(PhasedAgent):
    """A bot on some networks. It keeps both, so that it can be exported or varied."""

    def __init__(self, bot: Bot, networks: Networks, seed: int | None = None) -> None:
        self.networks = networks
        if bot.strength < FULL_STRENGTH:
            attentive = BotAgent(replace(bot, strength=FULL_STRENGTH, history=True), networks)
            super().__init__(bot, {Phase.USUAL: Dial(attentive, bot.strength)}, {}, seed)
        else:
            differs = networks[4] is not networks[2] or bot.guesses or bot.deduction
            for_four = _parts(bot, networks[4], 4) if differs else {}
            super().__init__(bot, _parts(bot, networks[2], 2), for_four, seed)


def build(bot: Bot, networks: Networks, seed: int | None = None) -> BotAgent:
    return BotAgent(bot, networks, seed)


def adapted(agent: Agent, bot: Bot, seed: int | None) -> Agent:
    """An agent that has no network, with a bot's `solver` and `history`."""
    if not bot.changes():
        return agent
    return PhasedAgent(bot, {Phase.USUAL: agent} | _solvers(bot, None, None), {}, seed)


def _parts(bot: Bot, model: Model, players: int) -> Parts:
    for setting, need in bot.unsupported_by(model).items():
        raise ShkobbaError(f'the setting "{setting}" needs {need}.')
    search = _search(bot, model, players)
    parts: Parts = {Phase.USUAL: _playing_by(search, bot)}
    if bot.solver and bot.endgame and players == 2:
        reply = ReplySearch(model, bot.goal, bot.within, bot.breadth)
        parts[Phase.ENDGAME] = _playing_by(reply, bot)
    return parts | _solvers(bot, search.odds, model if bot.guesses else None)


def _search(bot: Bot, model: Model, players: int) -> PolicyAgent:
    if bot.search == "none":
        return PolicyAgent(model, goal=bot.goal)
    settings = model, bot.budget, bot.anchor, bot.goal, bot.within
    if bot.search == "mcts":
        return TreeSearch(*settings)
    if players == 4 and (bot.deduction or bot.guesses):
        return RolloutSearch(*settings, beliefs="deduction" if bot.deduction else "guess")
    return RolloutSearch(*settings)


def _playing_by(search: PolicyAgent, bot: Bot) -> Agent:
    agent = search
    if bot.sensible and not search.model.is_sensible:
        agent = PrizeTakingPolicy(
            search.model, bot.goal, None if type(search) is PolicyAgent else search
        )
    agent.temperature = bot.temperature or (1.0 if bot.sample else None)
    return agent


def _solvers(bot: Bot, odds: MatchOdds | None, guesser: Model | None) -> Parts:
    parts: Parts = {}
    if bot.solver == "equilibrium":
        parts[Phase.EQUILIBRIUM] = EquilibriumAgent(odds=odds)
    if bot.solver:
        solver = PrizeTakingSolver if bot.sensible else Solver
        parts[Phase.LAST_DEAL] = solver(None, odds, bot.solver_worlds, guesser, bot.deduction)
    return parts


def in_endgame(bot: Bot, views: Records) -> NDArray[np.bool_]:
    """The views of the fifth deal that a bot searches on exact values."""
    return in_fifth_deal(views) & (views["state"]["in_hands"] <= bot.endgame * bool(bot.solver))
