"""Playing copies of games onward with any two agents, and dealing their hidden cards anew."""

from typing import TypeAlias

import numpy as np

from shkobba_agents.agent import Agent, rows_played
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import ROUND_ONLY, Doubles
from shkobba_agents.search.distinct import judge_distinct
from shkobba_env.endgame.positions import in_fifth_deal
from shkobba_env.engine.cards import DECK_SIZE, NO_CARD
from shkobba_env.engine.records import MAX_SEATS, Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import play_moves

Sides: TypeAlias = tuple[Agent, Agent]
"""The agent in all the seats of side 0, and the one in those of side 1."""

_CARDS = np.arange(DECK_SIZE)


def moves_of(sides: Sides, games: Records, rows: Ints) -> Ints:
    """The next move in each of these games. No agent is asked about a forced move."""
    states = states_of(games, rows)
    candidates = list_candidates(states)
    moves = candidates.moves[candidates.starts[:-1]]
    for side, agent in enumerate(sides):
        if len(turns := np.flatnonzero((candidates.sizes > 1) & (states["turn"] & 1 == side))):
            asked, _ = candidates.of_turns(turns)
            moves[turns] = asked.moves[rows_played(agent, views_to_move(games, rows[turns]), asked)]
    return moves


def play_on(
    sides: Sides, games: Records, first: Ints | None = None, critic: Model | None = None
) -> Floats:
    """Side 0's margin in each game at the end of its round. The games are used up.

    `first` has a move to begin each with. With a `critic`, play stops at the end of the deal, and
    the margin is the one that the critic expects from there, or after the fifth deal the exact one.
    """
    margins = np.empty(len(games), dtype=np.float32)
    state, live = games["state"], np.arange(len(games))
    while len(live):
        moves, first = moves_of(sides, games, live) if first is None else first, None
        stops = (state["in_hands"][live] == 1) & (state["deck_size"][live] > 0) & bool(critic)
        solved = stops & in_fifth_deal(games)[live]
        if critic and (guessed := stops & ~solved).any():
            margins[live[guessed]] = _expected(
                critic, states_of(games, live[guessed]), moves[guessed]
            )
        ended = play_moves(games, live, moves, whole_match=False)
        if solved.any():
            margins[live[solved]] = values_at_ends(states_of(games, live[solved]), None)
        points = games["result"]["points"][live[ended]]
        margins[live[ended]] = points[:, 0] - points[:, 1]
        live = live[~(ended | stops)]
    return margins


def _expected(critic: Model, states: Records, moves: Ints) -> Floats:
    """Side 0's margin for the round after these moves, in the critic's opinion."""
    states["rules"]["target"] = ROUND_ONLY
    candidates, _, values = judge_distinct(critic, states, None)
    return values[candidates.moves == moves[candidates.turns]] * (1 - 2 * (states["turn"] & 1))


def redealt(
    games: Records, rows: Ints, kept: Ints, chance: np.random.Generator | Doubles
) -> Records:
    """Copies of these games, in which the cards have changed places uniformly at random.

    The piles, the cut card and the set `kept[i]` of copy `i` stay where they are. Each hand, the
    table and the deck keep their sizes. `chance` may be the random numbers, `(rows, 40)`.
    """
    copies = take(games, rows)
    state = copies["state"]
    cut_card = state["cut_card"].astype(np.int64)
    kept = kept | np.where(cut_card == NO_CARD, 0, 1 << cut_card.clip(0))
    kept = (kept | state["piles"].sum(axis=1))[:, None]
    stays = kept >> _CARDS & 1
    noise = chance if isinstance(chance, np.ndarray) else chance.random(stays.shape)
    order = np.argsort(noise + stays)  # The loose cards come first.

    places = np.column_stack([state["hands"], state["table"]])
    wanted = np.bitwise_count(places & ~kept).astype(np.int64)
    first_cards = np.cumsum(1 << order, axis=1) - (1 << order)  # column n: the first n, as a set
    so_far = np.take_along_axis(first_cards, np.cumsum(wanted, axis=1), axis=1)
    places = places & kept | np.diff(so_far, axis=1, prepend=0)
    state["hands"], state["table"] = places[:, :MAX_SEATS], places[:, MAX_SEATS]
    # The other loose cards end the deck. Before the cut, this turn also puts the cut card on top.
    turned = (_CARDS - stays.sum(axis=1, keepdims=True)) % DECK_SIZE
    state["deck"] = np.take_along_axis(order, turned, axis=1)
    return copies
