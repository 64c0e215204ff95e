"""Lines and tables as HTML, for a notebook. Its own theme styles the tables."""

from collections.abc import Iterable, Sequence
from html import escape

from shkobba_eval.display.tables import Line, Part, Table

_STYLES = {
    "faint": "opacity:.7",
    "strong": "font-weight:bold",
    "warning": "color:#c76a1d",
    "gain": "color:#2f7fc9",
    "loss": "color:#c76a1d",
    "command": "font-family:monospace",
}


def as_html(parts: Iterable[Part]) -> str:
    drawn = (_element("p", part) if isinstance(part, Line) else _table(part) for part in parts)
    # Without these classes, a name between dollar signs would be typeset as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(drawn)}</div>'


def _table(table: Table) -> str:
    def row(cells: Sequence[Line], tag: str, style: str = "") -> str:
        sides = ["left"] * table.labels + ["right"] * len(cells)
        drawn = (_element(tag, *each) for each in zip(cells, sides, strict=False))
        return f'<tr style="{style}">{"".join(drawn)}</tr>'

    if not table.columns:
        return ""
    headings, *rows = table.grid()
    body = (row(r, "td", _STYLES["strong"] * (n in table.strong_rows)) for n, r in enumerate(rows))
    contents = f"<thead>{row(headings, 'th')}</thead><tbody>{''.join(body)}</tbody>"
    return f'<table style="margin-block:1em">{contents}</table>'


def _element(tag: str, line: Line, side: str = "left") -> str:
    style = f"text-align:{side};white-space:pre-line;{_STYLES.get(line.tone, '')}"
    return f'<{tag} style="{style}">{escape(line.text)}</{tag}>'
