"""Reading the JSON and JSON Lines that users and their programs write.

UTF-8 and UTF-16 are read with or without a byte-order mark, and with any line ends. Bytes that are
neither are refused.
"""

import io
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate
from math import isfinite
from reprlib import repr as brief
from typing import IO, Any

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_env.system.text import decoding

MAX_CHARACTERS = 1_000_000
"""Of a JSON file, and of each line of JSON Lines."""

MAX_DEPTH = 32

STANDARD_INPUT = "-"

_PADDING = "\ufeff\x1a\u00a0 \t\r\n"  # Files that were joined have byte-order marks inside.
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?', re.DOTALL)
_BRACKET = re.compile(r"[\[\]{}]")


def parse_json(text: str, *, finite: bool = False) -> Any:
    """One JSON value, within the limits. A key may not be repeated.

    With `finite`, the numbers that JSON cannot hold, such as NaN and 1e999, are refused too.
    """
    if len(text) > MAX_CHARACTERS:
        raise ShkobbaError(f"this is longer than the limit of {MAX_CHARACTERS:,} characters.")
    if _is_too_deep(text):
        raise ShkobbaError(f"this is nested deeper than the limit of {MAX_DEPTH} levels.")
    if is_blank(text):
        raise ShkobbaError("this is empty, where JSON was expected.")
    text = text.rstrip(_PADDING).lstrip("\ufeff")
    try:
        return _DECODERS[finite].decode(text)
    except json.JSONDecodeError as error:
        line = f"line {error.lineno}, " if "\n" in text else ""
        reason = error.msg.removesuffix(" at").removesuffix(" starting")
        found = (
            f"at {brief(text[error.pos : error.pos + 12])}" if text[error.pos :] else "at its end"
        )
        raise ShkobbaError(
            f"this is not JSON: {reason} {found} ({line}column {error.colno})."
        ) from None


def is_blank(text: str) -> bool:
    return not text.strip(_PADDING)


def read_json(path: str | os.PathLike[str]) -> Any:
    """The value in a file, or on standard input for `-`. Errors name the file."""
    with open_text(path) as stream, located(file_name(path)):
        return parse_json(stream.read(MAX_CHARACTERS + 1))


def json_lines(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    """The numbered lines of a JSON Lines file of any length, each for `parse_json`.

    A file that holds one indented value instead comes as one line.
    """
    with open_text(path) as stream:
        for index, (number, line) in enumerate(numbered_lines(stream)):
            if index == 0 and line.strip(_PADDING) in ("{", "["):
                line += stream.read(MAX_CHARACTERS)
            yield number, line


def numbered_lines(stream: IO[str]) -> Iterator[tuple[int, str]]:
    """The lines that aren't blank, as they arrive.

    One that is too long comes cut, for `parse_json` to refuse, before the rest of it is skipped.
    """
    number = 0
    while line := stream.readline(MAX_CHARACTERS + 1):
        number += 1
        if len(line) > MAX_CHARACTERS or not is_blank(line):
            yield number, line
        while line and not line.endswith("\n"):
            line = stream.readline(MAX_CHARACTERS)


@contextmanager
def open_text(path: str | os.PathLike[str]) -> Iterator[IO[str]]:
    """A file, or standard input for `-`, in the encoding that its first bytes show."""
    with open_binary(path) as binary, decoding(file_name(path)):
        yield io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]))


def open_binary(path: str | os.PathLike[str]) -> io.BufferedReader:
    with attempt(f"read {file_name(path)}"):
        if os.fspath(path) == STANDARD_INPUT:
            return open(sys.stdin.fileno(), "rb", closefd=False)
        return path_of(path).open("rb")


def file_name(path: str | os.PathLike[str]) -> str:
    return "standard input" if os.fspath(path) == STANDARD_INPUT else os.fspath(path)


@contextmanager
def located(place: str) -> Iterator[None]:
    """Begin the message of a user's mistake with where it is."""
    try:
        yield
    except ShkobbaError as error:
        raise type(error)(f"{place}: {error}") from None


def _is_too_deep(text: str) -> bool:
    if text.count("[") + text.count("{") <= MAX_DEPTH:
        return False
    steps = (1 if bracket in "[{" else -1 for bracket in _BRACKET.findall(_STRING.sub("", text)))
    return any(depth > MAX_DEPTH for depth in accumulate(steps))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values = dict(pairs)
    if len(values) < len(pairs):
        key, _ = Counter(key for key, _ in pairs).most_common(1)[0]
        raise ShkobbaError(f'the key "{key[:40]}" is given twice.')
    return values


def _whole_number(digits: str) -> int:
    if len(digits) > 100:
        raise ShkobbaError(f"the number {digits[:20]}… has more than the limit of 100 digits.")
    return int(digits)


def _number(digits: str) -> int | float:
    """JSON has one kind of number, and some writers spell 2 as 2.0."""
    value = float(digits)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _finite_number(digits: str) -> int | float:
    if not isfinite(value := _number(digits)):
        raise ShkobbaError(f"this is not JSON: {digits[:20]} is not a finite number.")
    return value


_DECODERS = [
    json.JSONDecoder(
        object_pairs_hook=_object, parse_int=_whole_number, parse_float=read, parse_constant=read
    )
    for read in (_number, _finite_number)
]
