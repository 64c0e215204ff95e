"""Comparing JavaScript's moves with those of a Python agent."""

from typing import NamedTuple

import numpy as np

from shkobba_agents.candidates import take
from shkobba_agents.search.solver import in_last_deal, is_solvable
from shkobba_env import Move

TIE = 1e-4
"""Moves are tied if Python's probabilities, or the solver's values, are this near."""


def is_guessed(views):
    """Where `hard` solves some worlds, which depend on how its guess at the hands is rounded."""
    return in_last_deal(views) & ~is_solvable(views)


class Agreement(NamedTuple):
    same: int
    ties: int
    others: int


def agreement(agent, views, moves):
    """How these moves, as text, compare with an agent's own where it does not guess.

    Exact cards count.
    """
    rows = np.flatnonzero(~is_guessed(views))
    if not len(rows):
        return Agreement(0, 0, 0)
    views, codes = take(views, rows), codes_of(moves)[rows]
    candidates, probabilities, values = agent.assess(views)
    scores = np.where(is_solvable(views)[candidates.turns], values, probabilities)
    best = candidates.best(probabilities)
    as_good = (candidates.moves == codes[candidates.turns]) & (
        scores >= scores[best][candidates.turns] - TIE
    )
    same, good = int((candidates.moves[best] == codes).sum()), int(as_good.sum())
    return Agreement(same, good - same, len(views) - good)


def loss_against(agent, views, moves):
    """What these moves lose by the agent's values, on average, where it does not guess."""
    rows = np.flatnonzero(~is_guessed(views))
    candidates, probabilities, values = agent.assess(take(views, rows))
    played = candidates.moves == codes_of(moves)[rows][candidates.turns]
    return (values[candidates.best(probabilities)] - values[played]).mean()


def guessed_gain(agent, views, moves):
    """Where the agent guesses: what these moves gain over its own, and that mean's standard error.

    Both are judged by three more runs of the agent, since it may draw its worlds.
    """
    rows = np.flatnonzero(is_guessed(views))
    views, codes = take(views, rows), codes_of(moves)[rows]
    candidates, probabilities, _ = agent.assess(views)
    values = np.mean([agent.assess(views).values for _ in range(3)], axis=0)
    played = candidates.moves == codes[candidates.turns]
    gains = values[played] - values[candidates.best(probabilities)]
    return gains.mean(), gains.std() / len(gains) ** 0.5


def assert_plays_as(agent, views, moves):
    same, ties, others = agreement(agent, views, moves)
    assert others == 0, f"{others} moves are not Python's"
    assert ties <= 0.005 * same, f"{ties} ties were broken otherwise"
    if is_guessed(views).any():
        gain, error = guessed_gain(agent, views, moves)
        assert gain >= -4 * error - 1e-3, f"guessed moves lose {-gain:.3f} points"


def codes_of(moves):
    return np.array([Move.parse(move).code for move in moves])
