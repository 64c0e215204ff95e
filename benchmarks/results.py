"""Taking the figures of some rows of the benchmark."""

import platform
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks.process import Figures, measure_apart
from benchmarks.rows import NAMES, ROWS, Figure, Row
from shkobba_env.errors import ShkobbaError
from shkobba_env.machine import usable_cores

_LIBRARIES = ("shkobba", "numba", "torch", "pettingzoo", "open-spiel", "sb3-contrib", "pgx", "jax")


@dataclass(frozen=True)
class Result:
    """A figure that could not be taken is None, and the note says why."""

    row: Row
    ours: float | None
    peer: float | None = None
    note: str | None = None

    @property
    def ratio(self) -> float | None:
        return None if self.ours is None or self.peer is None else self.ours / self.peer

    def to_dict(self) -> dict[str, Any]:
        row = self.row
        return {
            "name": row.name,
            "work": row.ours.label,
            "unit": row.unit,
            "figure": self.ours,
            "peer": row.peer.label if row.peer else None,
            "peer_figure": self.peer,
            "ratio": self.ratio,
            "note": self.note,
        }


def chosen_rows(names: Sequence[str]) -> list[Row]:
    """The rows of these names, or all of them. Raises if one cannot run."""
    for name in names:
        if name not in NAMES:
            raise ShkobbaError(f'there is no row "{name}". The rows are: {", ".join(NAMES)}.')
    rows = [row for row in ROWS if not names or row.name in names]
    if lacking := {row.name: row.needs for row in rows if row.needs and not find_spec(row.needs)}:
        modules = ", ".join(sorted(set(lacking.values())))
        plain = " ".join(dict.fromkeys(row.name for row in ROWS if not row.needs))
        raise ShkobbaError(
            f'the "bench" extra is not installed: {modules} cannot be imported.\n'
            'In the project\'s folder, run: pip install -c constraints.txt -e ".[bench]"\n'
            f"These rows run without it: {plain}"
        )
    return rows


def results_of(rows: Sequence[Row], seconds: float, tell: Callable[[str], None]) -> list[Result]:
    """Measure the rows, each function once. `tell` gets a line before each measurement."""
    taken: dict[str, Figures] = {}

    def figures_with(figure: Figure) -> Figures:
        if figure.cores > len(usable_cores()):
            return {figure.key: None, "note": f"this needs {figure.cores} cores."}
        if figure.optional and not find_spec(figure.optional):
            return {figure.key: None, "note": f"its peer needs: pip install {figure.optional}"}
        if figure.function not in taken:
            tell(f"Measuring: {figure.label}")
            taken[figure.function] = measure_apart(figure.function, seconds, figure.cores)
        return taken[figure.function]

    results = []
    for row in rows:
        ours = figures_with(row.ours)
        peer = figures_with(row.peer) if row.peer else {}
        figures = ours[row.ours.key], peer[row.peer.key] if row.peer else None
        results.append(Result(row, *figures, ours.get("note") or peer.get("note")))
    return results


def machine() -> dict[str, str]:
    processor = platform.processor() or platform.machine()
    with suppress(OSError):
        if model := re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()):
            processor = model[1]
    facts = {
        "CPU": processor,
        "cores": str(len(usable_cores())),
        "Python": platform.python_version(),
    }
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            facts[library] = version(library)
    return facts
