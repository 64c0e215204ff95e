"""Agents that are measured, as the processes that share the work hold them."""

from collections.abc import Sequence
from contextlib import ExitStack
from math import inf

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT, LONGEST_STOP, CommandBot
from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_agents.loading.specs import Kind
from shkobba_env.errors import ShkobbaError
from shkobba_eval.parallel import Job, Outcome, Worker


class Subject:
    """One side: an agent or two partners. Every process must find it as it is now."""

    def __init__(
        self, agent: AgentLike, move_timeout: float | None = None, players: int | None = None
    ) -> None:
        self.timeout = DEFAULT_TIMEOUT if move_timeout is None else check_timeout(move_timeout)
        self.recipe = Recipe.of(agent, players)
        self.name, self.fingerprint = self.recipe.name, self.recipe.fingerprint


class SidesWorker(Worker[Job, Outcome]):
    """A worker that loads each side when it first needs it, and closes what it has loaded."""

    def __init__(self, sides: Sequence[Subject], seed: int = 0) -> None:
        self.sides, self._seed, self._loaded = sides, seed, ExitStack()
        self._teams: dict[int, list[Agent]] = {}
        specs = [each.spec for side in sides for each in side.recipe.partners]
        self.seconds_to_close = sum(LONGEST_STOP for s in specs if s and s.kind is Kind.COMMAND)

    def team(self, place: int) -> list[Agent]:
        """The agent of a side, or its two partners."""
        if place not in self._teams:
            side = self.sides[place]
            self._teams[place] = [self._load(each, side.timeout) for each in side.recipe.partners]
        return self._teams[place]

    def on_load(self, agent: Agent) -> None:
        """Called once with each agent, before its first game."""

    def close(self) -> None:
        self._teams = {}
        self._loaded.close()

    def _load(self, recipe: Recipe, timeout: float) -> Agent:
        agent = self._loaded.enter_context(recipe.playing(self._seed))
        if isinstance(agent, CommandBot) and recipe.spec:
            agent.timeout = timeout
        self.on_load(agent)
        return agent


def check_timeout(seconds: float) -> float:
    if not 0 < seconds < inf:
        raise ShkobbaError(f"the time for a move must be above 0 seconds, not {seconds}.")
    return seconds
