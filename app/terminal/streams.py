"""Standard output and error that can't encode every character, or that have been closed."""

import codecs
import io
import os
import sys
from contextlib import suppress

_PLAIN = "shkobba-plain"
_PLAIN_FORMS = str.maketrans(
    dict(zip("♦♥♠♣┌┐└┘─│░▶–−×µ·", "dhsc++++-|#>--xu.", strict=True))
    | {"…": "...", "±": "+-", "≥": ">=", "≤": "<="}
)


def write_any_text() -> None:
    """Where the encoding lacks our symbols, as in a Windows pipe, write `7d` for `7♦`."""
    codecs.register_error(_PLAIN, _in_plain_form)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_PLAIN)


def _in_plain_form(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_PLAIN_FORMS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def drop_unwritable_output() -> None:
    """Python flushes both streams as it exits, and would report a failure with a traceback."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def tell(message: str) -> None:
    """Print a line on standard error, unless its terminal or pipe is gone."""
    from shkobba_env.system.text import printable

    if sys.stderr:
        with suppress(OSError):
            print(printable(message), file=sys.stderr, flush=True)
