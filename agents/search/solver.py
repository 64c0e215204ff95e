"""The last deal, solved.

With two players the unseen cards are then the other hand, so play is perfect. With four, each
sampled world is solved, and the move with the best mean is played. The worlds are uniform, or drawn
by a guess at the hands.
"""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import MatchOdds, payoff_tables
from shkobba_agents.search.alphabeta import WHOLE_DEAL, new_stack, value_of_move
from shkobba_agents.search.averaging import average_over_worlds
from shkobba_agents.search.beliefs import guessed_worlds
from shkobba_agents.search.budget import Budget
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import Floats, Ints, Records, Seeds

WORLDS = 32
"""How many worlds are solved with four players, unless more are asked for."""

MAX_WORLDS = 2048
"""More than the last deal can have."""

_POSITIONS_A_TURN = 20_000_000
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
    ) -> None:
        super().__init__(seed)
        self._odds, self._worlds, self._guesser = odds, worlds, guesser

    def uses_seed(self, players: int) -> bool:
        return players == 4

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        budget = Budget(self._worlds)
        if self._guesser is None or is_solvable(views).all():
            return average_over_worlds(views, seeds, budget, depth=WHOLE_DEAL, odds=self._odds)
        parts = budget.batches(len(views), _WORLDS_AT_ONCE // self._worlds)
        values = np.concatenate([self._means(views[at], seeds[at], self._guesser) for at in parts])
        return Assessment.of_best(list_candidates(states_of(views)), values, values)

    def _means(self, views: Records, seeds: Seeds, guesser: Model) -> Floats:
        states = states_of(views)
        worlds = guessed_worlds(views, seeds, self._worlds, guesser.guess_for(views))
        candidates, payoffs = list_candidates(states), payoff_tables(states, self._odds)
        means = np.zeros(len(candidates.moves), dtype=np.float64)
        _solve(*worlds, *candidates, payoffs, new_stack(), means)
        return means.astype(np.float32)


@kernel
def _solve(
    world_starts: Ints,
    worlds: Records,
    weights: Floats,
    starts: Ints,
    moves: Ints,
    payoffs: Floats,
    stack: Records,
    means: NDArray[np.float64],
) -> None:
    for turn in range(len(payoffs)):
        rows = range(starts[turn], starts[turn + 1])
        numbers = range(world_starts[turn], world_starts[turn + 1])
        limit = _POSITIONS_A_TURN // (len(rows) * len(numbers))
        for number in numbers:
            world = worlds[number]
            for row in rows:
                value = value_of_move(world, moves[row], WHOLE_DEAL, limit, payoffs[turn], stack)
                means[row] += weights[number] * (-value if world.turn & 1 else value)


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
