"""Finding run folders, and reading what each has measured. A run may still be training."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain
from math import inf, isfinite, nan
from pathlib import Path
from typing import Self, TypeAlias

from shkobba_agents.loading.recipes import fingerprint
from shkobba_agents.loading.specs import NAMED_AGENTS
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.json_input import located, open_text
from shkobba_env.system.files import newest
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.config.reading import CONFIG_FILE, load_config
from shkobba_train.config.schema import Config
from shkobba_train.migrations import current_opponent, logged_curves
from shkobba_train.storage.checkpoints import Header
from shkobba_train.storage.measurements import (
    CURVES_FILE,
    FinalDuel,
    Row,
    read_curves,
    read_results,
)
from shkobba_train.storage.run_folder import (
    MARK_FILE,
    Mark,
    RunFolder,
    is_run,
    numbered_checkpoints,
    step_of,
)
from shkobba_train.storage.sources import Digests, current_digests

Curve: TypeAlias = list[tuple[Row, Estimate]]

DEEPEST = 4
"""How many folders down a run is looked for."""

_FIGURE = re.compile(r"step|seed|seconds|(simulated_)?moves|exploitability|margin(_low|_high)?/.+")


@dataclass(frozen=True)
class MeasuredRun:
    """What a run has measured, be it ours or another program's.

    An opponent is known by its fingerprint, or where none can be found, by its name.
    """

    folder: Path
    seed: int
    steps: int
    """The moves that its latest weights were trained on."""
    curves: list[Row]
    evaluated: dict[str, str]
    """The opponent behind each name in the curves."""
    duels: dict[str, FinalDuel] | None
    """The final duels of those weights, by name, if they have been played."""

    @property
    def is_finished(self) -> bool:
        return True

    def opponents(self) -> dict[str, str]:
        """The name of each opponent that it has a margin against."""
        tags = {tag for row in self.curves[-1:] for tag in row}
        names = {each: name for name, each in self.evaluated.items() if f"margin/{name}" in tags}
        return {duel.fingerprint or name: name for name, duel in (self.duels or {}).items()} | names

    def duel(self, opponent: str) -> Estimate | None:
        duels = (d for name, d in (self.duels or {}).items() if (d.fingerprint or name) == opponent)
        return next((Estimate(each.margin, *each.margin_ci95) for each in duels), None)

    def last_evaluation(self, opponent: str) -> tuple[Row, Estimate]:
        """That of the latest weights. It is empty, with a margin of NaN, if there is none."""
        ending = (each for each in self.curve(opponent) if each[0]["moves"] == self.steps)
        return next(ending, ({}, Estimate(nan, -inf, inf)))

    def curve(self, opponent: str) -> Curve:
        """The evaluations that have a margin against this opponent, or an exploitability."""
        names, curve = [name for name, each in self.evaluated.items() if each == opponent], []
        for row in self.curves:
            name = next((name for name in names if f"margin/{name}" in row), None)
            if name or "exploitability" in row:
                tags = {"margin": nan, "margin_low": -inf, "margin_high": inf}
                curve.append((row, Estimate(*(row.get(f"{t}/{name}", tags[t]) for t in tags))))
        return curve


@dataclass(frozen=True)
class StoredRun(MeasuredRun):
    config: Config
    mark: Mark
    digests: Digests
    faults: list[str]
    """Sentences about the files that could not be read."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        config, faults, results, curves = load_config(folder / CONFIG_FILE), [], None, None
        try:
            results = read_results(folder)
        except ShkobbaError as error:
            faults.append(str(error))
        try:
            curves = read_curves(folder) if (folder / CURVES_FILE).exists() else None
        except ShkobbaError as error:
            faults.append(f"{error} Its TensorBoard log is read instead.")
        if curves is None:
            curves = logged_curves(folder)
        # The curves may be ahead of the checkpoints, and either may have been deleted.
        checkpoints = numbered_checkpoints(folder)
        saved = [*map(step_of, checkpoints), results.steps if results else 0]
        steps = max(saved) or max((int(row["moves"]) for row in curves), default=0)
        mark = RunFolder(folder).mark
        with suppress(ShkobbaError, IndexError):  # An older mark has no digests.
            mark.digests = mark.digests or Header.read(checkpoints[0]).progress.digests
        digests = current_digests(mark.digests, config)
        version = config.version if (folder / MARK_FILE).exists() else 0

        def identity(stored_name: str) -> str:
            name = current_opponent(stored_name, version)
            return digests.get(name) or _identity_of(name)

        duels = None
        if results and results.steps == steps:
            duels = {
                current_opponent(name, version): duel.model_copy(
                    update={"fingerprint": duel.fingerprint or identity(name)}
                )
                for name, duel in results.opponents.items()
            }
        evaluated = {name: identity(name) for name in _evaluated(curves)}
        return cls(
            folder, config.seed, steps, curves, evaluated, duels, config, mark, digests, faults
        )

    @property
    def is_finished(self) -> bool:
        return self.steps >= self.config.steps

    def opponents(self) -> dict[str, str]:
        met = super().opponents().items()
        return {each: current_opponent(name, self.config.version) for each, name in met}


