"""The games of one update: single rounds, each from a match score and rules of its own."""

import numpy as np

from shkobba_agents.payoffs import ROUND_ONLY, outcomes_of
from shkobba_env.engine.matches import open_rounds
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.episodes import Episode
from shkobba_env.outcomes import OUTCOMES
from shkobba_train.config.schema import Config

ROUND_SHARE = 0.15
"""A network that plays for the match still plays this share for the round, so it can do either."""

OPENING_SHARE = 0.15
"""The share of match rounds that start from 0–0, as every match does."""

VARIED_RULES = ("last_card_shkobba", "cut_shown", "ten_diamonds_wins")
"""The switches that a network is told of, and that `play.other_rules` flips."""

OVERTIME = 2
"""How far past the target the stages of a match go, where it must be won by two."""


def deal_episodes(
    config: Config, episode: Episode, size: int, random: np.random.Generator
) -> Records:
    """Game records that stand before an episode's first move."""
    games = episode.deal(draw_seeds(random, size))
    if episode.opening is None:
        _vary(games, config, random)
    else:
        games["state"]["rules"]["target"] = ROUND_ONLY
    return games


def _vary(games: Records, config: Config, random: np.random.Generator) -> None:
    """Open each new round again with its own rules, starter and score."""
    states, play, size = games["state"], config.play, len(games)
    rules = states["rules"]
    for name in VARIED_RULES:
        rules[name] ^= random.random(size) < play.other_rules
    states["starter"] = random.integers(config.rules.players, size=size)

    targets = np.full(size, ROUND_ONLY)
    if play.goal == "match":
        targets = random.choice(play.targets or [config.rules.target], size)
        states["scores"] = _draw_scores(targets, config.rules.win_by, random)
        for_the_round = random.random(size) < ROUND_SHARE
        targets[for_the_round], states["scores"][for_the_round] = ROUND_ONLY, 0
    rules["target"] = targets
    open_rounds(games)


def _draw_scores(targets: Ints, win_by: int, random: np.random.Generator) -> Ints:
    """A score `(games, 2)` for each match, at which neither side has won it yet.

    Scores rise together, so both are drawn around one stage of the match.
    """
    size, targets = len(targets), targets[:, None]
    stage = random.random((size, 1)) * (targets + OVERTIME * (win_by - 1))
    scores = random.normal(stage, np.sqrt(1 + stage / 2), (size, 2)).round().astype(np.int64)
    scores[random.random(size) < OPENING_SHARE] = 0
    highest = targets - 1
    if win_by > 1:  # A side may be at the target or past it, with too small a lead.
        highest = np.maximum(highest, scores.clip(0).min(axis=1, keepdims=True) + win_by - 1)
    return scores.clip(0, highest)


def count_outcomes(games: Records) -> Floats:
    """How many of these finished rounds ended each way, by the starter's points and the other's."""
    outcomes = outcomes_of(games["result"])
    first, rows = games["state"]["starter"] & 1, np.arange(len(games))
    counts = np.zeros(OUTCOMES, dtype=np.float32)
    np.add.at(counts, (outcomes[rows, first], outcomes[rows, 1 - first]), 1)
    return counts
