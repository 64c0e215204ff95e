"""A game record that the engine has accepted: turn by turn, and in arrays for learners."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shkobba_env.engine.records import HAND_SIZE, ROUND_MOVES, VIEW, Ints, Records
from shkobba_env.engine.rounds import hand_size
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import view_of, view_to_dict
from shkobba_env.formats.validation import NotToMoveError
from shkobba_env.formats.view_records import how_won
from shkobba_env.game import RoundResult
from shkobba_env.rules import Rules


class TurnArrays(NamedTuple):
    """All the turns of a game, the cuts included. Each array has the shape `(turns,)`."""

    views: Records
    """The mover's view record. Where `known` is false, its hand lacks the unknown cards, so no
    agent takes it."""
    known: NDArray[np.bool_]
    """Whether the record gives the mover's whole hand."""
    moves: Ints
    """The codes of the moves, with their exact cards."""
    actions: Ints
    shkobbas: NDArray[np.bool_]
    """Whether the move scored a shkobba."""

    @classmethod
    def zeros(cls, turns: int) -> "TurnArrays":
        kinds: tuple[Any, ...] = VIEW, np.bool_, np.int64, np.int64, np.bool_
        return cls._make([np.zeros(turns, kind) for kind in kinds])

    @property
    def seats(self) -> NDArray[np.int8]:
        return self.views["seat"]

    @property
    def rounds(self) -> NDArray[np.int32]:
        """Indices into the game's `rounds`."""
        return self.views["round"]


@dataclass(frozen=True)
class RecordedTurn:
    """One move of a recorded game, or one choice at the cut."""

    seat: int
    player: str
    move: Move
    action: int
    """The move as an action for `env.step`."""
    round: int
    """An index into the game's `rounds`."""
    _arrays: TurnArrays = field(repr=False, compare=False)
    _row: int = field(repr=False)

    @cached_property
    def view(self) -> dict[str, Any] | None:
        """What the mover knew, or None if the record does not give the mover's whole hand."""
        arrays, row = self._arrays, self._row
        return view_to_dict(arrays.views[row]) if arrays.known[row] else None


@dataclass(frozen=True)
class RecordedRound:
    """How one round of a recorded game ended."""

    result: RoundResult | None
    """None if the record ends before the round does."""
    scores: tuple[int, int]
    """The match score after it, by side."""


@dataclass(frozen=True, eq=False)
class RecordedGame:
    """A match, a single round, or the start of either. The engine has accepted every move."""

    rules: Rules
    players: list[str]
    """A name for each seat."""
    rounds: list[RecordedRound]
    winner: int | None
    """The side that won the match, if the record gets that far."""
    arrays: TurnArrays = field(repr=False)
    _games: Records = field(repr=False)
    """The GAME record where it stops. Its hands lack the cards that the record leaves out."""

    def view(self) -> dict[str, Any]:
        """The view of the seat that moves next."""
        game = self._games[0]
        state, seat = game["state"], int(game["state"]["turn"])
        if self.winner is not None:
            raise NotToMoveError(f"there is no move to choose: {how_won(state, self.winner)}.")
        if self.rounds[-1].result is not None:
            raise NotToMoveError(
                f"there is no move to choose: round {len(self.rounds)} is over. "
                'Add the next one to "rounds".'
            )
        if int(state["hands"][seat]).bit_count() < hand_size(state, seat):
            deal = (ROUND_MOVES - state["deck_size"]) // (HAND_SIZE * self.rules.players)
            raise ShkobbaError(
                f'round {len(self.rounds)}: seat {seat} is to move, but "deals" does not give '
                f"its whole hand of deal {deal}."
            )
        return view_to_dict(view_of(game, seat)[0])

    def turns(self) -> Iterator[RecordedTurn]:
        """Every turn in order: in each round the cut, if the rules have one, and then the cards."""
        arrays = self.arrays
        columns = arrays.seats, arrays.moves, arrays.actions, arrays.rounds
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for row, (seat, move, action, round_) in enumerate(rows):
            yield RecordedTurn(seat, self.players[seat], Move(move), action, round_, arrays, row)