def read_outside(path: Path) -> list[MeasuredRun]:
    """The runs in another program's curves: one for each `seed`, or else one in all."""
    numbered = re.fullmatch(r"seed-([0-9]{1,18})", path.parent.name)
    by_seed: dict[int, list[Row]] = {}
    with open_text(path) as file, located(str(path)):
        delimiter = max(",;\t", key=(header := file.readline()).count)
        lines = csv.DictReader(chain([header], file), delimiter=delimiter, skipinitialspace=True)
        try:
            for row in filter(None, (_figures(cells, delimiter) for cells in lines)):
                row["step"] = moves = row.setdefault("moves", row.get("step", nan))
                seed = int(row.pop("seed", int(numbered[1]) if numbered else 0))
                by_seed.setdefault(seed, []).append({"simulated_moves": int(moves)} | row)
        except (ValueError, csv.Error):
            raise ShkobbaError(
                f"line {lines.line_num} needs a number under `moves`, and numbers for its figures."
            ) from None
        tags = {tag for rows in by_seed.values() for row in rows for tag in row}
        if not any(tag == "exploitability" or tag.startswith("margin/") for tag in tags):
            raise ShkobbaError(
                "curves need the column `moves`, and `exploitability` or `margin/OPPONENT`, "
                "named in the first line."
            )
    runs = []
    for seed, rows in by_seed.items():
        rows.sort(key=lambda row: row["moves"])
        if len({row["moves"] for row in rows}) < len(rows):
            raise ShkobbaError(f"{path} repeats a number of moves. Give each run its own `seed`.")
        evaluated = {name: _identity_of(name) for name in _evaluated(rows)}
        runs.append(MeasuredRun(path, seed, int(rows[-1]["moves"]), rows, evaluated, None))
    return runs


def find_runs(path: Path, depth: int = DEEPEST) -> Iterator[Path]:
    """The path if it is a run, or else the runs inside it. Another program's is its CSV file."""
    with attempt(f"read {path}"):
        if (path / CONFIG_FILE).exists() and is_run(path):
            yield path
            return
        if (path / CURVES_FILE).is_file() and not is_run(path):
            yield newest(path / CURVES_FILE)
        for inner in sorted(path.iterdir()) if depth else ():
            if inner.is_dir() and not inner.name.startswith("."):
                yield from find_runs(inner, depth - 1)


def _figures(cells: dict[str, str], delimiter: str) -> Row:
    """A spreadsheet parts its cells by semicolons where the comma is the decimal sign."""
    row = {}
    for heading, text in cells.items():
        kind, slash, opponent = (heading or "").strip().partition("/")
        name = kind.lower() + slash + opponent
        if _FIGURE.fullmatch(name) and text not in (None, "", "NA"):
            row[name] = float(text.replace(",", ".") if delimiter == ";" else text)
    return {name: figure for name, figure in row.items() if isfinite(figure)}


def _evaluated(curves: Iterable[Row]) -> list[str]:
    tags = {tag: None for row in curves for tag in row if tag.startswith("margin/")}
    return [tag.removeprefix("margin/") for tag in tags]


@cache
def _identity_of(name: str) -> str:
    """Only a baseline or a level is known by its name. A file may have changed since."""
    with suppress(ShkobbaError):
        if name.partition(":")[0].strip().lower() in NAMED_AGENTS:
            return fingerprint(name)
    return name
