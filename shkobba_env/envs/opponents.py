"""The seats that an environment plays by itself, and what an illegal action costs in Gymnasium."""

import os
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_env.engine.records import MAX_POINTS, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.envs.steps import draw_moves
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_move
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.inputs import action_array, one_of
from shkobba_env.rules import rules_from_record
from shkobba_env.stepping import moves_for


def forfeit_reward(on_illegal: Any, whole_match: bool) -> float | None:
    """What an illegal action pays, or None if it raises. No legal play can do worse."""
    if one_of(on_illegal, "on_illegal", ("forfeit", "raise")) == "raise":
        return None
    return -1.0 if whole_match else -float(MAX_POINTS)


class Opponent:
    """An agent spec, or an object with a batched `act(views)` or a `choose(view)`.

    None plays at random. We seed and close an agent that we made, but not the caller's object.
    """

    def __init__(self, agent: Any, role: str = "opponent") -> None:
        self._role = role
        self._is_ours = agent is None or isinstance(agent, str | os.PathLike)
        self._generator = np.random.default_rng(0) if agent is None else None
        if self._is_ours:
            agent = None if agent is None else _agent_loader()(agent)
        elif isinstance(agent, type) or not (hasattr(agent, "act") or hasattr(agent, "choose")):
            raise ShkobbaError(
                f'an {role} is a spec, such as "counter", or an object with a choose(view) method, '
                f"not {brief(agent)}."
            )
        self._agent: Any = agent
        self._is_seeded = False

    def reseed(self, seed: int) -> None:
        """Make the agent's random choices follow from the environment's seed, if it allows that."""
        # The seed's own stream shuffles the decks, so the agent gets another.
        seed = int(np.random.SeedSequence([seed, 1]).generate_state(1)[0])
        if self._agent is None:
            self._generator = np.random.default_rng(seed)
        elif hasattr(self._agent, "reseed"):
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
        try:
            if hasattr(self._agent, "act"):
                return moves_for(games, rows, action_array(self._agent.act(views)))
            return np.array([self._choose(view) for view in views], dtype=np.int64)
        except IllegalMoveError as error:
            raise ShkobbaError(f"the {self._role} broke the rules: {error}") from error

    def _choose(self, view: Any) -> int:
        rules = rules_from_record(view["state"]["rules"])
        move = Move.parse(self._agent.choose(view_to_dict(view)), rules).code
        if move not in exact_moves(view["state"]):
            raise IllegalMoveError(why_not_move(view["state"], move))
        return move


@cache
def _agent_loader() -> Callable[[Any], Any]:
    """`load_agent`. Its package builds on this one, so it is found through an entry point."""
    for loader in entry_points(group="shkobba.agents", name="load_agent"):
        return loader.load()
    raise ShkobbaError(
        "this install does not declare its agents, so it cannot load a spec here. "
        "Install shkobba again with pip, or pass shkobba_agents.load_agent(spec)."
    )
