"""An agent's opinion of a turn's moves, with exact cards, for people and apps."""

from collections.abc import Mapping
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from shkobba_agents.agent import Agent, read_turn
from shkobba_agents.hints.reasons import SURE_WINS, explain
from shkobba_agents.listed import among_listed
from shkobba_agents.payoffs import MatchOdds
from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.records import Records
from shkobba_env.formats.legality import exact_moves
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import read_legal

MOST_ESTIMATED_CHANCE = 0.999


class RatedMove(NamedTuple):
    move: Move
    probability: float
    """The policy's weight on the move. An agent plays its likeliest move unless it samples."""
    value: float | None
    """In points, for the moving side. None if the agent has no values."""
    reasons: list[str]
    """Codes for what is true of the move, such as "shkobba". docs/hints.md lists them."""
    sweep_chance: float
    """The chance that the next seat can answer with a shkobba."""

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"move": str(self.move)}


def rate_moves(agent: Agent, view: Mapping[str, Any]) -> list[RatedMove]:
    """Every legal move of a view, with the one that the agent advises first.

    Moves that differ only in plain suits have the same value, and the one that the agent would
    play has all their probability. A view's `legal` limits the moves.
    """
    views = read_turn(view, agent.house_rules)
    return rate_on_average(agent, views, read_legal(view, views))


def rate_on_average(
    agent: Agent, views: Records, listed: list[int] | None = None
) -> list[RatedMove]:
    """`rate_moves` over view records that all have the same hand and table."""
    (starts, all_moves), *opinions = agent.assess(views)
    candidates = all_moves[: starts[1]]
    probabilities, values = (each.reshape(len(views), -1).mean(axis=0) for each in opinions)
    if listed:
        candidates, probabilities, values = among_listed(listed, candidates, probabilities, values)
    states = [view["state"] for view in views]
    row_of = {action_of(move): row for row, move in enumerate(candidates)}
    moves, rated = listed or exact_moves(states[0]), []
    advised = int(candidates[probabilities.argmax()])
    for move, explanation in zip(moves, explain(states, moves, advised), strict=True):
        row = row_of[action_of(move)]
        probability = float(probabilities[row]) if move == candidates[row] else 0.0
        value = float(values[row]) if isfinite(values[row]) else None
        rated.append(RatedMove(Move(move), probability, value, *explanation))

    def rank(each: RatedMove) -> tuple[bool, float, float]:
        value = -inf if each.value is None else each.value
        return each.move.code != advised, -each.probability, -value

    return sorted(rated, key=rank)


def winning_chance(advised: RatedMove, states: Records, odds: MatchOdds) -> float:
    """The chance of the match after the advised move. It is 1 only if the win is sure."""
    if any(code in SURE_WINS for code in advised.reasons):
        return 1.0
    estimate = odds.winning_chances(states, np.array([advised.value or 0], np.float32))[0]
    return min(MOST_ESTIMATED_CHANCE, float(estimate))
