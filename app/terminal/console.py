"""Writing to the terminal. Results go to standard output, and progress to standard error."""

import os
import re
import shlex
import subprocess

from rich.console import Console
from rich.table import Table

from shkobba_app.terminal.tables import NARROWEST, WholeNumbersTable

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    """A console on which a string is only text. Style it with `rich.text.Text`."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if made.width < NARROWEST and not stderr:
        made.width = NARROWEST
    return made


def printable(text: str) -> str:
    """Users' text, with whatever would steer a terminal spelt out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def pasteable(*words: str | os.PathLike[str]) -> str:
    """A command, a spec or a path, quoted for this system's shell. Print it without wrapping."""
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return printable(join(map(_as_argument, words)))


def _as_argument(word: str | os.PathLike[str]) -> str:
    """A path must not pass for an option."""
    text = os.fspath(word)
    return f".{os.sep}{text}" if isinstance(word, os.PathLike) and text[:1] == "-" else text


def table(*headings: str, left: int = 1) -> Table:
    """A table whose first `left` columns are text. The others are numbers, set to the right."""
    return WholeNumbersTable(list(map(printable, headings)), left)
