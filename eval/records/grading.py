"""Grading the moves of a recorded game by the judge."""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.search.solver import is_solvable
from shkobba_env.formats.notation import Move
from shkobba_eval.judge import Judge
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


def grade(game: RecordedGame, judge: Judge, seed: int = 0) -> list[Grade | None]:
    """A grade for each turn, or None where there was no choice or the mover's hand is unknown."""
    arrays = game.arrays
    turns = np.flatnonzero(arrays.known & (list_candidates(states_of(arrays.views)).sizes > 1))
    views = take(arrays.views, turns)
    best, is_best, _, losses = judge.judge(views, arrays.actions[turns], seed)
    grades: list[Grade | None] = [None] * len(arrays.views)
    for index, exact in enumerate(is_solvable(views).tolist()):
        loss = float(losses[index])
        agrees = bool(is_best[index]) or loss == 0
        grades[turns[index]] = Grade(Move.from_code(best[index]), agrees, loss, exact)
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
