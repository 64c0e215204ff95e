"""The last deal, solved.

With two players the unseen cards are then the other hand, so play is perfect. With four, each
of some worlds is solved, and the move with the best mean is played. The worlds are drawn at random
or by a guess at the hands, or listed and weighed by deduction.
"""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_agents.features.reading import READING
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MatchOdds, payoff_tables
from shkobba_agents.search.alphabeta import WHOLE_DEAL
from shkobba_agents.search.averaging import average_over_worlds
from shkobba_agents.search.beliefs import guessed_worlds
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.deduction import CAPTURES_A_TURN, solve_by_deduction
from shkobba_env.endgame.search import SEARCH, start_search, value_with_four
from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.compiler import assign, kernel, local
from shkobba_env.engine.random import RANDOM, shuffle
from shkobba_env.engine.records import HAND_SIZE, MAX_SEATS, STATE, Floats, Ints, Records, Seeds
from shkobba_env.engine.rounds import seat_after

WORLDS = 32
"""How many worlds are solved with four players, unless more are asked for."""

MAX_WORLDS = 2048
"""More than the last deal can have."""

LAST_DEALS = 12
"""How many last deals are solved for the value of the second deal's end."""

_WORLDS_AT_ONCE = 4096

Solving: TypeAlias = bool | Literal["exact", "equilibrium"]
"""Whether the solver plays the last deal. "exact" is for two players only, and "equilibrium" also
solves their fifth deal."""


class Solver(SearchAgent):
    """Plays views of the last deal: for the match if it is given odds, else for the round."""

    def __init__(
        self,
        seed: int | None = None,
        odds: MatchOdds | None = None,
        worlds: int = WORLDS,
        guesser: Model | None = None,
        deduction: int = 0,
    ) -> None:
        super().__init__(seed)
        self._odds, self._worlds, self._guesser = odds, worlds, guesser
        self._deduction = deduction

    def uses_seed(self, players: int) -> bool:
        return players == 4 and not self._deduction

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        budget, is_exact = Budget(self._worlds), is_solvable(views).all()
        if self._deduction and not is_exact:
            return self._deduced(views)
        if self._guesser is None or is_exact:
            return average_over_worlds(views, seeds, budget, depth=WHOLE_DEAL, odds=self._odds)
        parts = budget.batches(len(views), _WORLDS_AT_ONCE // self._worlds)
        values = np.concatenate([self._means(views[at], seeds[at], self._guesser) for at in parts])
        return Assessment.of_best(list_candidates(states_of(views)), values, values)

    def _deduced(self, views: Records) -> Assessment:
        states, budget = states_of(views), (self._worlds, self._deduction)
        candidates, payoffs = list_candidates(states), payoff_tables(states, self._odds)
        factors = np.ones((len(views), *READING), dtype=np.float32)
        if self._guesser:
            factors[:] = self._guesser.guess_for(views)
        room = np.empty((self._worlds, candidates.sizes.max()), dtype=np.float32)
        means = np.empty(len(candidates.moves), dtype=np.float64)
        solve_by_deduction(views, factors, *candidates, payoffs, budget, room, means)
        values = means.astype(np.float32)
        return Assessment.of_best(candidates, values, values)

    def _means(self, views: Records, seeds: Seeds, guesser: Model) -> Floats:
        states = states_of(views)
        worlds = guessed_worlds(views, seeds, self._worlds, guesser.guess_for(views))
        candidates, payoffs = list_candidates(states), payoff_tables(states, self._odds)
        means = np.zeros(len(candidates.moves), dtype=np.float64)
        _solve(*worlds, *candidates, payoffs, means)
        return means.astype(np.float32)


@kernel
def _solve(
    world_starts: Ints,
    worlds: Records,
    weights: Floats,
    starts: Ints,
    moves: Ints,
    payoffs: Floats,
    means: NDArray[np.float64],
) -> None:
    search = local(SEARCH)
    for turn in range(len(payoffs)):
        rows = range(starts[turn], starts[turn + 1])
        numbers = range(world_starts[turn], world_starts[turn + 1])
        start_search(worlds[world_starts[turn]], payoffs[turn], 0, search)
        for number in numbers:
            world = worlds[number]
            for place in range(MAX_SEATS):
                search.hands[place] = world.hands[seat_after(world, world.starter, place)]
            for row in rows:
                search.spare = CAPTURES_A_TURN // (len(rows) * len(numbers))
                means[row] += weights[number] * value_with_four(search, world, moves[row])


def values_with_open_cards(states: Records, moves: Ints) -> Floats:
    """The mover's margin after a move in four players' last deal, if all then play perfectly."""
    each, values = np.arange(len(states) + 1), np.zeros(len(states))
    _solve(
        each, states, np.ones(len(states), "f4"), each, moves, payoff_tables(states, None), values
    )
    return values.astype(np.float32)


def values_before_last_deal(states: Records, moves: Ints, payoffs: Floats) -> Floats:
    """The mover's value of the move that ends four players' second deal, over some last deals."""
    values = np.empty(len(states), dtype=np.float32)
    _solve_last_deals(states, moves, payoffs, values)
    return values


@kernel
def _solve_last_deals(states: Records, moves: Ints, payoffs: Floats, values: Floats) -> None:
    search, random, state = local(SEARCH), local(RANDOM), local(STATE)
    for turn in range(len(states)):
        assign(state, states[turn])
        start_search(state, payoffs[turn], CAPTURES_A_TURN, search)
        random.state, total = state.piles[0], 0.0  # Any seed will do that differs among games.
        for _ in range(LAST_DEALS):
            shuffle(random, state.deck[:], DECK_SIZE - WHOLE_DEAL, DECK_SIZE)
            for place in range(MAX_SEATS):
                top, search.hands[place] = DECK_SIZE - WHOLE_DEAL + HAND_SIZE * place, 0
                for card in range(top, top + HAND_SIZE):
                    search.hands[place] |= 1 << state.deck[card]
            total += value_with_four(search, state, moves[turn])
        values[turn] = total / LAST_DEALS


def in_last_deal(views: Records) -> NDArray[np.bool_]:
    return views["state"]["deck_size"] == 0


def is_solvable(views: Records) -> NDArray[np.bool_]:
    """Which views hide nothing any more: those of the last deal of two players."""
    return in_last_deal(views) & (views["state"]["rules"]["players"] == 2)


def last_deal_regrets(views: Records, actions: Ints) -> Floats:
    """The margin that each legal action gives away against perfect play; NaN unless solvable."""
    regrets = np.full(len(views), np.nan, dtype=np.float32)
    if len(turns := np.flatnonzero(is_solvable(views))):
        candidates, _, values = Solver(seed=0).assess(take(views, turns))
        played = candidates.rows_of_actions(actions[turns])
        regrets[turns] = values[candidates.best(values)] - values[played]
    return regrets
