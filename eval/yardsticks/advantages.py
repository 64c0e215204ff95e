"""What one move gains on another against a known agent, without any bias.

The worlds come from the true posterior, by rejection sampling: the agent's cards are dealt anew,
and a world counts only if the agent, holding them, makes again the very moves of this deal. The
true world is such a draw too, so there is always one. Both moves are then played to the end of the
round in the same worlds, so that no critic has a say.
"""

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.candidates import take
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.stepping import play_moves
from shkobba_eval.yardsticks.playouts import Sides, moves_of, play_on, redealt

_DRAWS_A_WORLD = {2: 3, 4: 12}
"""By the number of players."""


def advantages(sides: Sides, drawn: Records, moves: tuple[Ints, Ints]) -> Floats:
    """What the first of `moves` gains on the second in each game, over its `true_worlds`."""
    worlds = len(drawn) // len(moves[0])
    margins = [play_on(sides, drawn.copy(), each.repeat(worlds)) for each in moves]
    sign = 1 - 2 * (drawn["state"]["turn"] & 1)
    return (sign * (margins[0] - margins[1])).reshape(-1, worlds).mean(axis=1)


def true_worlds(
    sides: Sides, openings: Records, games: Records, worlds: int, generator: np.random.Generator
) -> Records:
    """`worlds` copies of each game, with the other side's hands drawn from the posterior.

    The games are all at the same turn of their rounds, and `openings` has them as they were before
    this deal's first move.

    A partner's hand and a hidden cut card stay as they are. Knowing more than the mover does leaves
    the mean as it is, and spares us a model of the partner's search.
    """
    state = games["state"]
    draws = _DRAWS_A_WORLD[state["rules"]["players"][0]] * worlds
    side, owners = state["turn"][0] & 1, np.arange(len(games)).repeat(draws)
    kept = _open_cards(games, slice(side, None, 2))[owners]
    kept[::draws] = _open_cards(games, slice(None))
    drawn = redealt(games, owners, kept, generator)
    fits = _made_again(sides, take(openings, owners), drawn).reshape(-1, draws)
    fits[:, 0] = True

    best_first = np.argsort(~fits, axis=1, kind="stable")
    picks = np.take_along_axis(best_first, np.arange(worlds) % fits.sum(1, keepdims=True), axis=1)
    rows = (picks + draws * np.arange(len(games))[:, None]).ravel()
    return redealt(drawn, rows, _open_cards(drawn, slice(None))[rows], generator)  # New decks.


def _open_cards(games: Records, seats: slice) -> Ints:
    """The set of the cards on the table and in the hands of these seats."""
    return games["state"]["table"] | games["state"]["hands"][:, seats].sum(axis=1)


def _made_again(sides: Sides, past: Records, now: Records) -> NDArray[np.bool_]:
    """Replay the deal in each world, and say where the other side makes the same exact moves."""
    hands, side = now["state"]["hands"], now["state"]["turn"][0] & 1
    past["state"]["hands"] = hands | now["state"]["clues"]["played"]
    fits, every_row = np.ones(len(now), dtype=np.bool_), np.arange(len(now))
    for index in range(past["history"]["size"][0], now["history"]["size"][0]):
        seat, moves = past["state"]["turn"][0], now["history"]["moves"][:, index].copy()
        if seat & 1 != side and hands[0, seat]:  # An empty hand is the same in every world.
            rows = np.flatnonzero(fits)
            fits[rows] = moves_of(sides, past, rows) == moves[rows]
        play_moves(past, every_row, moves, whole_match=False)
    return fits
