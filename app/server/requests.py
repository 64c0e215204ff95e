"""One line to the server: reading it, and the codes with which it may be refused."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from shkobba_agents.specs import LEVELS
from shkobba_agents.wrappers.dial import check_strength
from shkobba_env.engine.records import NOBODY, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import read_view
from shkobba_env.formats.view_records import as_views
from shkobba_env.inputs import one_of

Value = TypeVar("Value")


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


def read_request(data: Any) -> Request:
    """The request in a line's JSON. A `level` or a `strength` that is null counts as left out."""
    views = refusing("bad_view", read_view, data)
    try:
        as_views(views, to_move=True)
    except ShkobbaError as error:
        view = views[0]
        to_move = view["winner"] == NOBODY and view["seat"] == view["state"]["turn"]
        raise RefusedError("bad_view" if to_move else "not_to_move", error) from None

    level, strength = data.get("level"), data.get("strength")
    if level is not None and strength is not None:
        raise RefusedError("bad_level", 'give either "level" or "strength", not both.')
    if level is not None:
        level = refusing("bad_level", _read_level, level)
    if strength is not None:
        strength = refusing("bad_strength", check_strength, strength)
    return Request(data, views, level, strength)


def refusing(code: str, read: Callable[[Any], Value], given: Any) -> Value:
    """`read(given)`, with a user's mistake turned into a refusal."""
    try:
        return read(given)
    except ShkobbaError as error:
        raise RefusedError(code, error) from None


def _read_level(level: Any) -> str:
    text = level.strip().lower() if isinstance(level, str) else level
    return one_of(text, '"level"', tuple(LEVELS))
