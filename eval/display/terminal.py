"""Writing to the terminal. Results go to standard output, and progress to standard error."""

import os
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from shkobba_env.system.shell import quoted
from shkobba_env.system.text import printable
from shkobba_eval.display.narrow_tables import NARROWEST, WholeNumbersTable
from shkobba_eval.display.tables import Line, Part, Table

_STYLES = {"faint": "dim", "strong": "bold", "warning": "yellow", "gain": "green", "loss": "red"}


def console(*, stderr: bool = False) -> Console:
    """A console on which a string is only text. Style it with `rich.text.Text`."""
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if made.width < NARROWEST and not stderr:
        made.width = NARROWEST
    return made


def pasteable(*words: str | os.PathLike[str]) -> str:
    """A command, a spec or a path, quoted for this system's shell. Print it without wrapping."""
    return printable(quoted(*words))


def coloured(text: str, style: str = "") -> Text:
    """Text with its diamonds and hearts in red."""
    shown = Text(printable(text), style)
    shown.highlight_regex(r"\w[♦♥]", "red")
    return shown


def table(*headings: str, left: int = 1) -> WholeNumbersTable:
    """A table whose first `left` columns are text. The others are numbers, set to the right."""
    return WholeNumbersTable(list(map(printable, headings)), left)


def draw(parts: Iterable[Part], terminal: Console) -> None:
    for part in parts:
        if isinstance(part, Line):
            terminal.print(_text(part), soft_wrap=part.tone == "command")
        elif part.columns:
            terminal.print(_table(part))


def _text(line: Line) -> Text:
    return coloured(line.text, _STYLES.get(line.tone, ""))


def _table(described: Table) -> WholeNumbersTable:
    headings, *rows = described.grid()
    drawn = table(*(heading.text for heading in headings), left=described.labels)
    for place, row in enumerate(rows):
        style = "bold" if place in described.strong_rows else None
        is_tall = any("\n" in cell.text for cell in row[: described.labels])
        drawn.add_row(*map(_text, row), style=style, end_section=is_tall)
    return drawn
