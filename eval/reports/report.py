"""A report's folder: the page, and the same results as JSON and CSV."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_env.system.files import check_folder, prepare_folder, replace_folder
from shkobba_env.system.locks import locked
from shkobba_eval.reports.page import page
from shkobba_eval.reports.sheets import flat_columns, sheet
from shkobba_eval.tournament.saved import RESULTS_FILE, RESUME_FILE
from shkobba_eval.tournament.summary import Summary

PAGE = "report.html"

_MANIFEST = ".shkobba-eval.json"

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


@contextmanager
def claimed_report(folder: Path, *, overwrite: bool) -> Iterator[None]:
    """Hold a report's folder, having made sure that writing there will lose nothing."""
    with ExitStack() as held:
        with attempt(f"write a report to {folder}"):
            folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(
                locked(folder, f"another command is writing the report in {folder}.")
            )
            prepare_report(folder, overwrite=overwrite)
        yield


def check_unedited(folder: Path) -> None:
    """Refuse now a report that `write_report` would refuse to replace."""
    with attempt(f"write a report to {folder}"):
        check_folder(folder, _FILES, earlier=_FILES, manifest=_MANIFEST)


def write_report(summary: Summary, folder: str | os.PathLike[str]) -> Path:
    """Write the report's files, and return the page's path.

    They replace an earlier report's, unless one has been edited. If one can't be written, all of
    those stay as they were.
    """
    folder = path_of(folder)
    files = {name: write(summary).encode(errors="replace") for name, write in _FILES.items()}
    with attempt(f"write a report to {folder}"):
        replace_folder(folder, files, earlier=_FILES, manifest=_MANIFEST)
    return folder / PAGE


def _sheet(summary: Summary, key: str) -> str:
    rows = summary.to_dict()[key]
    return sheet([flat_columns(row) | {"partial": summary.partial} for row in rows])
