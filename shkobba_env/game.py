"""One match with exact cards and plain data, for people and apps."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from shkobba_env.encoding.actions import NO_MOVE, NUM_ACTIONS, move_for
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import new_games, play_in_match
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import NOBODY, Records, Result
from shkobba_env.errors import IllegalMoveError, ShkobbaError
from shkobba_env.formats.legality import exact_moves, why_not_action, why_not_move
from shkobba_env.formats.notation import Move
from shkobba_env.formats.positions import (
    position_to_dict,
    read_position,
    side_or_none,
    view_of,
    view_to_dict,
)
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import action_number, generator_for, whole_number
from shkobba_env.rules import Rules, as_rules
from shkobba_env.sampled_games import sample_games

_ILLEGAL, _PLAYED, _ROUND_ENDED = range(3)
_ONLY_ROW = np.zeros(1, dtype=np.intp)
_rules_with = cache(Rules)
"""Building `Rules` checks each option, which costs more than a move."""


@dataclass(frozen=True)
class RoundResult:
    """A finished round. `points` and `shkobbas` are by side; the rest are a side or None."""

    points: tuple[int, int]
    shkobbas: tuple[int, int]
    karta: int | None
    dinari: int | None
    hayya: int | None
    barmila: int | None
    ten_diamonds: int | None

    @classmethod
    def from_record(cls, result: Result) -> Self:
        points, shkobbas, *sides = result.item()
        return cls(tuple(points.tolist()), tuple(shkobbas.tolist()), *map(side_or_none, sides))


class Game:
    """A match of Shkobba.

    >>> game = Game(Rules(players=4), seed=0)
    >>> while game.winner is None:
    ...     game.play(game.legal_moves()[0])

    A round's deck depends only on the seed and the round's number.
    """

    records: Records
    """The array of one GAME record behind the match, for this project's own code."""

    def __init__(self, rules: Rules | None = None, seed: int | None = None) -> None:
        self.records = new_games(as_rules(rules), draw_seeds(generator_for(seed), 1))
        self._rounds: list[RoundResult] = []

    @classmethod
    def from_position(cls, position: Mapping[str, Any], seed: int | None = None) -> Self:
        """The match that goes on from a position. The seed shuffles its later rounds."""
        return cls.from_records(read_position(position, draw_seeds(generator_for(seed), 1)[0]))

    @classmethod
    def from_view(cls, view: Any, seed: int | None = None) -> Self:
        """One world of a view: a match in which the unseen cards are placed uniformly at random.

        It is the first of the worlds that `BatchEnv.from_views` draws with the same seed.
        """
        views = as_views(view)
        if len(views) != 1:
            raise ShkobbaError(f"expected one view, not {len(views)}. Use BatchEnv.from_views.")
        return cls.from_records(sample_games(views, draw_seeds(generator_for(seed), 1)))

    @classmethod
    def from_records(cls, records: Records) -> Self:
        """The match that an array of one GAME record holds. The array is not copied."""
        game = cls.__new__(cls)
        game.records, game._rounds = records, []
        return game

    @property
    def rules(self) -> Rules:
        return _rules_with(*self.records[0]["state"]["rules"].item())

    @property
    def turn(self) -> int:
        """The seat to move."""
        return int(self.records[0]["state"]["turn"])

    @property
    def winner(self) -> int | None:
        """The side that has won the match, if one has."""
        return side_or_none(self.records[0]["winner"])

    @property
    def scores(self) -> tuple[int, int]:
        """The match score by side, with every finished round except one won by ten diamonds."""
        game = self.records[0]
        scores = game["state"]["scores"]
        if game["winner"] != NOBODY and game["result"]["ten_diamonds"] == NOBODY:
            scores = scores + game["result"]["points"]
        return int(scores[0]), int(scores[1])

    @property
    def rounds(self) -> list[RoundResult]:
        """The result of each round that was finished in this Game."""
        return list(self._rounds)

    def legal_moves(self) -> list[Move]:
        """Every move that the seat to move may make. There is none once the match is won."""
        return [Move(code) for code in exact_moves(self.records[0]["state"])]

    def play(self, move: Move | str) -> None:
        """Make a move, then deal and score as needed. An illegal one raises and changes nothing."""
        code = (move if isinstance(move, Move) else Move.parse(move, self.rules)).code
        game = self.records[0]
        if code not in exact_moves(game["state"]):
            raise IllegalMoveError(why_not_move(game["state"], code))
        if play_in_match(game, code):
            self._keep_result()

    def play_action(self, action: int) -> None:
        """As `play`, with an action's number in place of exact cards."""
        action = action_number(action)
        outcome = _play_action(self.records, action) if 0 <= action < NUM_ACTIONS else _ILLEGAL
        if outcome == _ILLEGAL:
            raise IllegalMoveError(why_not_action(self.records[0]["state"], action))
        if outcome == _ROUND_ENDED:
            self._keep_result()

    def _keep_result(self) -> None:
        self._rounds.append(RoundResult.from_record(self.records[0]["result"]))

    def position(self) -> dict[str, Any]:
        """The whole state, as plain JSON data."""
        return position_to_dict(self.records[0])

    def view(self, seat: int) -> dict[str, Any]:
        """What one seat may know, as plain JSON data."""
        seat = whole_number(seat, "a seat", 0, self.rules.players - 1)
        return view_to_dict(view_of(self.records[0], seat)[0])

    def copy(self) -> Self:
        """A separate match with the same cards, history and later shuffles."""
        game = self.from_records(self.records.take(_ONLY_ROW))  # `copy` goes field by field.
        game._rounds = self.rounds
        return game

    def __copy__(self) -> Self:
        return self.copy()

    def __repr__(self) -> str:
        state = (
            f"seat {self.turn} to move" if self.winner is None else f"side {self.winner} has won"
        )
        return f"<Game at {self.scores[0]}–{self.scores[1]}, {state}>"

    def _repr_html_(self) -> str:
        """In a notebook, the table as the seat to move sees it."""
        from shkobba_env.render.picture import table_html  # Pillow is slow to import.

        return table_html(self.view(self.turn))


@kernel
def _play_action(games: Records, action: int) -> int:
    """Check and play an action in one call, since a call from Python costs more than the move."""
    move = move_for(games[0].state, action)
    if move == NO_MOVE:
        return _ILLEGAL
    return _ROUND_ENDED if play_in_match(games[0], move) else _PLAYED
