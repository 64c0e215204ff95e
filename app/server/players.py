"""The agents behind a server: the one that it was started with, the levels and the dial."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, cast

from shkobba_agents.agent import Agent
from shkobba_agents.bot import BotAgent
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.hints.ratings import winning_chance, with_reasons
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

    def moves(self, player: str, requests: Sequence[Request]) -> Iterator[Answer]:
        """One player's moves for its requests, as one batch."""
        agent = self._agent(player)
        if player == USUAL and self.is_foreign:
            return ({"move": str(agent.choose(request.data))} for request in requests)
        views = join([request.views for request in requests])
        if player == DIAL:
            strengths = [cast(float, request.strength) for request in requests]
            actions = cast(Dial, agent).act_at(views, strengths)
        else:
            actions = agent.act(views)
        candidates = list_candidates(states_of(views))
        moves = candidates.moves[candidates.rows_of_actions(actions)]
        return ({"move": move_text(move)} for move in moves.tolist())

    def hints(self, player: str, requests: Sequence[Request]) -> Iterator[Answer]:
        """The same with `chance` and `moves`, as an export's `assess` gives them."""
        agent, views = self._agent(player), join([request.views for request in requests])
        (starts, moves), probabilities, values = agent.assess(views)
        samples = isinstance(agent, BotAgent) and (agent.bot.sample or agent.bot.temperature)
        drawn = self.moves(player, requests) if samples else iter(())
        for turn, view in enumerate(views[:, None]):
            rows = slice(starts[turn], starts[turn + 1])
            rated = with_reasons(view, moves[rows], probabilities[rows], values[rows])
            by_code = {each.move.code: each for each in rated}
            odds = self._odds(player, int(view[0]["state"]["rules"]["players"]))
            yield next(drawn, {"move": str(rated[0].move)}) | {
                "chance": odds and winning_chance(rated[0], states_of(view), odds),
                "moves": [by_code[move].to_dict() for move in moves[rows].tolist()],
            }

    def reseed(self) -> None:
        for agent in self._agents.values():
            agent.reseed(self._seed)

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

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
