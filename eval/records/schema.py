"""The keys and types of a game record, as docs/evaluation.md defines them.

Whether its moves follow the rules is for `replay.py` to find out.
"""

from contextlib import suppress
from reprlib import repr as brief
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from shkobba_env.engine.records import FIRST_TABLE, HAND_SIZE, NOBODY, ROUND_MOVES
from shkobba_env.engine.scoring import winner_at
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move, parse_card
from shkobba_env.formats.positions import MAX_SCORE
from shkobba_env.rules import Rules

RECORD_VERSION = 1


def _card(text: Any, info: ValidationInfo) -> int:
    """The context is the record's rules, which say what `Q` and `J` are worth."""
    return parse_card(text, info.context)


def _choice(text: Any) -> Any:
    """Like a move, it may have capitals and spaces."""
    with suppress(ShkobbaError):
        return str(Move.parse(text))
    return text


_Card = Annotated[int, BeforeValidator(_card)]
_Score = Annotated[int, Field(ge=0, le=MAX_SCORE)]
_Hand = Annotated[list[_Card], Field(max_length=HAND_SIZE)]
_Choice = Annotated[Literal["keep", "throw"], BeforeValidator(_choice)]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_missing(cls, data: Any) -> Any:
        return {key: value for key, value in _object(data).items() if value is not None}


class CutData(_Part):
    card: _Card
    choice: _Choice


class RoundData(_Part):
    cut: CutData | None = None
    table: Annotated[list[_Card], Field(min_length=FIRST_TABLE, max_length=FIRST_TABLE)]
    deals: Annotated[list[list[_Hand]], Field(min_length=1)]
    moves: Annotated[list[str], Field(max_length=ROUND_MOVES)]
    points: tuple[_Score, _Score] | None = None


class GameData(_Part):
    players: list[str] | None = None
    starter: Annotated[int, Field(ge=0)] = 0
    starting_scores: tuple[_Score, _Score] = (0, 0)
    rounds: Annotated[list[RoundData], Field(min_length=1)]
    winner: Literal[0, 1] | None = None

    def names(self, rules: Rules) -> list[str]:
        """A name for each seat. One person has one name, however its accents were typed."""
        names = self.players or [f"seat {seat}" for seat in range(rules.players)]
        return [normalize("NFC", name).strip() for name in names]


def read_game_data(data: Any) -> tuple[Rules, GameData]:
    """The rules of a record that is given as plain data, and the rest with cards as numbers."""
    if isinstance(data, list):
        raise ShkobbaError("this is a list. Write each game as an object on a line of its own.")
    if _object(data).get("version") != RECORD_VERSION:
        found = f"is {brief(data['version'])}" if "version" in data else "is missing"
        raise ShkobbaError(
            f'"version" {found}. Only version {RECORD_VERSION}, as a number, can be read.'
        )
    options = data.get("rules")
    rules = Rules() if options is None else Rules.from_dict(_object(options, '"rules": '))
    try:
        game = GameData.model_validate(data, context=rules)
    except ValidationError as errors:
        raise ShkobbaError(_first_error(errors)) from None

    if game.players and len(game.players) != rules.players:
        raise ShkobbaError(f'"players" has {len(game.players)} names, but {rules.players} play.')
    if game.starter >= rules.players:
        raise ShkobbaError(f'"starter" must be a seat from 0 to {rules.players - 1}.')
    first, second = game.starting_scores
    if (winner := winner_at(first, second, rules.target, rules.win_by)) != NOBODY:
        raise ShkobbaError(
            f'"starting_scores" is {first}–{second}, '
            f"so side {winner} has already won a match to {rules.target}."
        )
    return rules, game


def _object(data: Any, place: str = "") -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ShkobbaError(f"{place}expected a JSON object, not {brief(data)}.")
    return data


def _first_error(errors: ValidationError) -> str:
    error = errors.errors()[0]
    keys = error["loc"]
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    place = f'"{path.lstrip(".")}"'
    if keys[0] == "rounds" and len(keys) > 1:
        place = f"round {int(keys[1]) + 1}: {place}"
    if error["type"] == "missing":
        return f"{place} is missing."
    reason = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
    return f"{place}: {reason.replace('Input', 'it', 1).replace('List', 'it', 1).rstrip('.')}."
