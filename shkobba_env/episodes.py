"""What an episode is: where it starts, when it is over, and what it pays.

The environments, duels and the trainer all play by this one description.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from shkobba_env.endgame.last_deal import LAST_DEAL, values_paid
from shkobba_env.endgame.positions import (
    DEFAULT_POSITION,
    in_fifth_deal,
    position_file,
    read_opening,
)
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.records import GAME, NOBODY, ROUND_MOVES, Floats, Ints, Records, Seeds
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import read_json
from shkobba_env.formats.positions import position_to_dict, read_position
from shkobba_env.inputs import one_of
from shkobba_env.outcomes import MARGINS
from shkobba_env.rules import Rules, as_rules, rules_from_record
from shkobba_env.sampled_games import deal_again
from shkobba_env.stepping import play_moves

EpisodeKind: TypeAlias = Literal["match", "round", "endgame"]
Flags: TypeAlias = NDArray[np.bool_]
GivenPosition: TypeAlias = Mapping[str, Any] | str | os.PathLike[str]
"""A position as plain data, the path of its JSON file, or the name of one that we ship."""


@dataclass(frozen=True)
class Episode:
    """A match, a round or the endgame, from a new shuffle or from a position.

    A match pays +1 and −1, and a round its margin. The endgame is the six moves of the fifth deal.
    It pays the round's mean margin over all the last deals, each played perfectly.
    """

    kind: EpisodeKind
    rules: Rules
    _opening: bytes = field(default=b"", repr=False)  # a GAME record

    @classmethod
    def of(
        cls,
        kind: EpisodeKind,
        rules: Rules | Mapping[str, Any] | None = None,
        position: GivenPosition | None = None,
    ) -> Self:
        """Check what a user gave. A position brings its rules. The endgame has a default one."""
        is_endgame = one_of(kind, "episode", get_args(EpisodeKind)) == "endgame"
        if position is None and not is_endgame:
            return cls(kind, as_rules(rules))
        data: Any = DEFAULT_POSITION if position is None else position
        if isinstance(data, str | os.PathLike):
            data = read_json(position_file(data))
        games = read_opening(data) if is_endgame else read_unfinished(data)
        own = rules_from_record(games[0]["state"]["rules"])
        if as_rules(rules, own) != own:
            raise ShkobbaError(
                'the position has other rules. Leave out rules, or change its "rules".'
            )
        return cls(kind, own, games.tobytes())

    @property
    def opening(self) -> Records | None:
        """The position as an array of one GAME record, if there is one."""
        return np.frombuffer(bytearray(self._opening), GAME) if self._opening else None

    @property
    def position(self) -> dict[str, Any] | None:
        """The position as plain data, if there is one."""
        return None if (opening := self.opening) is None else position_to_dict(opening[0])

    @property
    def whole_match(self) -> bool:
        return self.kind == "match"

    @property
    def moves(self) -> int:
        """The most moves in one of its rounds."""
        return LAST_DEAL if self.kind == "endgame" else ROUND_MOVES + self.rules.cut

    def deal(self, seeds: Seeds) -> Records:
        """A GAME record for each seed. At a position, the hands and the deck are dealt anew."""
        opening = self.opening
        return new_games(self.rules, seeds) if opening is None else deal_again(opening, seeds)

    def check_inside(self, records: Records) -> None:
        """Refuse games or views from which this episode cannot go on."""
        if self.kind == "endgame" and not in_fifth_deal(records).all():
            raise ShkobbaError("the endgame can only go on from the fifth deal of two players.")

    def play(self, games: Records, rows: Ints, moves: Ints) -> Flags:
        """Make one legal move in each of these games, and return where the episode is over."""
        ended = play_moves(games, rows, moves, whole_match=self.whole_match)
        return ended if self.kind == "round" else self.is_over(games)[rows]

    def is_over(self, games: Records) -> Flags:
        state = games["state"]
        if self.kind == "endgame":
            return state["round_over"] | (state["deck_size"] == 0)
        return games["winner"] != NOBODY if self.whole_match else state["round_over"].copy()

    def payoffs(self, games: Records, rows: Ints) -> Floats:
        """What side 0 gets in each of these games, which are over. Side 1 gets the opposite."""
        if self.kind == "endgame":
            return values_paid(games["state"].take(rows), MARGINS[None], np.zeros_like(rows))
        if self.whole_match:
            return 1 - 2 * games["winner"][rows].astype(np.float32)
        return last_margins(games, rows)


def last_margins(games: Records, rows: Ints) -> Floats:
    """Side 0's margin in the last round that each of these games finished."""
    points = games["result"]["points"][rows].astype(np.float32)
    return points[:, 0] - points[:, 1]


def read_unfinished(position: Mapping[str, Any]) -> Records:
    """An array of one GAME record, from a position in which a move is due."""
    games = read_position(position)
    if (side := games["winner"][0]) != NOBODY:
        raise ShkobbaError(f"nothing is left to play: side {side} has won this position.")
    return games
