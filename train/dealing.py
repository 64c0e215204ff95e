"""The games of one update: single rounds, each from a match score and rules of its own."""

import numpy as np

from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.engine.matches import new_games, open_rounds
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Records
from shkobba_env.rules import OPTIONS
from shkobba_train.config.schema import Config

ROUND_SHARE = 0.15
"""A network that plays for the match still plays this share for the round, so it can do either."""

OPENING_SHARE = 0.15
"""The share of match rounds that start from 0–0, as every match does."""


def deal_rounds(config: Config, size: int, random: np.random.Generator) -> Records:
    games = new_games(config.rules.build(), draw_seeds(random, size))
    states, play = games["state"], config.play
    rules = states["rules"]
    for option in OPTIONS:
        if option.is_switch and option.original:
            rules[option.name] ^= random.random(size) < play.other_rules
    states["starter"] = random.integers(config.rules.players, size=size)

    targets = np.full(size, ROUND_ONLY)
    if play.goal == "match":
        targets = random.choice(play.targets or [config.rules.target], size)
        # Scores rise together, so the two sides are seldom very far apart.
        stage = random.random((size, 1)) * targets[:, None]
        scores = random.normal(stage, np.sqrt(1 + stage / 2), (size, 2))
        scores[random.random(size) < OPENING_SHARE] = 0
        targets[random.random(size) < ROUND_SHARE] = ROUND_ONLY
        states["scores"] = scores.clip(0, np.maximum(0, targets[:, None] - 1)).round()
    rules["target"] = targets
    open_rounds(games)
    return games
