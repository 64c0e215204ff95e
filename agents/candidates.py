"""Candidates: the legal moves of a batch of turns, one for each action, as ragged arrays.

A turn has about three legal actions of the 1,096, so whatever is said of moves (a logit, a value,
a probability) is an array with one row for each candidate, and needs no mask.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from shkobba_env.encoding.actions import action_of
from shkobba_env.engine.compiler import assign, kernel, local
from shkobba_env.engine.moves import LEGAL, list_legal
from shkobba_env.engine.random import RANDOM, uniform
from shkobba_env.engine.records import STATE, Floats, Ints, Records, Seeds


class Candidates(NamedTuple):
    """Turn `t` has the moves `moves[starts[t] : starts[t + 1]]`, one for each legal action."""

    starts: Ints
    moves: Ints

    @classmethod
    def joined(cls, parts: Sequence["Candidates"]) -> "Candidates":
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(starts_of(sizes), np.concatenate([part.moves for part in parts]))

    @property
    def sizes(self) -> Ints:
        """How many candidates each turn has."""
        return self.starts[1:] - self.starts[:-1]

    @property
    def turns(self) -> Ints:
        """The turn of each row."""
        return np.arange(len(self.starts) - 1).repeat(self.sizes)

    def of_turns(self, turns: Ints) -> tuple["Candidates", Ints]:
        """The candidates of some turns, in that order, and the rows that they have here."""
        sizes = self.starts[turns + 1] - self.starts[turns]
        starts = starts_of(sizes)
        rows = np.repeat(self.starts[turns] - starts[:-1], sizes) + np.arange(starts[-1])
        return Candidates(starts, self.moves[rows]), rows

    def of_slice(self, turns: slice) -> "Candidates":
        """The candidates of some neighbouring turns, whose rows keep their numbers."""
        return Candidates(self.starts[turns.start : turns.stop + 1], self.moves)

    def actions(self, rows: Ints | slice) -> Ints:
        """The actions of the moves in these rows."""
        moves = self.moves[rows]
        actions = np.empty(len(moves), dtype=np.int64)
        _write_actions(moves, actions)
        return actions

    def rows_of_actions(self, actions: Ints) -> Ints:
        """The row of each turn's given action. A turn whose action is illegal is left out."""
        return (self.actions(slice(None)) == actions.repeat(self.sizes)).nonzero()[0]

    def best(self, scores: Floats) -> Ints:
        """For each turn, the row with the highest score. Ties go to the lowest card."""
        rows = np.empty(len(self.starts) - 1, dtype=np.int64)
        _write_best(self.starts, scores, rows)
        return rows

    def softmax(self, logits: Floats) -> Floats:
        """Probabilities that add up to one in each turn."""
        probabilities = np.empty_like(logits)
        _write_softmax(self.starts, logits, probabilities)
        return probabilities

    def sample(self, probabilities: Floats, seeds: Seeds) -> Ints:
        """For each turn, a row drawn by its probability."""
        rows = np.empty(len(seeds), dtype=np.int64)
        _write_samples(self.starts, probabilities, seeds, rows)
        return rows

    def total(self, values: Floats) -> Floats:
        """The sum of each turn's rows. Every turn has at least one."""
        return np.add.reduceat(values, self.starts[:-1])


class Assessment(NamedTuple):
    """An agent's opinion of every legal move, row by row."""

    candidates: Candidates
    probabilities: Floats
    values: Floats  # for the moving side, in points; NaN if the agent has no values

    @classmethod
    def of_best(cls, candidates: Candidates, scores: Floats, values: Floats) -> "Assessment":
        """The assessment of an agent that is sure to play the move with the highest score."""
        probabilities = np.zeros_like(scores)
        probabilities[candidates.best(scores)] = 1
        return cls(candidates, probabilities, values)


def starts_of(sizes: Ints) -> Ints:
    """Where each of some runs of rows begins, and then where the last ends."""
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def list_candidates(states: Records) -> Candidates:
    """The candidates of the seat to move in each STATE record."""
    starts = np.zeros(len(states) + 1, dtype=np.int64)
    moves = np.empty(4 * len(states), dtype=np.int64)
    _write_moves(states, starts, moves)
    if starts[-1] > len(moves):
        moves = np.empty(starts[-1], dtype=np.int64)
        _write_moves(states, starts, moves)
    return Candidates(starts, moves[: starts[-1]])


@cache
def _bytes_of(size: int) -> np.dtype[np.void]:
    return np.dtype((np.void, size))


def take(records: Records, rows: Ints) -> Records:
    """A quick `records[rows]`. numpy copies field by field, where this copies bytes."""
    return records.view(_bytes_of(records.itemsize)).take(rows).view(records.dtype)


def join(parts: Sequence[Records]) -> Records:
    """A quick `np.concatenate(parts)` for records."""
    return np.concatenate([part.view(_bytes_of(part.itemsize)) for part in parts]).view(
        parts[0].dtype
    )


def states_of(records: Records, rows: Ints | None = None) -> Records:
    """A copy of the states of some games or views, as one contiguous array."""
    rows = np.arange(len(records)) if rows is None else rows
    states = np.empty(len(rows), dtype=STATE)
    _copy_states(records, rows, states)
    return states


@kernel
def _copy_states(records: Records, rows: Ints, states: Records) -> None:
    for index in range(len(rows)):
        assign(states[index], records[rows[index]].state)


@kernel
def _write_moves(states: Records, starts: Ints, moves: Ints) -> None:
    """Count all the moves, and write those that fit."""
    legal = local(LEGAL)
    for turn in range(len(states)):
        list_legal(states[turn], legal)
        starts[turn + 1] = starts[turn] + legal.size
        if starts[turn + 1] <= len(moves):
            for index in range(legal.size):
                moves[starts[turn] + index] = legal.moves[index]


@kernel
def _write_actions(moves: Ints, actions: Ints) -> None:
    for row in range(len(moves)):
        actions[row] = action_of(moves[row])


@kernel
def _write_best(starts: Ints, scores: Floats, rows: Ints) -> None:
    for turn in range(len(rows)):
        rows[turn] = starts[turn]
        for row in range(starts[turn] + 1, starts[turn + 1]):
            if scores[row] > scores[rows[turn]]:
                rows[turn] = row


@kernel
def _write_softmax(starts: Ints, logits: Floats, probabilities: Floats) -> None:
    for turn in range(len(starts) - 1):
        rows = range(starts[turn], starts[turn + 1])
        top, total = -np.inf, 0.0
        for row in rows:
            top = max(top, logits[row])
        for row in rows:
            probabilities[row] = np.exp(logits[row] - top)
            total += probabilities[row]
        for row in rows:
            probabilities[row] /= total


@kernel
def _write_samples(starts: Ints, probabilities: Floats, seeds: Seeds, rows: Ints) -> None:
    random = local(RANDOM)
    for turn in range(len(rows)):
        random.state = seeds[turn]
        row, left = starts[turn], uniform(random)
        while row + 1 < starts[turn + 1] and left >= probabilities[row]:
            left -= probabilities[row]
            row += 1
        rows[turn] = row
