"""The agents behind a server: the one that it was started with, the levels and the dial."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any, cast

from shkobba_agents.agent import Agent
from shkobba_agents.bot import Bot, BotAgent, build
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.hints.ratings import rate_on_average, winning_chance
from shkobba_agents.listed import listed_move
from shkobba_agents.loading.levels import LEVELS, STRENGTHS, bot_of
from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_agents.loading.specs import Kind
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial
from shkobba_app.server.requests import Answer, Request, Review
from shkobba_env.encoding.actions import action_of
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import move_text
from shkobba_eval.records.grading import review

USUAL, DIAL = "usual", "dial"
"""The players that are not levels: for lines that name none, and for lines with a strength."""


class Players:
    """A level or the dial is built when it is first asked for. All have the same seed."""

    def __init__(self, agent: AgentLike, seed: int | None) -> None:
        recipe = Recipe.of(agent)
        usual, specs = recipe.load(seed), [each.spec for each in recipe.partners if each.spec]
        self._agents: dict[str, Agent] = {USUAL: usual}
        self._seed, self._odds = seed, cache(self._odds_of)
        self._settings = recipe.spec.settings if recipe.spec else {}
        self.house_rules = usual.house_rules
        self.is_foreign = any(spec.kind in (Kind.PYTHON, Kind.COMMAND) for spec in specs)
        """Whether the usual agent is a user's code, whose own `choose` must see each line."""

    def expected(self) -> list[dict[str, Any]]:
        """One line's options for each way of answering that is worth warming up."""
        ways: list[dict[str, Any]] = [{}, {"assess": True}]
        if isinstance(self._agents[USUAL], BotAgent):
            ways += [{"strength": 50}, *({"level": level} for level in LEVELS)]
        return ways

    def assign(self, request: Request) -> str:
        """The player of a request. The dial never weakens a hint."""
        player = DIAL if request.strength is not None else request.level or USUAL
        usual = self._agents[USUAL]
        is_turned_down = isinstance(usual, BotAgent) and usual.bot.strength < FULL_STRENGTH
        is_dialled = is_turned_down if player == USUAL else player in (DIAL, *STRENGTHS)
        return "hard" if request.assess and is_dialled else player

    def answers(self, player: str, requests: Sequence[Request]) -> Iterator[Answer]:
        """One player's answers, in order, so that batching changes none of its random draws."""
        for alone, run in groupby(requests, lambda each: each.assess or bool(each.listed)):
            if alone:
                yield from (self._alone(player, request) for request in run)
            else:
                yield from ({"move": move_text(move)} for move in self._moves(player, list(run)))

    def review(self, asked: Review) -> Answer:
        hard = cast(BotAgent, self._agent("hard"))
        return review(*asked, hard.bot, hard.networks)

    def reseed(self) -> None:
        for agent in self._agents.values():
            agent.reseed(self._seed)

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

    def _moves(self, player: str, requests: Sequence[Request]) -> list[int]:
        agent = self._agent(player)
        if player == USUAL and self.is_foreign:
            return [agent.choose(request.view).code for request in requests]
        views = join([request.views for request in requests])
        if player == DIAL:
            strengths = [cast(float, request.strength) for request in requests]
            actions = cast(Dial, agent).act_at(views, strengths)
        else:
            actions = agent.act(views)
        candidates = list_candidates(states_of(views))
        return candidates.moves[candidates.rows_of_actions(actions)].tolist()

    def _move(self, player: str, request: Request) -> str:
        (move,), assess = self._moves(player, [request]), self._agent(player).assess
        return move_text(listed_move(move, request.view, request.views, assess))

    def _alone(self, player: str, request: Request) -> Answer:
        """A hint is as an export's `assess`: one move for each action, in the engine's order."""
        if not request.assess:
            return {"move": self._move(player, request)}
        agent, states = self._agent(player), states_of(request.views)
        rated = rate_on_average(agent, request.views, request.listed)
        by_action = {action_of(each.move.code): each.to_dict() for each in reversed(rated)}
        actions = list_candidates(states).actions(slice(None)).tolist()
        odds = self._odds(player, int(states[0]["rules"]["players"]))
        samples = isinstance(agent, BotAgent) and (agent.bot.sample or agent.bot.temperature)
        return {
            "move": self._move(player, request) if samples else str(rated[0].move),
            "chance": odds and winning_chance(rated[0], states, odds),
            "moves": [by_action[action] for action in actions if action in by_action],
        }

    def _agent(self, player: str) -> Agent:
        if player not in self._agents:
            agent = self._at_level("hard" if player == DIAL else player)
            self._agents[player] = Dial(agent, seed=self._seed) if player == DIAL else agent
        return self._agents[player]

    def _at_level(self, level: str) -> BotAgent:
        """The served agent's networks at a level, or the shipped ones if it has none."""
        usual = self._agents[USUAL]
        if not isinstance(usual, BotAgent):
            return build(LEVELS[level], load_models(SHIPPED), self._seed)
        own: Mapping[str, Bot] = getattr(usual, "levels", {})  # An export has them.
        if own and level not in own:
            raise ShkobbaError(f'an export\'s graph has no level "{level}". Serve its folder.')
        kept = {key: text for key, text in self._settings.items() if key == "release"}
        bot = own[level] if own else bot_of(level, kept | {"level": level}, usual.networks)
        return build(bot, usual.networks, self._seed)

    def _odds_of(self, player: str, players: int) -> MatchOdds | None:
        agent = self._agents[player]
        return agent.networks[players].odds() if isinstance(agent, BotAgent) else None
