"""The agents behind a server: the one that it was started with, the levels and the dial."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.specs import LEVELS, AgentSpec, Kind
from shkobba_agents.wrappers.dial import STRENGTHS, Dial
from shkobba_app.server.requests import RefusedError, Request
from shkobba_env.formats.notation import move_text

USUAL, DIAL = "usual", "dial"
"""The players that are not levels: for lines that name none, and for lines with a strength."""


class Players:
    """A level or a dial is loaded when it is first asked for. All have the same seed."""

    def __init__(self, spec: AgentSpec, seed: int | None) -> None:
        self._spec, self._seed = spec, seed
        self._agents: dict[str, Agent] = {USUAL: spec.load(seed)}
        self.is_foreign = spec.kind in (Kind.PYTHON, Kind.COMMAND)
        """Whether the usual agent is a user's code, whose own `choose` must see each line."""
        self._has_own_network = spec.kind in (Kind.WEIGHTS, Kind.ONNX)

    def expected(self) -> list[dict[str, Any]]:
        """One line's options for each player that is worth warming up."""
        if self._spec.kind is Kind.LEVEL:
            return [{}, {"strength": 50}, *[{"level": level} for level in LEVELS]]
        if self._has_own_network:
            return [{}, {"strength": 50}]
        return [] if self.is_foreign else [{}]

    def assign(self, request: Request) -> tuple[str, Request]:
        """The player of a request. The levels of a user's network are points on its dial."""
        if request.level and self._has_own_network:
            if request.level not in STRENGTHS:
                cause = f'"{self._spec.name}" plays {", ".join(STRENGTHS)}, not {request.level}.'
                raise RefusedError("bad_level", cause)
            request = request._replace(strength=STRENGTHS[request.level])
        return DIAL if request.strength is not None else request.level or USUAL, request

    def moves(self, player: str, requests: Sequence[Request]) -> list[str]:
        """One player's moves for its requests, as one batch."""
        if player not in self._agents:
            self._agents[player] = self._load(player)
        agent = self._agents[player]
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

    def reseed(self) -> None:
        for agent in self._agents.values():
            agent.reseed(self._seed)

    def close(self) -> None:
        for agent in self._agents.values():
            agent.close()

    def _load(self, player: str) -> Agent:
        settings = self._spec.settings
        if self._has_own_network:
            kept = {key: text for key, text in settings.items() if key not in ("level", "strength")}
            spec = replace(self._spec, settings=kept)
        else:
            is_pinned = self._spec.kind is Kind.LEVEL and "release" in settings
            kept = {"release": settings["release"]} if is_pinned else {}
            spec = AgentSpec(Kind.LEVEL, "hard" if player == DIAL else player, kept)
        agent = spec.load(self._seed)
        return Dial(agent, seed=self._seed) if player == DIAL else agent
