"""The agents behind a server: the one that it was started with, the levels and the dial."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import Any, cast

from shkobba_agents.agent import Agent
from shkobba_agents.bot import BotAgent
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.hints.ratings import rate_on_average, winning_chance
from shkobba_agents.levels import LEVELS, STRENGTHS
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial
from shkobba_app.server.requests import Answer, Request
from shkobba_env.formats.notation import move_text

USUAL, DIAL = "usual", "dial"
"""The players that are not levels: for lines that name none, and for lines with a strength."""


class Players:
    """A level or the dial is loaded when it is first asked for. All have the same seed."""

    def __init__(self, spec: AgentSpec, seed: int | None) -> None:
        self._spec, self._seed = spec, seed
        self._agents: dict[str, Agent] = {USUAL: spec.load(seed)}
        self._odds = cache(self._odds_of)
        self.is_foreign = spec.kind in (Kind.PYTHON, Kind.COMMAND)
        """Whether the usual agent is a user's code, whose own `choose` must see each line."""
        self.house_rules: dict[str, int | bool] = {}
        if spec.kind is Kind.ONNX:
            from shkobba_agents.export.metadata import house_rules_of

            self.house_rules = house_rules_of(spec.path)

    def expected(self) -> list[dict[str, Any]]:
        """One line's options for each way of answering that is worth warming up."""
        others: list[dict[str, Any]] = [{"strength": 50}, *({"level": level} for level in LEVELS)]
        return [{}, {"assess": True}, *([] if self._spec.kind is Kind.BASELINE else others)]

    def assign(self, request: Request) -> str:
        """The player of a request. The dial never weakens a hint."""
        player = DIAL if request.strength is not None else request.level or USUAL
        usual = self._agents[USUAL]
        is_turned_down = isinstance(usual, BotAgent) and usual.bot.strength < FULL_STRENGTH
        is_dialled = is_turned_down if player == USUAL else player in (DIAL, *STRENGTHS)
        return "hard" if request.assess and is_dialled else player

    def answers(self, player: str, requests: Sequence[Request]) -> Iterator[Answer]:
        """One player's answers, in order, so that batching changes none of its random draws."""
        for assess, run in groupby(requests, lambda request: request.assess):
            if assess:
                yield from (self._hint(player, request) for request in run)
            else:
                yield from ({"move": move} for move in self._moves(player, list(run)))

    def reseed(self) -> None:
        for agent in self._agents.values():
            agent.reseed(self._seed)

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

    def _moves(self, player: str, requests: Sequence[Request]) -> list[str]:
        agent = self._agent(player)
        if player == USUAL and self.is_foreign:
            return [str(agent.choose(request.data)) for request in requests]
        views = join([request.views for request in requests])
        if player == DIAL:
            strengths = [cast(float, request.strength) for request in requests]
            actions = cast(Dial, agent).act_at(views, strengths)
        else:
            actions = agent.act(views)
        candidates = list_candidates(states_of(views))
        return list(map(move_text, candidates.moves[candidates.rows_of_actions(actions)].tolist()))

    def _hint(self, player: str, request: Request) -> Answer:
        """As an export's `assess`, with one move for each action, in the engine's order."""
        agent, states = self._agent(player), states_of(request.views)
        rated = rate_on_average(agent, request.views)
        by_code = {each.move.code: each.to_dict() for each in rated}
        odds = self._odds(player, int(states[0]["rules"]["players"]))
        samples = isinstance(agent, BotAgent) and (agent.bot.sample or agent.bot.temperature)
        return {
            "move": self._moves(player, [request])[0] if samples else str(rated[0].move),
            "chance": odds and winning_chance(rated[0], states, odds),
            "moves": [by_code[move] for move in list_candidates(states).moves.tolist()],
        }

    def _agent(self, player: str) -> Agent:
        if player not in self._agents:
            agent = self._at_level("hard" if player == DIAL else player).load(self._seed)
            self._agents[player] = Dial(agent, seed=self._seed) if player == DIAL else agent
        return self._agents[player]

    def _at_level(self, level: str) -> AgentSpec:
        """The served agent's networks at a level, or the shipped ones if it has none."""
        spec = self._spec
        kept = {key: text for key, text in spec.settings.items() if key in ("release", "trust")}
        if spec.kind in (Kind.WEIGHTS, Kind.ONNX):
            return replace(spec, settings=kept | {"level": level})
        return AgentSpec(Kind.LEVEL, level, kept if spec.kind is Kind.LEVEL else {})

    def _odds_of(self, player: str, players: int) -> MatchOdds | None:
        agent = self._agents[player]
        return agent.networks[players].odds() if isinstance(agent, BotAgent) else None
