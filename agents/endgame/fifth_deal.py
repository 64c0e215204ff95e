"""One position at the start of the fifth deal: its equilibrium, and how far an agent is from it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Candidates, list_candidates, starts_of, states_of, take
from shkobba_agents.endgame import strategies
from shkobba_agents.endgame.tree import Tree, build_tree
from shkobba_agents.external.bots import ExternalBot, actions_of
from shkobba_agents.payoffs import Doubles, MatchOdds, payoff_tables
from shkobba_agents.wrappers.mixture import Mixture
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.endgame.last_deal import LAST_DEAL
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import play_moves

TOLERANCE = 0.0001
"""The points for which the equilibrium that we find may still be exploited."""

DRAWS = 4
"""How often an agent is asked about each view, if it chooses at random and can't say how."""

_TRIAL_TURNS, _TURNS_AT_ONCE = 200, 1 << 14


class Solved(NamedTuple):
    """An agent's figures in one position, in points."""

    exploitability: float
    loss: float  # to the equilibrium
    value: float  # the starter's payoff in the equilibrium
    is_exact: bool
    """False if the agent's chances were estimated by draws, which overstates its exploitability."""
    exploitability_by_suits: float
    """What a response wins that tells the plain suits apart. It is more only if the agent does."""


class FifthDeal:
    """The game from one opening, a GAME record, with the twelve unseen cards dealt in every way.

    Both seats play the last deal perfectly. The payoff is the round's margin, or with `odds` the
    effect on the match. A strategy is an array with a chance for each row of the tree, so it
    tells no plain suits apart.
    """

    def __init__(self, opening: Records, odds: MatchOdds | None = None) -> None:
        self._opening, states = opening, states_of(opening)
        self._root = states[0], payoff_tables(states, odds)[0]
        self.tree = build_tree(*self._root)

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

    def measure(self, agent: Agent) -> Solved:
        """All of an agent's figures. It is asked about every view that it can reach."""
        reach, weights = self._ask(agent, self._every_suit)
        strategy = self._shared_out(weights)
        by_suits = sum(strategies.best_responses(self._every_suit, reach)) / 2
        figures = self.exploitability(strategy), self.loss(strategy), self.value
        return Solved(*figures, self._is_exact(agent), by_suits)

    def strategy_of(self, agent: Agent, *, every_suit: bool = True) -> Doubles:
        """The strategy that an agent amounts to. It is zero at turns that the agent never reaches.

        One turn stands for several views, which differ in plain suits, and for all the members of
        a mixture. Each counts by how likely it is to be reached. For an agent that is known to
        ignore those suits, `every_suit=False` gives the same from fewer views.
        """
        asked = self._every_suit if every_suit else self.tree
        return self._shared_out(self._ask(agent, asked)[1])

    def _shared_out(self, weights: Doubles) -> Doubles:
        turns = _rows_of(self.tree).turns
        totals = np.concatenate([[1], np.bincount(turns, weights[1:])[turns]])
        return weights / np.where(totals, totals, 1)

    def _is_exact(self, agent: Agent) -> bool:
        """False if it chooses at random without stating its chances, which draws then estimate."""
        if isinstance(agent, Mixture):
            return all(map(self._is_exact, agent.members))
        views = self.views(self.tree.turns[:: -(-len(self.tree.turns) // _TRIAL_TURNS)])
        return np.array_equal(agent.chances(views), agent.chances(views))

    def views(self, turns: Records) -> Records:
        """The view records of some turns."""
        everyone = np.arange(len(turns))
        games = take(self._opening, np.zeros_like(everyone))
        games["state"]["hands"][:, :2] = turns["hands"]
        for depth in range(turns["depth"].max()):
            later = everyone[turns["depth"] > depth]
            play_moves(games, later, turns["moves"][later, depth], whole_match=False)
        return views_to_move(games, everyone)

    @cached_property
    def first_rows(self) -> tuple[Ints, Ints]:
        """The keys of the tree's turns in rising order, and the first row of each."""
        order = np.argsort(self.tree.turns["key"])
        return self.tree.turns["key"][order], self.tree.turns["start"][order]

    @cached_property
    def _every_suit(self) -> Tree:
        return build_tree(*self._root, every_suit=True)

    def _ask(self, agent: Agent, asked: Tree) -> tuple[Doubles, Doubles]:
        """The agent's chance of playing up to each row of that tree, and those summed into ours."""
        if isinstance(agent, Mixture):
            reaches, sums = zip(*(self._ask(each, asked) for each in agent.members), strict=True)
            return agent.weights @ np.array(reaches), agent.weights @ np.array(sums)
        strategy, weights = np.zeros(asked.rows), np.zeros(self.tree.rows)
        draws, (keys, first_rows) = 1 if self._is_exact(agent) else DRAWS, self.first_rows
        for depth in range(LAST_DEAL):
            reach = strategies.reach_of(asked, strategy)[asked.turns["parent"]]
            reached = np.flatnonzero((reach > 0) & (asked.turns["depth"] == depth))
            for start in range(0, len(reached), _TURNS_AT_ONCE):
                numbers = reached[start : start + _TURNS_AT_ONCE]
                views = self.views(turns := take(asked.turns, numbers))
                candidates, chances = list_candidates(states_of(views)), agent.chances(views, draws)
                offered, rows = _rows_of(asked).of_turns(numbers)
                strategy[1 + rows] = _by_exact_move(chances, candidates, offered, agent, views)

                rows = np.flatnonzero(candidates.sizes[candidates.turns] > 1)
                owners = candidates.turns[rows]
                firsts = first_rows[keys.searchsorted(turns["key"][owners])]
                merged = firsts + rows - candidates.starts[owners]
                np.add.at(weights, merged, reach[numbers[owners]] * chances[rows])
        return strategies.reach_of(asked, strategy), weights


def _rows_of(tree: Tree) -> Candidates:
    """Each turn's moves. Row `r` of the tree is `r - 1` here."""
    return Candidates(starts_of(tree.turns["stop"] - tree.turns["start"]), tree.moves[1:])


def _by_exact_move(
    chances: Floats, candidates: Candidates, offered: Candidates, agent: Agent, views: Records
) -> Doubles:
    """Share each candidate's chance among the offered moves that have its action.

    A bot that names exact cards plays those. Any other agent is taken to pick among them at random.
    """
    own, theirs = (c.turns * NUM_ACTIONS + c.actions(slice(None)) for c in (candidates, offered))
    order, shares = np.argsort(own), np.ones(len(theirs))
    owners = order[own.searchsorted(theirs, sorter=order)]
    open_turns = np.flatnonzero(offered.sizes > candidates.sizes)
    if isinstance(agent, ExternalBot) and len(open_turns):
        (some, rows), named = offered.of_turns(open_turns), agent.moves(take(views, open_turns))
        is_alike = some.actions(slice(None)) == actions_of(named)[some.turns]
        shares[rows] = ~is_alike | (some.moves == named[some.turns])
    return chances[owners] * shares / np.bincount(owners, shares)[owners]
