"""Lines to the server: reading them, and the codes with which one may be refused."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from reprlib import repr as brief
from typing import Any, NamedTuple, TypeAlias

from shkobba_agents.specs import LEVELS
from shkobba_agents.wrappers.dial import check_strength
from shkobba_env.engine.records import NOBODY, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import MAX_CHARACTERS, is_blank, parse_json
from shkobba_env.formats.positions import read_view
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import one_of
from shkobba_env.rules import Rules
from shkobba_env.system.text import decode

Answer: TypeAlias = dict[str, Any]

_BYTES_A_READ = 1 << 18
_MOST_BYTES = 4 * MAX_CHARACTERS  # UTF-8 has up to four for a character.
_WHOLE_RULES = Rules().to_dict().keys()


class RefusedError(Exception):
    """Why a line gets no move: a code for programs, and the cause in words."""

    def __init__(self, code: str, cause: object) -> None:
        self.answer = {"error": str(cause), "code": code}


class Request(NamedTuple):
    data: dict[str, Any]
    views: Records
    """The one view record that the data holds."""
    level: str | None
    strength: float | None
    assess: bool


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


def read_request(data: Any, house_rules: dict[str, int | bool]) -> Request:
    """The request in a line's JSON. An option that is null counts as left out.

    An export's house rules fill the gaps in the view's, unless those are whole, as Python's are.
    """
    rules = data.get("rules", {}) if house_rules and isinstance(data, dict) else None
    if isinstance(rules, dict) and not rules.keys() >= _WHOLE_RULES:
        data = data | {"rules": house_rules | rules}
    with _refused_as("bad_view"):
        views = read_view(data)
    try:
        as_views(views, to_move=True)
    except ShkobbaError as error:
        view = views[0]
        to_move = view["winner"] == NOBODY and view["seat"] == view["state"]["turn"]
        raise RefusedError("bad_view" if to_move else "not_to_move", error) from None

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
    return Request(data, views, level, strength, bool(assess))


@contextmanager
def _refused_as(code: str) -> Iterator[None]:
    try:
        yield
    except ShkobbaError as error:
        raise RefusedError(code, error) from None
