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
from shkobba_env.formats.positions import MAX_SCORE, read_rules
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
    card: _Card | None = None
    choice: _Choice | None = None


class RoundData(_Part):
    """One that still waits for the choice at the cut needs nothing but its `cut`."""

    cut: CutData | None = None
    table: Annotated[list[_Card], Field(max_length=FIRST_TABLE)] | None = None
    deals: list[list[_Hand | None]] | None = None
    moves: Annotated[list[str], Field(max_length=ROUND_MOVES)] | None = None
    points: tuple[_Score, _Score] | None = None

    @property
    def turns(self) -> int:
        return bool(self.cut and self.cut.choice) + len(self.moves or ())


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


def rules_of(data: Any, house: Rules | None) -> Rules:
    """The rules of a record that is given as plain data."""
    if isinstance(data, list):
        raise ShkobbaError("this is a list. Write each game as an object on a line of its own.")
    if _object(data).get("version") != RECORD_VERSION:
        found = f"is {brief(data['version'])}" if "version" in data else "is missing"
        raise ShkobbaError(
            f'"version" {found}. Only version {RECORD_VERSION}, as a number, can be read.'
        )
    return read_rules(data, house)


def read_game_data(data: dict[str, Any], rules: Rules) -> GameData:
    """The rest of that record, with cards as numbers."""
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
    return game


def check_keys(recorded: RoundData, rules: Rules) -> None:
    """Raise unless a round has the keys that its rules and its cut call for."""
    cut = recorded.cut
    if rules.cut and not cut:
        raise ShkobbaError('"cut" is missing.')
    if cut and not rules.cut:
        raise ShkobbaError('the rule "cut" is false, so "cut" must be null or left out.')
    if cut and cut.card is None and (rules.cut_shown or cut.choice != "keep"):
        raise ShkobbaError('"cut": "card" is missing.')
    if cut and not cut.choice:
        if recorded.moves:
            raise ShkobbaError('"cut": "choice" is missing.')
        return
    for key in ("table", "deals", "moves"):
        if getattr(recorded, key) is None:
            raise ShkobbaError(f'"{key}" is missing.')
    if len(table := recorded.table or ()) < FIRST_TABLE:
        raise ShkobbaError(f'"table" has {len(table)} cards, not {FIRST_TABLE}.')
    if not recorded.deals:
        raise ShkobbaError('"deals" is empty.')


def _object(data: Any) -> dict[str, Any]:
    if not isinstance(data, dict):
        raise ShkobbaError(f"expected a JSON object, not {brief(data)}.")
    return data


def _first_error(errors: ValidationError) -> str:
    error = errors.errors()[0]
    keys = error["loc"]
    places = [f'"{key}"' for key in keys if isinstance(key, str)]
    if keys[0] == "rounds" and len(keys) > 1:
        places[0] = f"round {int(keys[1]) + 1}"
    place = ": ".join(places)
    if error["type"] == "missing":
        return f"{place} is missing."
    reason = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
    return f"{place}: {reason.replace('Input', 'it', 1).replace('List', 'it', 1).rstrip('.')}."
