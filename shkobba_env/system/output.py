"""Keeping what users' code prints out of a command's results."""

import ctypes
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from typing import TextIO


@contextmanager
def prints_to_stderr() -> Iterator[TextIO]:
    """Send all that Python, native code or a child process prints to standard error.

    Results can still be written, to the stream that this yields.
    """
    results = sys.stdout
    with ExitStack() as stack:
        if sys.__stdout__:
            _flush()
            original = os.dup(1)
            stack.callback(os.close, original)
            stack.callback(os.dup2, original, 1)
            stack.callback(_flush)
            give_up_stdout()
            if results is sys.__stdout__:
                binary = open(original, "wb", closefd=False)  # noqa: SIM115
                copy = io.TextIOWrapper(binary, results.encoding, results.errors)
                results = stack.enter_context(copy)
        stack.enter_context(redirect_stdout(sys.stderr))
        yield results


def give_up_stdout() -> None:
    """Send standard output to standard error for good, as a worker process does."""
    os.dup2(2 if sys.__stderr__ else os.open(os.devnull, os.O_WRONLY), 1)


def _flush() -> None:
    """Python and C each buffer their output, and it goes wherever the stream points by then."""
    if sys.__stdout__:
        sys.__stdout__.flush()
    with suppress(OSError):
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
