"""The judge of error rates: a deep search that plays for the round.

It searches twice. The first search names the best move, and the second, in fresh worlds, says what
another move loses against it. One search alone would count its own noise as the player's errors.
So a single loss may be negative, and a mean of losses is not inflated.
"""

from typing import NamedTuple

import numpy as np

from shkobba_agents.agent import SearchAgent, rows_played
from shkobba_agents.bot import Bot, build
from shkobba_agents.candidates import Assessment, list_candidates, states_of, take
from shkobba_agents.search.alphabeta import WHOLE_DEAL
from shkobba_agents.search.averaging import average_over_worlds
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.solver import in_last_deal
from shkobba_agents.specs import load_agent
from shkobba_agents.stored import SHIPPED, load_models
from shkobba_agents.wrappers.split import SplitAgent
from shkobba_env.engine.records import Floats, Ints, Records, Seeds

COMPARED_LEVELS = {"easy": 4, "medium": 4, "hard": 1}
"""The levels that are rated on a player's turns too, and how often each is asked, since the weak
ones choose at random. `expert` searches as the judge does."""

_WORLDS_A_SOLVED_ONE = 2


class Judgement(NamedTuple):
    """Each array has the shape `(turns,)`. Where a move is forced, nothing is lost."""

    best: Ints
    """The judge's move."""
    suspected: Floats
    """What the move played seemed to lose in the worlds that chose `best`."""
    losses: Floats
    """What it loses in fresh worlds."""
    level_losses: dict[str, Floats]
    """What each level's move would have lost there."""


class _LastDeal(SearchAgent):
    """Solves each world. With two players there is only one, so the values are exact."""

    def __init__(self, worlds: int) -> None:
        super().__init__()
        self._budget = Budget(max(1, worlds // _WORLDS_A_SOLVED_ONE))

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        return average_over_worlds(views, seeds, self._budget, depth=WHOLE_DEAL)


class Judge:
    """Judges moves from the mover's view alone, in this many worlds."""

    def __init__(self, worlds: int) -> None:
        networks = load_models(SHIPPED)
        thorough = Bot(goal="round", search="rollouts", worlds=worlds, anchor=0.007)
        rollouts = build(thorough, networks)
        self._search = SplitAgent(rollouts, _LastDeal(worlds), in_last_deal)
        self._levels = {name: load_agent(f"{name}:goal=round") for name in COMPARED_LEVELS}

    def judge(self, views: Records, actions: Ints, seed: int) -> Judgement:
        """Judge one legal action for each view record."""
        generator = np.random.default_rng(seed)
        for agent in (self._search, *self._levels.values()):
            agent.reseed(int(generator.integers(2**63)))
        candidates = list_candidates(states_of(views))
        played = candidates.rows_of_actions(actions)
        by_level = {
            name: [rows_played(level, views, candidates) for _ in range(COMPARED_LEVELS[name])]
            for name, level in self._levels.items()
        }

        def search(turns: Ints) -> Floats:
            """The probabilities and the values of all the candidates: 0 outside these turns."""
            found = np.zeros((2, len(candidates.moves)), dtype=np.float32)
            found[:, candidates.of_turns(turns)[1]] = self._search.assess(take(views, turns))[1:]
            return found

        probabilities, first_values = search(np.flatnonzero(candidates.sizes > 1))
        best = candidates.best(probabilities)
        _, values = search(
            np.flatnonzero((best != np.vstack([played, *by_level.values()])).any(axis=0))
        )
        return Judgement(
            candidates.moves[best],
            first_values[best] - first_values[played],
            values[best] - values[played],
            {name: values[best] - values[rows].mean(axis=0) for name, rows in by_level.items()},
        )
