"""Running `shkobba` in tests."""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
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
