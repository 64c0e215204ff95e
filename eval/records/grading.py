"""Grading the moves of a recorded game by an agent's judgement."""

from dataclasses import dataclass
from math import isfinite, nan

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.search.solver import Solver, is_solvable
from shkobba_env.formats.notation import Move
from shkobba_eval.records.games import RecordedGame

LABELS = {"blunder": 1.0, "mistake": 0.5, "inaccuracy": 0.2}
"""The labels of a move, each with the least loss in points that earns it."""


@dataclass(frozen=True)
class Grade:
    """How one move compares with the move that the judge would have played."""

    best: Move
    agrees: bool
    """Whether the move played is the best one, up to the plain suits, or is worth as much."""
    loss: float
    """The points by which the best move is better. NaN if the judge has no values."""
    exact: bool
    """Whether the judge was the solver of the last deal."""

    @property
    def label(self) -> str | None:
        return next((label for label, least in LABELS.items() if self.loss >= least), None)


def grade(game: RecordedGame, agent: Agent) -> list[Grade | None]:
    """A grade for each turn, or None where there was no choice or the mover's hand is unknown.

    The agent judges from the mover's view. Where nothing is hidden, the solver takes over.
    """
    views, actions, known = game.arrays.views, game.arrays.actions, game.arrays.known
    has_choice = known & (list_candidates(states_of(views)).sizes > 1)
    solvable = is_solvable(views)

    grades: list[Grade | None] = [None] * len(views)
    for judge, exact in ((agent, False), (Solver(seed=0), True)):
        if not len(turns := np.flatnonzero(has_choice & (solvable == exact))):
            continue
        candidates, probabilities, values = judge.assess(take(views, turns))
        rows = candidates.best(probabilities), candidates.rows_of_actions(actions[turns])
        for turn, best, played in zip(turns, *rows, strict=True):
            gap = float(values[best] - values[played])
            grades[turn] = Grade(
                best=Move.from_code(candidates.moves[best]),
                agrees=bool(best == played or gap == 0),
                loss=max(0.0, gap) if isfinite(gap) else nan,
                exact=exact,
            )
    return grades


@dataclass
class ReportCard:
    """The sums of one player's grades. `valued` counts the choices that `loss` is summed over."""

    choices: int = 0
    agreed: int = 0
    valued: int = 0
    loss: float = 0.0
    mistakes: int = 0
    blunders: int = 0

    def add(self, grade: Grade) -> None:
        self.choices += 1
        self.agreed += grade.agrees
        if isfinite(grade.loss):
            self.valued += 1
            self.loss += grade.loss
            self.mistakes += grade.label == "mistake"
            self.blunders += grade.label == "blunder"
