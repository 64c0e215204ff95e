"""Writing to the terminal. Results go to standard output, and progress to standard error."""

import re

from rich import box
from rich.console import Console
from rich.table import Table

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def console(*, stderr: bool = False) -> Console:
    """A console on which a string is only text. Style it with `rich.text.Text`."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def printable(text: str) -> str:
    """Users' text, with whatever would steer a terminal spelt out."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def table(*headings: str, left: int = 1) -> Table:
    """The first columns are set to the left, and the rest to the right. Nothing is cut short."""
    rows = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, heading in enumerate(map(printable, headings)):
        rows.add_column(heading, justify="left" if index < left else "right", overflow="fold")
    return rows
