"""Rollouts, the search of `expert`: the model plays each move out in the same believed worlds."""

from itertools import count
from typing import Literal, TypeAlias

import numpy as np

from shkobba_agents.candidates import take
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import Doubles, Goal
from shkobba_agents.search.beliefs import (
    Worlds,
    deduced_worlds,
    guessed_worlds,
    sample_worlds,
    thin_worlds,
)
from shkobba_agents.search.budget import Budget
from shkobba_agents.search.guided import GuidedSearch, Roots
from shkobba_agents.search.playouts import play_out
from shkobba_agents.search.race import Standings, race
from shkobba_env.engine.records import UNDECIDED, Floats, Ints

QUICK_WORLDS = 288
"""The usual budget of a search that drops moves."""

FIRST_WORLDS = 16

WEIGHED_A_WORLD = 2
"""How many more worlds are weighed by the moves seen than are played out."""

HALF_WEIGHT_STANDARD_ERROR = 0.06
"""A gain with this standard error counts by half, so that a small budget does no harm."""

CRITIC_WORLDS = 32
"""The critic's value of a move is about as good as its mean over so many worlds."""

_WORLDS_AT_ONCE = 4096

Beliefs: TypeAlias = Literal["policy", "guess", "deduction"]
"""What weighs the worlds. Few of them match the moves of three hidden hands, so with four players
it is either the model's guess at the hands, or a deduction: its policy, on more worlds. A
deduction's playouts are short, which saves the time that it takes."""


class RolloutSearch(GuidedSearch):
    """Values each move by its mean result in playouts. Its budget counts worlds.

    With `within`, it drops each move that clearly won't be played, and leaves the cut to the model,
    since worlds differ there in the whole deck.
    """

    def __init__(
        self,
        model: Model,
        budget: Budget,
        anchor: float,
        goal: Goal | None = None,
        within: float | None = None,
        beliefs: Beliefs = "policy",
    ) -> None:
        super().__init__(model, budget, anchor, goal, within)
        self._beliefs = beliefs

    def evaluate(self, roots: Roots) -> tuple[Floats, Floats]:
        turn_of, usual, stage = roots.candidates.turns, roots.usual, count()
        needed, deduces = np.full(len(turn_of), -np.inf), self._beliefs == "deduction"
        if self.within is not None:
            is_dealt = (roots.views["state"]["cut_choice"] != UNDECIDED)[turn_of]
            behind = self.anchor * (roots.logits[usual][turn_of] - roots.logits)
            needed = np.where(self.close_calls(roots) & is_dealt, behind, np.inf)

        def draw(turns: Ints, size: int) -> Worlds:
            seeds = roots.seeds[turns] + np.uint64(next(stage))
            views = take(roots.views, turns)
            if self._beliefs == "guess":
                return guessed_worlds(views, seeds, size, self.model.guess_for(views))
            if deduces:
                return deduced_worlds(views, seeds, size, self.model)
            weighed = sample_worlds(views, seeds, WEIGHED_A_WORLD * size, self.model)
            return thin_worlds(weighed, seeds, size)

        def play(worlds: Worlds, numbers: Ints, rows: Ints) -> Floats:
            states, turns = take(worlds.states, numbers), turn_of[rows]
            signs, histories = 1 - 2 * (states["turn"] & 1), roots.histories_of(turns)
            first = roots.candidates.moves[rows], roots.values[rows]
            return signs * play_out(
                self.model, states, first, roots.payoffs, turns, None, histories, short=deduces
            )

        portions = self.budget.growing(FIRST_WORLDS, _WORLDS_AT_ONCE)
        found = race(roots.candidates, usual, needed, portions, draw, play)
        values = found.values if self.within is None else _steadied(found, roots)
        trusted = found.gains / (1 + (found.errors / HALF_WEIGHT_STANDARD_ERROR) ** 2)
        return roots.filled_in(values), roots.gains_for_policy(trusted)


def _steadied(found: Standings, roots: Roots) -> Doubles:
    """The values, held near the critic's where a move was dropped after a few worlds."""
    usual, trust = (
        roots.usual[roots.candidates.turns],
        found.worlds / (found.worlds + CRITIC_WORLDS),
    )
    surprises = found.values - roots.values
    return roots.values + (trust * surprises)[usual] + trust * (surprises - surprises[usual])
