"""The check that every export passes: its graph must say what Python says of the same views."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.bot import Bot, Networks, build
from shkobba_agents.candidates import Assessment, states_of, take
from shkobba_agents.loading.exports.facts import GraphOutputs, moves_of
from shkobba_agents.payoffs import ROUND_ONLY, payoff_tables
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError

TOLERANCE = 1e-3
"""Far above the rounding of float32, and far below anything that changes play."""

_VIEWS_AT_ONCE = 256


def policy_of(bot: Bot) -> Bot:
    """The part of a bot that is inside its graph."""
    return Bot(goal=bot.goal, sensible=bot.sensible)


def check_graph(
    run: Callable[[Records], GraphOutputs[NDArray[Any]]],
    bot: Bot,
    networks: Networks,
    views: Records,
) -> None:
    """Raise unless every output fits the engine, the models and the solver's payoffs."""
    agent = build(policy_of(bot), networks)
    for players, model in networks.items():
        rows = np.flatnonzero(views["state"]["rules"]["players"] == players)
        for start in range(0, len(rows), _VIEWS_AT_ONCE):
            batch = take(views, rows[start : start + _VIEWS_AT_ONCE])
            _compare(run(batch), agent.assess(batch), PolicyAgent(model, goal=bot.goal), batch)


def _compare(
    outputs: GraphOutputs[NDArray[Any]], wanted: Assessment, agent: PolicyAgent, views: Records
) -> None:
    candidates, probabilities, values = wanted
    listed = moves_of(outputs.legal_card, outputs.legal_taken)
    _require(np.array_equal(listed, candidates.moves), "legal moves")
    _require(np.array_equal(outputs.legal_view, candidates.turns), "legal moves")
    _require(are_close(outputs.legal_probability, probabilities), "probabilities")
    _require(are_close(outputs.legal_value, values), "values")

    chosen = np.flatnonzero(listed == moves_of(outputs.card, outputs.taken)[candidates.turns])
    _require(
        are_close(probabilities[chosen], probabilities[candidates.best(probabilities)]), "moves"
    )

    states = states_of(views)
    expected = np.nan_to_num(values[chosen])  # Without values, the chance is that of the score.
    chances = agent.model.odds().winning_chances(states, expected)
    from_odds = (outputs.odds[:, 0] + expected * outputs.odds[:, 1]).clip(0, 1)
    _require(
        are_close(outputs.chance, chances) and are_close(from_odds, chances), "chances of winning"
    )

    payoffs = payoff_tables(states, agent.odds)
    second = states["turn"] & 1 == 1
    payoffs[second] = -payoffs[second].transpose(0, 2, 1)
    # The very last entry is for both sides having all ten diamonds.
    got, tables = (each.reshape(len(views), -1)[:, :-1] for each in (outputs.payoffs, payoffs))
    _require(are_close(got, tables), "payoffs")

    if not agent.sees_match:
        states["rules"]["target"] = ROUND_ONLY
    guessed = (states["rules"]["players"] == 4) & (states["in_hands"] > 1)
    factors = agent.model.guess_hands(states)
    _require(are_close(outputs.hand_factors[guessed], factors[guessed]), "guesses at the hands")


def are_close(got: NDArray[Any], wanted: NDArray[Any]) -> bool:
    return got.shape == wanted.shape and np.allclose(
        got, wanted, TOLERANCE, TOLERANCE, equal_nan=True
    )


def _require(agrees: bool, what: str) -> None:
    if not agrees:
        raise ShkobbaError(f"the exported graph gives other {what} than Python does.")
