"""Finding run folders, and reading what each has measured. A run may still be training."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import inf, isfinite
from pathlib import Path
from typing import Self, TypeAlias

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_eval.stats.intervals import Estimate
from shkobba_train.config.reading import CONFIG_FILE, load_config
from shkobba_train.config.schema import Config
from shkobba_train.migrations import logged_curves
from shkobba_train.storage.checkpoints import Header
from shkobba_train.storage.measurements import (
    CURVES_FILE,
    FinalDuel,
    Row,
    read_curves,
    read_results,
)
from shkobba_train.storage.run_folder import RunFolder, is_run, numbered_checkpoints, step_of

Curve: TypeAlias = list[tuple[Row, Estimate]]

DEEPEST = 4
"""How many folders down a run is looked for."""


@dataclass(frozen=True)
class StoredRun:
    folder: Path
    config: Config
    steps: int
    """The moves that its latest weights were trained on."""
    duels: dict[str, FinalDuel] | None
    """The final duels of those weights, by opponent, if they have been played."""
    curves: list[Row]
    faults: list[str]
    """Sentences about the files that could not be read."""
    digests: dict[str, str]
    precision: str | None
    """Both as in the run's mark."""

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
        duels = results.opponents if results and results.steps == steps else None
        mark = RunFolder(folder).mark
        with suppress(ShkobbaError, IndexError):  # An older mark has no digests.
            mark.digests = mark.digests or Header.read(checkpoints[0]).progress.digests
        return cls(folder, config, steps, duels, curves, faults, mark.digests, mark.precision)

    @property
    def is_finished(self) -> bool:
        return self.steps >= self.config.steps

    def opponents(self) -> list[str]:
        """The agents that it has a margin against."""
        evaluated = (tag.partition("/") for row in self.curves[-1:] for tag in row)
        names = [name for kind, _, name in evaluated if kind == "margin"]
        return list(dict.fromkeys([*(self.duels or ()), *names]))

    def margin(self, opponent: str) -> Estimate | None:
        """A finished run's margin: that of its final duel, or else of its last evaluation."""
        if not self.is_finished:
            return None
        if duel := (self.duels or {}).get(opponent):
            return Estimate(duel.margin, *duel.margin_ci95)
        ending = [margin for row, margin in self.curve(opponent) if row["moves"] == self.steps]
        return ending[-1] if ending else None

    def curve(self, opponent: str) -> Curve:
        """The evaluations against this opponent. An interval that was not logged is unbounded."""
        tags = {f"margin_low/{opponent}": -inf, f"margin_high/{opponent}": inf}
        return [
            (row, Estimate(margin, *(row.get(*each) for each in tags.items())))
            for row in self.curves
            if isfinite(margin := row.get(f"margin/{opponent}", inf))
        ]


def find_runs(path: Path, depth: int = DEEPEST) -> Iterator[Path]:
    """The path if it is a run, or else the runs inside it."""
    with attempt(f"read {path}"):
        if (path / CONFIG_FILE).exists() and is_run(path):
            yield path
        elif depth:
            for inner in sorted(path.iterdir()):
                if inner.is_dir() and not inner.name.startswith("."):
                    yield from find_runs(inner, depth - 1)
