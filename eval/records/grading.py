"""Grading the moves of a recorded game by an agent's judgement."""

from dataclasses import dataclass
from math import isfinite, nan

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.external.bots import actions_of
from shkobba_agents.search.solver import Solver, is_solvable
from shkobba_env.formats.notation import Move
from shkobba_eval.records.replay import Replay

LABELS = {"blunder": 1.0, "mistake": 0.5, "inaccuracy": 0.2}
"""The least loss, in points, that earns each."""


@dataclass(frozen=True)
class Grade:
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


def grade(replay: Replay, agent: Agent) -> list[Grade | None]:
    """A grade for each of the game's steps, or None where there was no choice.

    The agent judges from the mover's view. Where nothing is hidden, the solver takes over.
    """
    steps = replay.steps
    views = np.concatenate([step.view for step in steps])
    actions = actions_of(np.array([step.move.code for step in steps]))
    has_choice, solvable = list_candidates(states_of(views)).sizes > 1, is_solvable(views)

    grades: list[Grade | None] = [None] * len(steps)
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
    """One player's grades, over any number of games."""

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
