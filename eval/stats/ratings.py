"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals."""

from math import log, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from shkobba_eval.stats.intervals import Estimate, student

ELO = 400 / log(10)
"""Elo points to one unit of log odds."""

RESAMPLES = 1000

_PRIOR_WINS = 0.5  # One imagined draw in each pairing keeps every rating finite.


def rate(wins: NDArray[np.float64], seed: int) -> list[Estimate]:
    """Ratings that average zero, from `wins[i, j, group]`: i's wins over j in a group of shuffles.

    Every pairing plays the same shuffles, so a resample draws the same groups for all of them.
    """
    pairings = 1 - np.eye(len(wins))
    (ratings,) = _fit((wins.sum(axis=2) + _PRIOR_WINS * pairings)[None])

    wins = wins[:, :, wins.any(axis=(0, 1))]
    groups = wins.shape[2]
    if groups < 2:
        return [Estimate(float(rating), -np.inf, np.inf) for rating in ratings]
    generator = np.random.default_rng(seed)
    draws = generator.multinomial(groups, np.full(groups, 1 / groups), RESAMPLES)
    # The imagined draws vary too, or an agent that won every game would seem exactly known.
    priors = generator.gamma(_PRIOR_WINS, size=(RESAMPLES, *pairings.shape)).clip(min=1e-4)
    resampled = _fit(np.tensordot(draws, wins, (1, 2)) + priors * pairings)
    # The 2.5% tails are too narrow on few groups: this is the expanded percentile interval.
    tail = NormalDist().cdf(-sqrt(groups / (groups - 1)) * student(groups))
    lows, highs = np.quantile(resampled, [tail, 1 - tail], axis=0)
    return [Estimate(*map(float, row)) for row in zip(ratings, lows, highs, strict=True)]


def _fit(wins: NDArray[np.float64]) -> NDArray[np.float64]:
    """The maximum-likelihood ratings `(samples, agents)` for `wins[sample, i, j]`, by Newton."""
    samples, agents, _ = wins.shape
    games = wins + wins.transpose(0, 2, 1)
    strengths = np.zeros((samples, agents))
    for _ in range(200):
        chances = 1 / (1 + np.exp(strengths[:, None, :] - strengths[:, :, None]))
        surplus = (wins - games * chances).sum(axis=2)
        weights = games * chances * (1 - chances)
        # Adding one everywhere pins the mean, which the likelihood leaves free.
        curvature = np.eye(agents) * weights.sum(axis=2)[:, :, None] - weights + 1
        step = np.linalg.solve(curvature, surplus[:, :, None])[:, :, 0]
        strengths += step / np.abs(step).max(axis=1, keepdims=True).clip(min=1)
        if np.abs(step).max() < 1e-7:
            break
    return ELO * (strengths - strengths.mean(axis=1, keepdims=True))
