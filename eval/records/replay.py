"""Reading a game's record (see docs/evaluation.md), and playing it again through the engine."""

from dataclasses import dataclass
from reprlib import repr as brief
from typing import Annotated, Any, Literal
from unicodedata import normalize

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from shkobba_env.engine.cards import DECK_SIZE
from shkobba_env.engine.records import FIRST_TABLE, HAND_SIZE, ROUND_MOVES, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import located
from shkobba_env.formats.notation import CARD_TEXTS, Move, parse_card
from shkobba_env.formats.positions import MAX_SCORE, view_of
from shkobba_env.game import Game, RoundResult
from shkobba_env.rules import Rules
from shkobba_eval.records.recorder import RECORD_VERSION

_Card = Annotated[int, BeforeValidator(parse_card)]
_Score = Annotated[int, Field(ge=0, le=MAX_SCORE)]
_Hand = Annotated[list[_Card], Field(min_length=HAND_SIZE, max_length=HAND_SIZE)]
_Choice = Annotated[Literal["keep", "throw"], BeforeValidator(lambda text: str(Move.parse(text)))]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_missing(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            raise ShkobbaError(f"expected a JSON object, not {brief(data)}.")
        return {key: value for key, value in data.items() if value is not None}


class _Cut(_Part):
    card: _Card
    choice: _Choice


class _Round(_Part):
    cut: _Cut
    table: Annotated[list[_Card], Field(min_length=FIRST_TABLE, max_length=FIRST_TABLE)]
    deals: Annotated[list[list[_Hand]], Field(min_length=1)]
    moves: Annotated[list[str], Field(max_length=ROUND_MOVES)]
    points: tuple[_Score, _Score] | None = None


class _Record(_Part):
    rules: dict[str, Any] = {}
    players: list[str] | None = None
    starter: Annotated[int, Field(ge=0)] = 0
    starting_scores: tuple[_Score, _Score] = (0, 0)
    rounds: Annotated[list[_Round], Field(min_length=1)]
    winner: Literal[0, 1] | None = None


@dataclass(frozen=True)
class RecordedTurn:
    """A move, and the array of one VIEW record from which it was made."""

    view: Records
    move: Move
    shkobba: bool

    @property
    def seat(self) -> int:
        return int(self.view[0]["seat"])


@dataclass(frozen=True)
class ReplayedRound:
    steps: list[RecordedTurn]
    """The cut, and then the card moves."""
    result: RoundResult | None
    """None if the record ends before the round does."""
    scores: tuple[int, int]


@dataclass(frozen=True)
class Replay:
    """A game whose every move the engine has accepted."""

    rules: Rules
    players: list[str]
    rounds: list[ReplayedRound]
    winner: int | None

    @property
    def steps(self) -> list[RecordedTurn]:
        return [step for each in self.rounds for step in each.steps]


def replay_record(data: Any) -> Replay:
    """Check one record, given as plain data. An error names the round and the move."""
    record = _validated(data)
    rules = Rules.from_dict(record.rules)
    names = record.players or [f"seat {seat}" for seat in range(rules.players)]
    players = [normalize("NFC", name).strip() for name in names]  # One person, however typed.
    if len(players) != rules.players:
        raise ShkobbaError(f'"players" has {len(players)} names, but {rules.players} play.')
    if record.starter >= rules.players:
        raise ShkobbaError(f'"starter" must be a seat from 0 to {rules.players - 1}.')

    rounds: list[ReplayedRound] = []
    starter, scores, winner = record.starter, record.starting_scores, None
    for index, recorded in enumerate(record.rounds):
        with located(f"round {index + 1}"):
            if winner is not None:
                raise ShkobbaError(f"side {winner} has already won the match.")
            if rounds and rounds[-1].result is None:
                raise ShkobbaError("the round before it is not finished.")
            game = _open_round(rules, index, starter, scores, _deck(recorded, rules, starter))
            rounds.append(_play_round(game, recorded))
        starter, scores, winner = game.position()["starter"], game.scores, game.winner

    if record.winner not in (None, winner):
        truth = "nobody has won yet" if winner is None else f"side {winner} has won"
        raise ShkobbaError(f'"winner" is {record.winner}, but by the rules {truth}.')
    return Replay(rules, players, rounds, winner)


def _validated(data: Any) -> _Record:
    if isinstance(data, dict) and data.get("version") != RECORD_VERSION:
        found = f"is {brief(data['version'])}" if "version" in data else "is missing"
        raise ShkobbaError(f'"version" {found}. Only version {RECORD_VERSION} can be read.')
    if isinstance(data, list):
        raise ShkobbaError("this is a list. Write each game as an object on a line of its own.")
    try:
        return _Record.model_validate(data)
    except ValidationError as errors:
        error = errors.errors()[0]
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in error["loc"])
        place = f'"{path.lstrip(".")}"'
        if error["type"] == "missing":
            raise ShkobbaError(f"{place} is missing.") from None
        reason = error["msg"].removeprefix("Value error, ").replace(" after validation", "")
        reason = reason.replace("Input", "it", 1).replace("List", "it", 1).rstrip(".")
        raise ShkobbaError(f"{place}: {reason}." if path else f"{reason}.") from None


