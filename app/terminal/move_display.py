"""Cards, moves and hints for people in a terminal."""

from collections.abc import Sequence

from rich.console import Group
from rich.table import Column, Table
from rich.text import Text

from shkobba_agents.hints.ratings import RatedMove
from shkobba_agents.hints.reasons import REASONS
from shkobba_app.terminal.console import table
from shkobba_env.rules import Rules


def coloured(text: str, style: str = "") -> Text:
    """Text with its diamonds and hearts in red."""
    shown = Text(text, style)
    shown.highlight_regex(r"\w[♦♥]", "red")
    return shown


def hint_tables(rated: Sequence[RatedMove], rules: Rules) -> Group:
    """The moves with their figures, and then with their reasons."""
    rows = table("move", "to type", "probability", "value", left=2)
    for each in rated:
        points = "" if each.value is None else f"{each.value:+.2f}"
        shown = coloured(each.move.pretty(rules))
        rows.add_row(shown, str(each.move), f"{each.probability:.1%}", points)
    return Group(rows, reason_list(rated, rules))


def reason_list(rated: Sequence[RatedMove], rules: Rules) -> Table:
    """Each move that has reasons, with them in words."""
    rows = Table(Column(), Column(), box=None, show_header=False)
    for each in rated:
        if each.reasons:
            rows.add_row(coloured(each.move.pretty(rules)), _in_words(each))
    return rows


def _in_words(rated: RatedMove) -> str:
    chance = "for certain" if rated.sweep_chance == 1 else f"{rated.sweep_chance:.0%} chance"
    words = REASONS | {"leaves_sweep": f"{REASONS['leaves_sweep']} ({chance})"}
    return ", ".join(words[code] for code in rated.reasons)
