"""The seats that a Gymnasium environment plays itself, and what an illegal action costs there."""

from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_env.encoding.observations import observe
from shkobba_env.encoding.sampling import random_actions
from shkobba_env.engine.records import MAX_POINTS, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_move
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.inputs import action_array, one_of
from shkobba_env.rules import rules_from_record
from shkobba_env.stepping import moves_for


def forfeit_reward(on_illegal: Any, whole_match: bool) -> float | None:
    """The worst loss, so that an illegal action is never a way out; or None if it is to raise."""
    if one_of(on_illegal, "on_illegal", ("forfeit", "raise")) == "raise":
        return None
    return -1.0 if whole_match else -float(MAX_POINTS)


class Opponent:
    """An agent object with a batched `act(views)` or a `choose(view)`. None plays at random."""

    def __init__(self, agent: Any) -> None:
        if isinstance(agent, type) or not (
            agent is None or hasattr(agent, "act") or hasattr(agent, "choose")
        ):
            raise ShkobbaError(
                "an opponent is an object with a choose(view) method, such as "
                f'shkobba_agents.load_agent("counter"), not {brief(agent)}.'
            )
        self._agent: Any = _RandomAgent() if agent is None else agent

    def reseed(self, seed: int) -> None:
        """Make the agent's random choices follow from the environment's seed, if it allows that."""
        if hasattr(self._agent, "reseed"):
            # Another number than the seed itself, whose stream shuffles the decks.
            self._agent.reseed(int(np.random.SeedSequence([seed, 1]).generate_state(1)[0]))

    def moves(self, games: Records, rows: Ints) -> Ints:
        """The agent's move in each of these games, checked to be legal."""
        views = views_to_move(games, rows)
        try:
            if hasattr(self._agent, "act"):
                return moves_for(games, rows, action_array(self._agent.act(views)))
            return np.array([self._choose(view) for view in views], dtype=np.int64)
        except IllegalMoveError as error:
            raise ShkobbaError(f"the opponent broke the rules: {error}") from error

    def _choose(self, view: Any) -> int:
        rules = rules_from_record(view["state"]["rules"])
        move = Move.parse(self._agent.choose(view_to_dict(view)), rules).code
        if move not in exact_moves(view["state"]):
            raise IllegalMoveError(why_not_move(view["state"], move))
        return move


class _RandomAgent:
    def __init__(self) -> None:
        self.reseed(None)

    def reseed(self, seed: int | None) -> None:
        self._generator = np.random.default_rng(seed)

    def act(self, views: Records) -> Ints:
        return random_actions(observe(views)[1], self._generator)
