"""What the JavaScript `expert` wins against Python's `hard`.

By the performance difference lemma, that is the sum of the advantages of its moves over `hard`'s,
along its own games. The sum has no bias, and needs far fewer rounds than a duel would.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from javascript.comparing import codes_of
from javascript.running import moves_in, plain

from shkobba_agents import Agent
from shkobba_agents.candidates import take
from shkobba_env import Rules
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import HAND_SIZE, Floats
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import play_moves
from shkobba_eval.yardsticks.advantages import advantages, true_worlds
from shkobba_eval.yardsticks.playouts import moves_of

PLAYOUTS = 96


def gains_against(
    hard: Agent, ask: Callable[..., list[Any]], rounds: int, seed: int
) -> tuple[Floats, Floats, Floats]:
    """Each round's sum of advantages and its margin as played, and each searched move's time.

    `ask` answers plain views. Each shuffle is played from both sides.
    """
    generator, sides = np.random.default_rng(seed), (hard, hard)
    shuffles = draw_seeds(generator, rounds // 2)
    gains, margins = np.zeros((2, 2, len(shuffles)))
    times = []
    for side in range(2):
        games = new_games(Rules(), shuffles)
        state, openings = games["state"], games.copy()
        while len(live := np.flatnonzero(~state["round_over"])):
            if state["in_hands"][live[0]] == 2 * HAND_SIZE:
                openings = games.copy()
            moves = usual = moves_of(sides, games, live)
            if state["turn"][live[0]] == side and state["deck_size"][live[0]]:
                views = plain(views_to_move(games, live))
                given = ask(views)
                moves = codes_of(moves_in(given))
                asked = zip(views, given, strict=True)
                times += [each["milliseconds"] for view, each in asked if len(view["legal"]) > 1]
            if len(rows := live[changed := moves != usual]):
                then, now = take(openings, rows), take(games, rows)
                drawn = true_worlds(sides, then, now, PLAYOUTS, generator)
                gains[side, rows] += advantages(sides, drawn, (moves[changed], usual[changed]))
            play_moves(games, live, moves, whole_match=False)
        margins[side] = np.diff(games["result"]["points"]).ravel() * (2 * side - 1)
    return gains.mean(0), margins.mean(0), np.array(times)
