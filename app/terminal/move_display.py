"""Cards, moves and hints for people in a terminal."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from shkobba_agents.hints import RatedMove
from shkobba_app.terminal.console import table
from shkobba_env.rules import Rules


def coloured(text: str, style: str = "") -> Text:
    """Text with its diamonds and hearts in red."""
    shown = Text(text, style)
    shown.highlight_regex(r"\w[♦♥]", "red")
    return shown


def hint_table(rated: Sequence[RatedMove], rules: Rules) -> Table:
    rows = table("move", "to type", "probability", "value", left=2)
    for move, probability, value in rated:
        points = "" if value is None else f"{value:+.2f}"
        rows.add_row(coloured(move.pretty(rules)), str(move), f"{probability:.1%}", points)
    return rows
