"""A report's folder: the page, and the same results as JSON and CSV."""

import csv
import io
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_eval.files import prepare_folder, replace_files, users_path
from shkobba_eval.reports.page import page
from shkobba_eval.tournament.summary import Summary

PAGE = "report.html"

_FILES: dict[str, Callable[[Summary], str]] = {
    "results.json": lambda summary: f"{json.dumps(summary.to_dict(), indent=2)}\n",
    "standings.csv": lambda summary: _sheet(summary, "standings"),
    "pairings.csv": lambda summary: _sheet(summary, "pairings"),
    PAGE: page,
}
_NAMED_ENTRIES = {"_ci95": ("low", "high"), "points": ("a", "b")}


def prepare_report(folder: str | os.PathLike[str], *, overwrite: bool = False) -> None:
    """Make sure, before any game is played, that a report can be written and loses nothing."""
    folder = users_path(folder)
    with attempt(f"write a report to {folder}"):
        prepare_folder(folder)
    if not overwrite and (taken := [name for name in _FILES if (folder / name).exists()]):
        raise ShkobbaError(f"{folder / taken[-1]} exists. Name another folder, or add --overwrite.")


def write_report(summary: Summary, folder: str | os.PathLike[str]) -> Path:
    """Write the report's four files, and return the page's path.

    They replace an earlier report's. If one can't be written, all of those stay as they were.
    """
    folder = users_path(folder)
    texts = {folder / name: write(summary) for name, write in _FILES.items()}
    with attempt(f"write a report to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        replace_files({path: text.encode(errors="replace") for path, text in texts.items()})
    return folder / PAGE


def _sheet(summary: Summary, key: str) -> str:
    rows = [
        dict(_columns("", row)) | {"partial": summary.partial} for row in summary.to_dict()[key]
    ]
    text = io.StringIO()
    text.write("\ufeff")  # Without this mark, Excel misreads names that are not ASCII.
    writer = csv.DictWriter(text, list(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    csv.writer(text).writerow(writer.fieldnames)
    writer.writerows(rows)
    return text.getvalue()


def _columns(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Nested data as flat columns, such as `margin_ci95_low` and `points_karta_a`."""
    if isinstance(value, list):
        named = (entries for part, entries in _NAMED_ENTRIES.items() if part in name)
        value = dict(zip(next(named, range(1, len(value) + 1)), value, strict=True))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _columns(f"{name}_{key}" if name else key, item)
    else:
        yield name, _as_text(value) if isinstance(value, str) else value


def _as_text(text: str) -> str:
    """A spreadsheet would take `=1+1` for a formula, and `007` for a number."""
    return text if text[:1].isalpha() else f"'{text}"
