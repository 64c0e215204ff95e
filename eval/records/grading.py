"""Grading the moves of a recorded game by the judge."""

from dataclasses import dataclass, replace
from math import isfinite
from typing import Any

import numpy as np

from shkobba_agents.bot import Bot, Networks, build
from shkobba_agents.candidates import list_candidates, states_of, take
from shkobba_agents.loading.levels import LEVELS
from shkobba_agents.review import LABELS, Evidence, Gauge
from shkobba_agents.search.solver import is_solvable
from shkobba_env.engine.moves import KEEP
from shkobba_env.engine.records import ROUND_MOVES
from shkobba_env.formats.notation import Move
from shkobba_env.inputs import whole_number
from shkobba_eval.judge import Judge
from shkobba_eval.plain_data import plain
from shkobba_eval.records.games import RecordedGame

_REVIEW_WORLDS = 64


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


def grade(
    game: RecordedGame, judge: Judge, seed: int = 0, seat: int | None = None
) -> list[Grade | None]:
    """A grade for each turn, or None where there was no choice or the mover's hand is unknown.

    With a `seat`, only its turns are graded.
    """
    arrays = game.arrays
    wanted = arrays.known & (seat is None or arrays.seats == seat)
    turns = np.flatnonzero(wanted & (list_candidates(states_of(arrays.views)).sizes > 1))
    views = take(arrays.views, turns)
    best, is_best, _, losses = judge.judge(views, arrays.actions[turns], seed)
    grades: list[Grade | None] = [None] * len(arrays.views)
    for index, exact in enumerate(is_solvable(views).tolist()):
        loss = float(losses[index])
        agrees = bool(is_best[index]) or loss == 0
        grades[turns[index]] = Grade(Move.from_code(best[index]), agrees, loss, exact)
    return grades


def review(game: RecordedGame, seat: int, hard: Bot, networks: Networks) -> dict[str, Any]:
    """A seat's moves and strength as plain data, as an export's `review` gives them."""
    whole_number(seat, "the seat to review", 0, game.rules.players - 1)
    expert = replace(LEVELS["expert"], worlds=_REVIEW_WORLDS, solver_worlds=_REVIEW_WORLDS)
    grades, arrays = grade(game, Judge(build(expert, networks)), seat=seat), game.arrays
    turns, moves = np.flatnonzero(arrays.known & (arrays.seats == seat)), list[dict[str, Any]]()
    for turn in turns:
        move, found = Move(int(arrays.moves[turn])), grades[turn]
        found = found if found and found.loss > 0 else Grade(move, True, 0.0, False)
        figures = {"best": str(found.best), "loss": found.loss, "label": found.label}
        moves.append({"record": 0, "round": arrays.rounds[turn], "move": str(move)} | figures)
    views = take(arrays.views, turns)
    evidence = Evidence(*Gauge(hard, networks).measure(views, arrays.actions[turns])[1].sum(axis=0))
    rounds = (arrays.moves[turns] < KEEP).sum() * game.rules.players / ROUND_MOVES
    loss = sum(each["loss"] for each in moves) / rounds if rounds else None
    strength = dict(zip(("estimate", "low", "high"), evidence.strength(), strict=True))
    agreement = evidence.agreement()[0]
    return plain({"moves": moves, "loss": loss, "agreement": agreement, "strength": strength})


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
