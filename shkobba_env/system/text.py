"""Users' bytes as text, their text for a terminal, and their words for true and false."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager

from shkobba_env.errors import ShkobbaError

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
"""Look a word up in lower case."""

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text, with whatever would steer a terminal spelt out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def decode(data: bytes, source: str = "this", encoding: str | None = None) -> str:
    """The text of a file in UTF-8 or UTF-16, or in the given encoding. Bad bytes are refused."""
    with decoding(source):
        return data.decode(encoding or json.detect_encoding(data))


@contextmanager
def decoding(source: str) -> Iterator[None]:
    """Word the error of a text stream that meets bad bytes."""
    try:
        yield
    except UnicodeDecodeError as error:
        encoding, byte = error.encoding.upper(), error.object[error.start]
        raise ShkobbaError(
            f"{source} is not valid {encoding} text: it has the byte 0x{byte:02x} out of place. "
            "Save it in the UTF-8 encoding."
        ) from None
