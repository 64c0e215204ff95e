"""Taking a benchmark's figures in a new process on its own core, so that none affects another."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias

Figures: TypeAlias = dict[str, Any]
"""Numbers by name, and perhaps a "note"."""

_ROOT = Path(__file__).parents[1]
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


def measure_apart(function: str, seconds: float, cores: int) -> Figures:
    """What `function(seconds)` returns. The function is given by its import path."""
    command = [sys.executable, "-m", __name__, function, str(seconds), str(cores)]
    environment = os.environ | _ONE_THREAD
    run = subprocess.run(command, cwd=_ROOT, env=environment, capture_output=True, text=True)
    if run.returncode:
        raise RuntimeError(f"{function} failed with status {run.returncode}:\n{run.stderr}")
    return json.loads(run.stdout.splitlines()[-1])


def megabytes(max_rss: int) -> float:
    """macOS counts `ru_maxrss` in bytes, and Linux in kibibytes."""
    return max_rss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _measure_here(function: str, seconds: str, cores: str) -> None:
    from shkobba_env.machine import usable_cores

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, usable_cores()[-int(cores) :])
    with redirect_stdout(sys.stderr):
        figures = resolve_name(function)(float(seconds))
    print(json.dumps(figures))


if __name__ == "__main__":
    _measure_here(*sys.argv[1:])
