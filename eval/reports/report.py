"""A report's folder: the page, and the same results as JSON and CSV."""

import json
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_eval.files import prepare_folder, replace_files
from shkobba_eval.reports.page import page
from shkobba_eval.reports.sheets import flat_columns, sheet
from shkobba_eval.tournament.saved import RESULTS_FILE, RESUME_FILE
from shkobba_eval.tournament.summary import Summary

PAGE = "report.html"

_FILES: dict[str, Callable[[Summary], str]] = {
    RESUME_FILE: lambda summary: summary.saved.to_json() if summary.saved else "",
    RESULTS_FILE: lambda summary: f"{json.dumps(summary.to_dict(), indent=2)}\n",
    "standings.csv": lambda summary: _sheet(summary, "standings"),
    "pairings.csv": lambda summary: _sheet(summary, "pairings"),
    PAGE: page,
}


def prepare_report(
    folder: str | os.PathLike[str], *, overwrite: bool = False, names: Iterable[str] = _FILES
) -> None:
    """Make sure, before any game is played, that a report can be written and loses nothing."""
    folder = path_of(folder)
    with attempt(f"write a report to {folder}"):
        prepare_folder(folder)
    if not overwrite and (taken := [name for name in names if (folder / name).exists()]):
        raise ShkobbaError(f"{folder / taken[-1]} exists. Name another folder, or add --overwrite.")


def write_report(summary: Summary, folder: str | os.PathLike[str]) -> Path:
    """Write the report's files, and return the page's path.

    They replace an earlier report's. If one can't be written, all of those stay as they were.
    """
    folder = path_of(folder)
    texts = {folder / name: write(summary) for name, write in _FILES.items()}
    with attempt(f"write a report to {folder}"):
        folder.mkdir(parents=True, exist_ok=True)
        replace_files({path: text.encode(errors="replace") for path, text in texts.items()})
    return folder / PAGE


def _sheet(summary: Summary, key: str) -> str:
    rows = summary.to_dict()[key]
    return sheet([flat_columns(row) | {"partial": summary.partial} for row in rows])
