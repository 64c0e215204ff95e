"""CSV files that a spreadsheet opens as they are meant, with users' text kept as text."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_NAMED_ENTRIES = {"_ci95": ("low", "high"), "points": ("a", "b")}


def sheet(rows: Sequence[Mapping[str, Any]]) -> str:
    """The text of a file with the first row's columns. What a row lacks is left empty."""
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel misreads names that are not ASCII.
    csv.writer(text).writerow(map(_cell, rows[0]))
    cells = ([_cell(row.get(name)) for name in rows[0]] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return text.getvalue()


def flat_columns(data: dict[str, Any]) -> dict[str, Any]:
    """Nested data as flat columns, such as `margin_ci95_low` and `points_karta_a`."""
    return dict(_columns("", data))


def _columns(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        named = (entries for part, entries in _NAMED_ENTRIES.items() if part in name)
        value = dict(zip(next(named, range(1, len(value) + 1)), value, strict=True))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _columns(f"{name}_{key}" if name else key, item)
    else:
        yield name, value


def _cell(value: Any) -> Any:
    """A spreadsheet would take the text `=1+1` for a formula, and `007` for a number."""
    return f"'{value}" if isinstance(value, str) and not value[:1].isalpha() else value
