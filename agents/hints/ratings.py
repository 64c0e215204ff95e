"""An agent's opinion of one view's moves, with exact cards, for people and apps."""

from collections.abc import Mapping
from math import inf, isnan
from typing import Any, NamedTuple

from shkobba_agents.agent import Agent, read_turn
from shkobba_agents.hints.reasons import explain
from shkobba_env.encoding.actions import action_of
from shkobba_env.formats.legality import exact_moves
from shkobba_env.formats.notation import Move


class RatedMove(NamedTuple):
    move: Move
    probability: float
    value: float | None
    """In points, for the moving side. None if the agent has no values."""
    reasons: list[str]
    """Codes for what is true of the move, such as "shkobba". docs/hints.md lists them."""
    sweep_chance: float
    """That the next seat can answer with a shkobba: the number behind "leaves_sweep"."""


def rate_moves(agent: Agent, view: Mapping[str, Any]) -> list[RatedMove]:
    """Every legal move, the best first.

    Moves that differ only in plain suits have the same value, and the one that the agent would
    play has all their probability.
    """
    views = read_turn(view)
    candidates, probabilities, values = agent.assess(views)
    row_of = {action_of(move): row for row, move in enumerate(candidates.moves)}
    state, rated = views[0]["state"], []
    moves = exact_moves(state)
    for move, explanation in zip(moves, explain(state, moves), strict=True):
        row = row_of[action_of(move)]
        probability = float(probabilities[row]) if move == candidates.moves[row] else 0.0
        value = None if isnan(values[row]) else float(values[row])
        rated.append(RatedMove(Move(move), probability, value, *explanation))
    return sorted(
        rated, key=lambda each: (-each.probability, inf if each.value is None else -each.value)
    )