def _deck(recorded: _Round, rules: Rules, starter: int) -> list[int]:
    """A deck that gives the recorded deals. Cards that were never dealt go to the bottom."""
    deck: list[int] = []
    for number, hands in enumerate(recorded.deals, 1):
        if len(hands) != rules.players:
            raise ShkobbaError(f"deal {number} has {len(hands)} hands, but {rules.players} play.")
        deck += [card for hand in hands[starter:] + hands[:starter] for card in hand]
        if number == 1:
            deck += recorded.table
    for card in deck:
        if deck.count(card) > 1:
            raise ShkobbaError(f"{CARD_TEXTS[card]} is dealt twice.")

    cut, kept = recorded.cut.card, recorded.cut.choice == "keep"
    if kept and cut not in recorded.deals[0][starter]:
        raise ShkobbaError(
            f"{CARD_TEXTS[cut]} is kept at the cut, but not dealt to seat {starter}."
        )
    if not kept and cut not in recorded.table:
        raise ShkobbaError(f"{CARD_TEXTS[cut]} is thrown at the cut, but is not on the table.")
    # Put the cut card where it is after the cut, and then undo the cut.
    place = 0 if kept else HAND_SIZE * rules.players
    deck[deck.index(cut)], deck[place] = deck[place], cut
    deck[0], deck[place] = deck[place], deck[0]
    return deck + [card for card in range(DECK_SIZE) if card not in deck]


def _open_round(
    rules: Rules, index: int, starter: int, scores: tuple[int, int], deck: list[int]
) -> Game:
    cards = [CARD_TEXTS[card] for card in deck]
    changes = {"round": index, "starter": starter, "turn": starter, "scores": scores}
    opening = Game(rules, seed=0).position() | changes
    return Game.from_position(opening | {"deck": cards, "cut": {"card": cards[0]}}, seed=0)


def _play_round(game: Game, recorded: _Round) -> ReplayedRound:
    dealt = HAND_SIZE * game.rules.players * len(recorded.deals)
    steps = []
    for number, text in enumerate([recorded.cut.choice, *recorded.moves]):
        with located(f"move {number}"):
            if game.rounds:
                raise ShkobbaError("the round is already over.")
            if number > dealt:
                raise ShkobbaError('its deal is not among the "deals".')
            view, move = view_of(game.records[0], game.turn), Move.parse(text)
            game.play(move)
        shkobbas = game.rounds[0].shkobbas if game.rounds else game.records[0]["state"]["shkobbas"]
        steps.append(
            RecordedTurn(view, move, bool(sum(shkobbas) > view[0]["state"]["shkobbas"].sum()))
        )

    result = game.rounds[0] if game.rounds else None
    if recorded.points is not None:
        if result is None:
            raise ShkobbaError('it has "points", but its moves stop before its end.')
        if recorded.points != result.points:
            given, scored = list(recorded.points), list(result.points)
            raise ShkobbaError(f'"points" is {given}, but the rules give {scored}.')
    return ReplayedRound(steps, result, game.scores)
