"""The seats that an environment plays by itself, and what an illegal action costs in Gymnasium."""

import os
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import numpy as np

from shkobba_env.engine.records import MAX_POINTS, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.envs.steps import draw_moves
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.json_input import located
from shkobba_env.inputs import action_array, one_of
from shkobba_env.rules import Rules
from shkobba_env.stepping import moves_for

_SECRET_BITS = 44
"""An episode's number is its seed without these, which leaves too little to tell its shuffles."""


def forfeit_reward(on_illegal: Any, whole_match: bool) -> float | None:
    """What an illegal action pays, or None if it raises. No legal play can do worse."""
    if one_of(on_illegal, "on_illegal", ("forfeit", "raise")) == "raise":
        return None
    return -1.0 if whole_match else -float(MAX_POINTS)


class Opponent:
    """Any agent that `load_agent` takes, or None to play at random.

    We seed and close an agent that we made, but not the caller's object.
    """

    def __init__(self, agent: Any, role: str = "opponent", stream: int = 1) -> None:
        self._role, self._stream = role, stream
        self._is_ours = agent is None or isinstance(agent, str | os.PathLike)
        self._generator = np.random.default_rng(0) if agent is None else None
        with located(f"the {role}"):
            self._agent: Any = None if agent is None else agents_package().load_agent(agent)
        self._is_seeded = False

    def reseed(self, seed: int) -> None:
        """Make the agent's random choices follow from the environment's seed, if it allows that."""
        # The seed's own stream shuffles the decks, so the agent gets another.
        seed = int(np.random.SeedSequence([seed, self._stream]).generate_state(1)[0])
        if self._agent is None:
            self._generator = np.random.default_rng(seed)
        else:
            self._agent.reseed(seed)
        self._is_seeded = True

    def seed_if_ours(self, seed: int | None = None) -> None:
        """Seed our own agent for its first game, so that copies made before it play differently."""
        if self._is_ours and not self._is_seeded:
            self.reseed(np.random.SeedSequence(seed).entropy)  # type: ignore[arg-type]

    def close(self) -> None:
        if self._is_ours and self._agent is not None:
            self._agent.close()

    def moves(self, games: Records, rows: Ints) -> Ints:
        """The agent's move in each of these games, checked to be legal."""
        if self._generator is not None:
            moves = np.empty(len(rows), dtype=np.int64)
            draw_moves(games, rows, self._generator.random(len(rows)), moves)
            return moves
        views = views_to_move(games, rows)
        if hasattr(self._agent, "ask"):  # An ExternalBot, which names exact cards and checks them.
            return self._agent.moves(views)
        try:
            actions = self._agent.act_in(views, games["seed"].view(np.int64)[rows] >> _SECRET_BITS)
            return moves_for(games, rows, action_array(actions))
        except IllegalMoveError as error:
            raise ShkobbaError(f"the {self._role} broke the rules: {error}") from error


class OtherSeats:
    """The seats beside the caller's. The opponent has them all, unless there is a partner."""

    def __init__(self, opponent: Any, partner: Any, rules: Rules) -> None:
        if partner is not None and rules.players != 4:
            raise ShkobbaError("a partner needs four players: give rules=Rules(players=4).")
        self._agents = [Opponent(opponent)]
        if partner is not None:
            self._agents.append(Opponent(partner, "partner", stream=2))

    def begin(self, seed: int | None) -> None:
        """Seed the agents, at a `reset` that has this seed or none."""
        for agent in self._agents:
            if seed is not None:
                agent.reseed(seed)
            agent.seed_if_ours()

    def close(self) -> None:
        for agent in self._agents:
            agent.close()

    def moves(self, games: Records, rows: Ints, own_seats: Ints | int) -> Ints:
        """The move in each of these games, in which the caller has these seats and must wait."""
        if len(self._agents) == 1:
            return self._agents[0].moves(games, rows)
        moves, is_partner = np.empty_like(rows), games["state"]["turn"][rows] == own_seats ^ 2
        for agent, own in zip(self._agents, (~is_partner, is_partner), strict=True):
            if own.any():
                moves[own] = agent.moves(games, rows[own])
        return moves


@cache
def agents_package() -> Any:
    """`shkobba_agents`. It builds on this package, so it is found through an entry point."""
    for entry in entry_points(group="shkobba.agents", name="load_agent"):
        return import_module(entry.module)
    raise ShkobbaError("this install does not declare its agents. Install shkobba again with pip.")
