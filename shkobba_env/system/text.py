"""Users' bytes as text, and their words for true and false."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from shkobba_env.errors import ShkobbaError

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
"""Look a word up in lower case."""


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
