"""The difficulty dial: a player whose attention lapses, the more often the lower its strength.

In a lapse it plays at a glance, or thinks as well as ever about cards that it misremembers. Each
lapse costs about as much as any other, so strength rises in even steps, whatever the network.
"""

from numbers import Real
from typing import Annotated, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment, Candidates, list_candidates, states_of, take
from shkobba_agents.prizes import outshines, prize_points, wins_outright
from shkobba_agents.wrappers.handicaps import misremembered
from shkobba_env.engine.cards import SEVEN_OF_DIAMONDS, is_diamond
from shkobba_env.engine.compiler import compiled, count, kernel, local
from shkobba_env.engine.moves import KEEP, card_of, taken_by
from shkobba_env.engine.random import RANDOM, start_stream, uniform
from shkobba_env.engine.records import UNDECIDED, Floats, Ints, Records, Seeds, State
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.view_records import as_views

FULL_STRENGTH = 100
Strength: TypeAlias = Annotated[float, Field(ge=0, le=FULL_STRENGTH)]

EASING = 0.4
"""How much rarer glances are where the player also has moves to lose by forgetting. It is what
keeps the steps even: without it, those near 100 would be twice as large as those near 0."""

_STREAM = 1 << 32
"""Apart from the streams that the agent within may start from the same seeds."""


def check_strength(strength: object) -> float:
    """A strength from a caller, as a number."""
    is_number = isinstance(strength, Real) and not isinstance(strength, bool)
    if is_number and 0 <= strength <= FULL_STRENGTH:  # type: ignore[operator]
        return float(strength)  # type: ignore[arg-type]
    raise ShkobbaError(f"strength is a number from 0 to {FULL_STRENGTH}, not {strength!r:.40}.")


def strength_for(forgets: float, slack: float) -> int:
    """The point on the dial for two handicaps that stored specs and exports may have."""
    return round(float(np.interp((forgets + slack) / 2, (0, 0.1, 0.385, 1), (100, 70, 40, 0))))


class Dial(Agent):
    """An agent at a strength from 0, a beginner, to 100, the agent itself."""

    def __init__(
        self, agent: Agent, strength: float = FULL_STRENGTH, seed: int | None = None
    ) -> None:
        self.agent, self.strength = agent, check_strength(strength)
        self.house_rules = agent.house_rules
        super().__init__(seed)

    def act(self, views: Records) -> Ints:
        return self.act_at(views, self.strength)

    def act_at(self, views: Records, strengths: ArrayLike) -> Ints:
        """`act`, with one checked strength for all the views or one for each."""
        views = as_views(views, to_move=True, house=self.house_rules)
        candidates, rows, remembered = self._lapse(views, strengths)
        actions = candidates.actions(rows)
        if len(thinking := np.flatnonzero(rows < 0)):
            actions[thinking] = self.agent.act(take(remembered, thinking))
        return actions

    def assess(self, views: Records) -> Assessment:
        """The move that it plays has all the probability. The values are from what it remembers."""
        views = as_views(views, to_move=True, house=self.house_rules)
        candidates, rows, remembered = self._lapse(views, self.strength)
        _, policy, values = self.agent.assess(remembered)
        probabilities = np.zeros_like(policy)
        probabilities[np.where(rows < 0, candidates.best(policy), rows)] = 1
        return Assessment(candidates, probabilities, values)

    def reseed(self, seed: int | None) -> None:
        super().reseed(seed)
        self.agent.reseed(seed)

    def close(self) -> None:
        self.agent.close()

    def _lapse(self, views: Records, strengths: ArrayLike) -> tuple[Candidates, Ints, Records]:
        """The candidates, the row played at a glance or else -1, and the views as remembered."""
        states, seeds = states_of(views), self._seeds(views)
        weakness = np.full(len(views), 1 - np.divide(strengths, FULL_STRENGTH))
        candidates, rows = list_candidates(states), np.empty(len(views), dtype=np.int64)
        forgets = np.empty(len(views), dtype=np.bool_)
        _draw_lapses(states, *candidates, seeds, weakness, rows, forgets)
        return candidates, rows, misremembered(views, seeds, weakness, forgets)


@kernel
def _draw_lapses(
    states: Records,
    starts: Ints,
    moves: Ints,
    seeds: Seeds,
    weakness: NDArray[np.float64],
    rows: Ints,
    forgets: NDArray[np.bool_],
) -> None:
    random = local(RANDOM)
    for turn in range(len(states)):
        state = states[turn]
        start_stream(random, seeds[turn], _STREAM)
        forgets[turn], rows[turn], best = uniform(random) < weakness[turn], -1, -np.inf
        legal = range(starts[turn], starts[turn + 1])
        glances = uniform(random) < weakness[turn] * (1 - EASING * (1 - weakness[turn]))
        for row in legal:  # During a memory lapse, take any prize at once.
            glances |= forgets[turn] and prize_points(state, moves[row]) > 0
        if not glances:
            continue
        for row in legal:
            appeal = _appeal(state, moves[row], moves[legal.start : legal.stop]) + uniform(random)
            if appeal > best:
                rows[turn], best = row, appeal


def glance_chances(states: Records, candidates: Candidates) -> Floats:
    """How likely each move is to be played at a glance, as strength 0 plays them all."""
    appeals = np.empty(len(candidates.moves), dtype=np.float32)
    _write_appeals(states, *candidates, appeals)
    is_best = (appeals == appeals[candidates.best(appeals)][candidates.turns]).astype(np.float32)
    return is_best / candidates.total(is_best)[candidates.turns]


@kernel
def _write_appeals(states: Records, starts: Ints, moves: Ints, appeals: Floats) -> None:
    for turn in range(len(states)):
        for row in range(starts[turn], starts[turn + 1]):
            appeals[row] = _appeal(states[turn], moves[row], moves[starts[turn] : starts[turn + 1]])


@compiled
def _appeal(state: State, move: int, legal: Ints) -> float:
    """How a move looks at a glance. Of the best, any is played.

    A beginner passes up no prize, keeps a diamond at the cut, holds on to the seven of diamonds,
    and looks for a pair. A sum is found only by playing its card.
    """
    if wins_outright(state, move):
        return np.inf
    for other in range(len(legal)):
        if outshines(state, legal[other], move):
            return -np.inf
    if state.cut_choice == UNDECIDED:
        return int(move == KEEP and is_diamond(state.cut_card))
    if not taken_by(move):
        return -count(1 << card_of(move) & SEVEN_OF_DIAMONDS)
    return int(count(taken_by(move)) == 1)
