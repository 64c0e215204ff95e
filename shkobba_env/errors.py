"""The errors that a user's input can cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class ShkobbaError(ValueError):
    """A mistake in what the user gave. The message names the cause, and nothing has changed."""


class IllegalMoveError(ShkobbaError):
    """A move or an action that the rules don't allow now."""


@contextmanager
def attempt(action: str, advice: str = "") -> Iterator[None]:
    """Word an OSError for the user, as in "cannot write a.txt: No space left on device."."""
    try:
        yield
    except OSError as error:
        raise ShkobbaError(f"cannot {action}: {reason_for(error)}. {advice}".strip()) from error


def reason_for(error: Exception) -> str:
    """What went wrong, without an OSError's number and file name."""
    return getattr(error, "strerror", None) or str(error)
