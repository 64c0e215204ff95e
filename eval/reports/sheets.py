"""CSV files that a spreadsheet opens as they are meant, with users' text kept as text."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any


def sheet(rows: Sequence[Mapping[str, Any]], *, marked: bool = True) -> str:
    """The text of a file with the first row's columns. What a row lacks is left empty.

    Without a byte-order mark, Excel misreads names that are not ASCII. With one, Python's `csv`
    misreads the first heading.
    """
    text = io.StringIO()
    text.write("\ufeff" * marked)
    csv.writer(text).writerow(map(_cell, rows[0]))
    cells = ([_cell(row.get(name)) for name in rows[0]] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(cells)
    return text.getvalue()


def _cell(value: Any) -> Any:
    """A spreadsheet would take the text `=1+1` for a formula, and `007` for a number."""
    return f"'{value}" if isinstance(value, str) and not value[:1].isalpha() else value
