"""View records from real games under every option, on which to compare two ways of playing."""

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import join, take
from shkobba_agents.wrappers.handicaps import forget_history
from shkobba_env.engine.clues import rebuild_clues
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import NOBODY, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.rules import OPTIONS, Rules
from shkobba_env.stepping import moves_for, play_moves

_VALUES = {option.name: option.values for option in OPTIONS} | {"target": (11, 21, 3)}
"""A match to 3 often goes past its target, which the usual ones seldom do."""
_FEWEST_MATCHES = 12
_VIEWS_A_MATCH = 50
"""This is about a third of a match's turns, so that the views come from many matches."""


def sample_views(agent: Agent, size: int, seed: int = 0) -> Records:
    """View records of the seat to move, from whole matches that an agent plays against itself.

    One in eight has no history and one in eight only the latest move, as apps may send them.
    """
    generator = np.random.default_rng(seed)
    parts: list[Records] = []
    while sum(map(len, parts)) < size:
        mixed = _mixed_rules(generator, _FEWEST_MATCHES + size // _VIEWS_A_MATCH)
        games = join([new_games(rules, draw_seeds(generator, 1)) for rules in mixed])
        while len(rows := np.flatnonzero(games["winner"] == NOBODY)):
            parts.append(views_to_move(games, rows))
            play_moves(games, rows, moves_for(games, rows, agent.act(parts[-1])), whole_match=True)

    played = join(parts)
    views = take(played, generator.permutation(len(played))[:size])
    forget_history(views, np.arange(size) % 8 == 0)
    for view in views[1::8]:
        history = view["history"]
        if history["size"]:
            history["moves"][0], history["size"] = history["moves"][history["size"] - 1], 1
            rebuild_clues(view["state"], history)
    return views


def _mixed_rules(generator: np.random.Generator, matches: int) -> list[Rules]:
    """Each option has each of its values equally often, in random combinations with the others."""
    columns = [generator.permutation(np.resize(values, matches)) for values in _VALUES.values()]
    return [Rules(*options) for options in zip(*columns, strict=True)]
