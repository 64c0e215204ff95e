"""Lines to the server: reading them, and the codes with which one may be refused."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias

from shkobba_agents.loading.specs import LEVELS
from shkobba_agents.wrappers.dial import check_strength
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import MAX_CHARACTERS, is_blank, parse_json
from shkobba_env.formats.positions import read_legal, read_view
from shkobba_env.formats.validation import NotToMoveError
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import one_of, whole_number
from shkobba_env.rules import Rules
from shkobba_env.system.text import decode
from shkobba_eval.records.games import RecordedGame
from shkobba_eval.records.replay import replay_record

Answer: TypeAlias = dict[str, Any]

_BYTES_A_READ = 1 << 18
_MOST_BYTES = 4 * MAX_CHARACTERS  # UTF-8 has up to four for a character.


class RefusedError(Exception):
    """Why a line gets no move: a code for programs, and the cause in words."""

    def __init__(self, code: str, cause: object) -> None:
        self.answer = {"error": str(cause), "code": code}


class Request(NamedTuple):
    view: dict[str, Any]
    views: Records
    """That view as a batch of one record."""
    listed: list[int] | None
    """The moves that its `legal` allows, unless those are all."""
    level: str | None
    strength: float | None
    assess: bool


class Review(NamedTuple):
    game: RecordedGame
    seat: int


def waiting_lines(stream: io.BufferedReader) -> Iterator[list[bytes]]:
    """The lines that aren't blank, in batches of those that have arrived whole.

    A line that is too long comes at once, cut, and the rest of it is skipped.
    """
    begun, is_skipping, is_open = b"", False, True
    while is_open:
        is_open = bool(data := stream.read1(_BYTES_A_READ))
        *lines, begun = (begun + (data or b"\n").replace(b"\r", b"\n")).split(b"\n")
        if is_skipping:
            lines, begun, is_skipping = lines[1:], begun if lines else b"", not lines
        if len(begun) > _MOST_BYTES:
            lines, begun, is_skipping = [*lines, begun], b"", True
        if lines := [line for line in lines if not _is_blank(line)]:
            yield lines


def _is_blank(line: bytes) -> bool:
    return len(line) <= _MOST_BYTES and is_blank(line.decode(errors="replace"))


def read_line(line: bytes) -> Any:
    """The JSON value of a line. It holds nothing that an answer could not repeat, such as NaN."""
    with _refused_as("bad_json"):
        return parse_json(decode(line, "this line", "utf-8-sig"), finite=True)


def read_request(data: Any, house: Rules | None) -> Request | Review:
    """The request in a line's JSON. An option that is null counts as left out."""
    with _refused_as("bad_view"):
        game = _game_in(data, house)
        if isinstance(data, dict) and data.get("review") is not None:
            return _review_of(game, data["review"])
        view = game.view() | {"legal": data.get("legal")} if game else data
        views = as_views(read_view(view, house), to_move=True)
        listed = read_legal(view, views)

    level, strength, assess = data.get("level"), data.get("strength"), data.get("assess")
    if level is not None and strength is not None:
        raise RefusedError("bad_level", 'give either "level" or "strength", not both.')
    if level is not None:
        with _refused_as("bad_level"):
            text = level.strip().lower() if isinstance(level, str) else level
            level = one_of(text, '"level"', LEVELS)
    if strength is not None:
        with _refused_as("bad_strength"):
            strength = check_strength(strength)
    if not isinstance(assess, bool | None):
        raise RefusedError("bad_assess", f'"assess" must be true or false, not {brief(assess)}.')
    return Request(view, views, listed, level, strength, bool(assess))


def _review_of(game: RecordedGame | None, seat: Any) -> Review:
    with _refused_as("bad_review"):
        if game is None:
            raise ShkobbaError('"review" needs a "record".')
        seat = game.players.index(seat) if seat in game.players else seat
        return Review(game, whole_number(seat, '"review"', 0, game.rules.players - 1))


def _game_in(data: Any, house: Rules | None) -> RecordedGame | None:
    """Beside a view's keys, "record" is an app's own key."""
    if not isinstance(data, dict) or data.get("record") is None or "hand" in data:
        return None
    if data.get("rules") is not None:
        raise ShkobbaError('"rules" must be inside the "record".')
    return replay_record(data["record"], house)


@contextmanager
def _refused_as(code: str) -> Iterator[None]:
    try:
        yield
    except ShkobbaError as error:
        is_waiting = isinstance(error, NotToMoveError)
        raise RefusedError("not_to_move" if is_waiting else code, error) from None
