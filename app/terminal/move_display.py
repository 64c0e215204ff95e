"""Cards, moves and hints for people in a terminal."""

from collections.abc import Sequence

from rich.console import Group
from rich.table import Column, Table

from shkobba_agents.hints.ratings import RatedMove
from shkobba_agents.hints.reasons import REASONS
from shkobba_env.formats.notation import Move
from shkobba_env.rules import Rules
from shkobba_eval.display.terminal import coloured, table


def hint_tables(rated: Sequence[RatedMove], rules: Rules) -> Group:
    """The moves with their figures, and then with their reasons."""
    rows = table("move", "to type", "probability", "value", left=2)
    for each in rated:
        points = "" if each.value is None else f"{each.value:+.2f}"
        shown = coloured(each.move.pretty(rules))
        rows.add_row(shown, str(each.move), f"{each.probability:.1%}", points)
    explained = [(each.move, each.reasons, each.sweep_chance) for each in rated]
    return Group(rows, reason_list(explained, rules))


def reason_list(explained: Sequence[tuple[Move, list[str], float]], rules: Rules) -> Table:
    """Moves with their reasons and their chance of leaving a shkobba, in words."""
    rows = Table(Column(), Column(), box=None, show_header=False)
    for move, reasons, sweep_chance in explained:
        chance = "for certain" if sweep_chance == 1 else f"{sweep_chance:.0%} chance"
        words = REASONS | {"leaves_sweep": f"{REASONS['leaves_sweep']} ({chance})"}
        if reasons:
            rows.add_row(coloured(move.pretty(rules)), ", ".join(words[code] for code in reasons))
    return rows
