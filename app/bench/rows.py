"""The benchmark's rows: what is measured, beside what, and against which target."""

import platform
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_app.bench.process import Figures, measure_apart

_PLAYING, _TRAINING = "shkobba_app.bench.playing", "shkobba_app.bench.training"
_LIBRARIES = ("shkobba", "numba", "torch", "pettingzoo", "open-spiel", "sb3-contrib")


class Figure(NamedTuple):
    """One of the figures that a function returns. Each function runs once, in a new process."""

    label: str
    function: str
    key: str = "speed"
    cores: int = 1


class Row(NamedTuple):
    """The target is for the ratio to the peer, or for our own figure where there is no peer."""

    name: str
    unit: str
    ours: Figure
    peer: Figure | None
    target: float
    at_least: bool = True
    needs: str | None = None  # a module of the `bench` extra


_PPO = Figure("PPO, one worker", f"{_TRAINING}:one_worker")

ROWS = (
    Row(
        "batch",
        "moves/s",
        Figure("BatchEnv.step", f"{_PLAYING}:batch_env"),
        Figure("OpenSpiel's leduc_poker", f"{_PLAYING}:leduc_poker"),
        target=10,
        needs="pyspiel",
    ),
    *(
        Row(
            "scaling",
            unit,
            Figure("10,240 games", f"{_PLAYING}:batch_costs", f"large_{cost}"),
            Figure("1,024 games", f"{_PLAYING}:batch_costs", f"small_{cost}"),
            target=12,
            at_least=False,
        )
        for cost, unit in (("time", "ms a step"), ("memory", "MB"))
    ),
    Row(
        "pettingzoo",
        "moves/s",
        Figure("PettingZoo loop", f"{_PLAYING}:aec_env"),
        Figure("PettingZoo's tic-tac-toe", f"{_PLAYING}:tic_tac_toe"),
        target=3,
        needs="pygame",
    ),
    Row(
        "start",
        "s",
        Figure("Import to first move", f"{_PLAYING}:first_move", "seconds"),
        None,
        target=1.5,
        at_least=False,
    ),
    Row(
        "ismcts",
        "simulations/s",
        Figure("ISMCTS", f"{_PLAYING}:ismcts"),
        Figure("OpenSpiel's ISMCTS on hearts", f"{_PLAYING}:hearts_ismcts"),
        target=5,
        needs="pyspiel",
    ),
    Row(
        "ppo",
        "moves/s",
        _PPO,
        Figure("sb3-contrib's MaskablePPO", f"{_TRAINING}:maskable_ppo"),
        target=25,
        needs="sb3_contrib",
    ),
    Row(
        "workers",
        "moves/s",
        Figure("PPO, two workers", f"{_TRAINING}:two_workers", cores=2),
        _PPO,
        target=1.7,
    ),
    Row(
        "learning",
        "s",
        Figure("Training to +0.30 against counter", f"{_TRAINING}:time_to_margin", "seconds"),
        None,
        target=30,
        at_least=False,
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's peak", f"{_TRAINING}:quickstart_memory", "peak"),
        None,
        target=1500,
        at_least=False,
        needs="psutil",
    ),
    Row(
        "memory",
        "MB",
        Figure("Quickstart's last quarter", f"{_TRAINING}:quickstart_memory", "late"),
        Figure("its second quarter", f"{_TRAINING}:quickstart_memory", "early"),
        target=1.1,
        at_least=False,
        needs="psutil",
    ),
)
NAMES = tuple(dict.fromkeys(row.name for row in ROWS))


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

    @property
    def met(self) -> bool | None:
        value = self.ratio if self.row.peer else self.ours
        if value is None:
            return None
        return value >= self.row.target if self.row.at_least else value <= self.row.target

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
            "at_least" if row.at_least else "at_most": row.target,
            "met": self.met,
            "note": self.note,
        }


def chosen_rows(names: Sequence[str]) -> list[Row]:
    """The rows of these names, or all of them. Raises if one cannot run."""
    from shkobba_env.errors import ShkobbaError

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
            f"These rows run without it: shkobba bench {plain}"
        )
    return rows


def results_of(rows: Sequence[Row], seconds: float, tell: Callable[[str], None]) -> list[Result]:
    from shkobba_env.machine import usable_cores

    taken: dict[str, Figures] = {}

    def figures_with(figure: Figure) -> Figures:
        if figure.cores > len(usable_cores()):
            return {figure.key: None, "note": f"this needs {figure.cores} cores."}
        if figure.function not in taken:
            tell(f"Measuring: {figure.label}")
            taken[figure.function] = measure_apart(figure.function, seconds, figure.cores)
        return taken[figure.function]

    results = []
    for row in rows:
        ours = figures_with(row.ours)
        peer = figures_with(row.peer)[row.peer.key] if row.peer else None
        results.append(Result(row, ours[row.ours.key], peer, ours.get("note")))
    return results


def machine() -> dict[str, str]:
    from shkobba_env.machine import usable_cores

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
