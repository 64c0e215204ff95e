"""Running `shkobba` in tests."""

import io
import resource
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import NamedTuple

import pytest

from shkobba_app.cli import main

SHKOBBA = [sys.executable, "-m", "shkobba_app"]
"""The command, for a process of its own."""


class Run(NamedTuple):
    status: int
    out: str
    err: str


def shkobba(*arguments):
    """Run the command in this process. Anything that would be a traceback fails the test."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as ending:
        main([str(argument) for argument in arguments])
    return Run(ending.value.code or 0, out.getvalue(), err.getvalue())


@contextmanager
def disk_with_room_for(size):
    """No file can grow past this many bytes, as if the disk were then full."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
