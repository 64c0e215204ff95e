"""What a run has measured: its evaluations in `curves.csv`, and final duels in `results.json`."""

import csv
import json
import logging
from collections.abc import Mapping
from math import isfinite
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.files import newest
from shkobba_env.system.text import decode
from shkobba_eval.reports.sheets import sheet
from shkobba_train.migrations import logged_curves
from shkobba_train.storage.run_folder import put_aside, write_whole

CURVES_FILE, CURVES_VERSION = "curves.csv", 1
RESULTS_FILE, RESULTS_VERSION = "results.json", 1

Row: TypeAlias = dict[str, float]
"""`step`, `moves`, `seconds` and `simulated_moves`, and the figures by their TensorBoard tags."""

_PLACE = ("step", "moves", "seconds", "simulated_moves")

_log = logging.getLogger(__name__)


class Curves:
    """The rows of a run that is training. The file is written whole, before each checkpoint."""

    def __init__(self, folder: Path, moves: int) -> None:
        """Take up the rows that the run had after this many moves."""
        self._path = folder / CURVES_FILE
        try:
            rows = read_curves(folder) if self._path.exists() else None
        except ShkobbaError as error:
            _log.warning("%s It is now %s.", error, put_aside(newest(self._path)).name)
            rows = None
        rows = (logged_curves(folder) if moves else []) if rows is None else rows
        self._rows = [row for row in rows if row["moves"] <= moves]

    def add(self, step: int, moves: int, place: Row, figures: Mapping[str, float]) -> None:
        """Add an evaluation. A second of the same weights goes into the row of the first."""
        rounded = {tag: float(f"{value:.7g}") for tag, value in figures.items() if isfinite(value)}
        if self._rows and self._rows[-1]["moves"] == moves:
            self._rows[-1] = self._rows[-1] | rounded
            return
        if self._rows and self._rows[-1]["step"] >= step:  # The pace has changed on resuming.
            step = moves
        self._rows.append({"step": step, "moves": moves, **place, **rounded})

    def until(self, moves: int) -> list[Row]:
        return [row for row in list(self._rows) if row["moves"] <= moves]

    def write(self) -> None:
        if rows := [row | {"version": CURVES_VERSION} for row in as_table(list(self._rows))]:
            write_whole(self._path, sheet(rows, marked=False).encode(errors="replace"))


def as_table(rows: list[Row]) -> list[dict[str, float | None]]:
    """The rows, each with every column."""
    tags = {tag for row in rows for tag in row}
    columns = [*(name for name in _PLACE if name in tags), *sorted(tags - {*_PLACE})]
    return [{name: row.get(name) for name in columns} for row in rows]


def read_curves(folder: Path) -> list[Row]:
    path = newest(folder / CURVES_FILE)
    with attempt(f"read {path}"), path.open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = [_row(cells) for cells in csv.DictReader(file) if any(cells.values())]
        except (ValueError, LookupError, TypeError, OverflowError, csv.Error):
            rows = []
    if not rows:
        raise ShkobbaError(f"{path} does not hold curves that this Shkobba can read.")
    return sorted(rows, key=lambda row: row["step"])


def _row(cells: dict[str, str]) -> Row:
    row = {name.removeprefix("'"): float(text) for name, text in cells.items() if name and text}
    if row.pop("version") > CURVES_VERSION or None in cells or not isfinite(row["seconds"]):
        raise ValueError
    counts = ["step", "moves", *row.keys() & {"simulated_moves"}]
    return row | {name: int(row[name]) for name in counts}


class FinalDuel(BaseModel):
    games: int
    margin: FiniteFloat
    margin_ci95: tuple[FiniteFloat, FiniteFloat]
    fingerprint: str | None = None


class Results(BaseModel):
    """What is read back of the file. `steps` says which weights played."""

    version: Annotated[int, Field(le=RESULTS_VERSION)]
    steps: int
    opponents: dict[str, FinalDuel]


def write_results(folder: Path, data: Mapping[str, Any]) -> None:
    """Replace the run's earlier results. Any other file of that name is kept under another."""
    path = folder / RESULTS_FILE
    try:
        read_results(folder)
    except ShkobbaError as error:
        _log.warning("%s It is now %s.", error, put_aside(newest(path)).name)
    write_whole(path, json.dumps(data, indent=2).encode() + b"\n")


def read_results(folder: Path) -> Results | None:
    """The results, or None if the run has not played its final duels."""
    path = newest(folder / RESULTS_FILE)
    if not path.exists():
        return None
    with attempt(f"read {path}"):
        try:
            return Results.model_validate_json(decode(path.read_bytes(), str(path)))
        except ValidationError:
            raise ShkobbaError(
                f"{path} does not hold results that this Shkobba can read."
            ) from None
