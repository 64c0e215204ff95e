"""One position at the start of the fifth deal: its equilibrium, and how far an agent is from it."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Candidates, starts_of, states_of, take
from shkobba_agents.endgame import strategies
from shkobba_agents.endgame.last_deal import LAST_DEAL
from shkobba_agents.endgame.tree import build_tree
from shkobba_agents.payoffs import Doubles, MatchOdds, payoff_tables
from shkobba_env.engine.records import ROUND_MOVES, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_position
from shkobba_env.stepping import play_moves

TOLERANCE = 0.0001
"""The points for which the equilibrium that we find may still be exploited."""


def in_fifth_deal(records: Records) -> NDArray[np.bool_]:
    """Which games or views are in the fifth deal of two players."""
    state = records["state"]
    return (state["deck_size"] == LAST_DEAL) & (state["rules"]["players"] == 2)


def require_two_players(players: int) -> None:
    if players != 2:
        raise ShkobbaError("only the fifth deal of two players can be solved, and here four play.")


def read_opening(position: Mapping[str, Any]) -> Records:
    """A batch of one GAME record, from a position in which the fifth deal's first move is due."""
    games = read_position(position)
    state = games[0]["state"]
    require_two_players(state["rules"]["players"])
    if state["deck_size"] != LAST_DEAL or state["in_hands"] != LAST_DEAL or state["round_over"]:
        deal = max(1, (ROUND_MOVES - state["deck_size"]) // LAST_DEAL)
        raise ShkobbaError(
            "the position must be at the start of the fifth deal, with three cards in each hand "
            f"and six in the deck. This one is in deal {deal}, with {state['in_hands']} cards in "
            "the hands."
        )
    return games


class FifthDeal:
    """The game from one opening, a GAME record, with the twelve unseen cards dealt in every way.

    Both seats play the last deal perfectly. The payoff is the round's margin, or with `odds` the
    effect on the match. A strategy is an array with a chance for each row of the tree.
    """

    def __init__(self, opening: Records, odds: MatchOdds | None = None) -> None:
        self._opening, states = opening, states_of(opening)
        self.tree = build_tree(states[0], payoff_tables(states, odds)[0])

    @cached_property
    def equilibrium(self) -> Doubles:
        return strategies.RegretMinimiser(self.tree).solve(TOLERANCE)

    @property
    def value(self) -> float:
        """The starter's payoff in the equilibrium."""
        sign = 1 - 2 * int(self._opening["state"]["starter"][0])
        return sign * strategies.value_of(self.tree, self.equilibrium, self.equilibrium)

    def exploitability(self, strategy: Doubles) -> float:
        """What a best response wins against a strategy, as the mean over the two seats."""
        return strategies.exploitability(self.tree, strategy)

    def loss(self, strategy: Doubles) -> float:
        """What the equilibrium wins against it, likewise."""
        in_seat_0 = strategies.value_of(self.tree, self.equilibrium, strategy)
        return (in_seat_0 - strategies.value_of(self.tree, strategy, self.equilibrium)) / 2

    def strategy_of(self, agent: Agent, draws: int = 1) -> Doubles:
        """Ask an agent at each turn that its own moves can lead to, as `Agent.chances` does."""
        turns, strategy = self.tree.turns, np.zeros(self.tree.rows)
        rows = Candidates(starts_of(turns["stop"] - turns["start"]), np.arange(1, len(strategy)))
        for depth in range(LAST_DEAL):
            is_reached = strategies.reach_of(self.tree, strategy)[turns["parent"]] > 0
            if len(asked := np.flatnonzero(is_reached & (turns["depth"] == depth))):
                strategy[rows.of_turns(asked)[0].moves] = agent.chances(self.views(asked), draws)
        return strategy

    def views(self, numbers: Ints) -> Records:
        """The view records of some turns of the tree."""
        turns, everyone = self.tree.turns[numbers], np.arange(len(numbers))
        games = take(self._opening, np.zeros_like(numbers))
        games["state"]["hands"][:, :2] = turns["hands"]
        for depth in range(turns["depth"].max()):
            later = everyone[turns["depth"] > depth]
            play_moves(games, later, turns["moves"][later, depth], whole_match=False)
        return views_to_move(games, everyone)
