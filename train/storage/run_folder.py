"""A run's folder: claimed by one process at a time, and never left with half a file."""

import json
import os
import platform
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout

from shkobba_agents.models.weights import VERSIONS
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_train.config.reading import CONFIG_FILE, config_to_yaml, load_config
from shkobba_train.config.schema import Config

RUNS = Path("runs")

_LOCK = ".lock"
_PARTIAL = ".partial"
_PACKAGES = ("shkobba", "numba", "numpy", "torch")
_FREE_ON_RESUME = (
    "version",
    "steps",
    "workers",
    "device",
    "precision",
    "evaluation",
    "checkpoints",
)


def writing(path: Path) -> AbstractContextManager[None]:
    """Turn a full disk, and the like, into a clear error."""
    advice = "What was saved before is whole; put that right and go on with --resume."
    return attempt(f"write {path}", advice)


def write_whole(path: Path, data: bytes) -> None:
    """Replace a file so that it is the old or the new, whenever the process or machine stops."""
    partial = path.with_name(path.name + _PARTIAL)
    with writing(path):
        try:
            with partial.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def default_folder(name: str, *, resume: bool) -> Path:
    """`runs/NAME`, then `runs/NAME-2` and so on: a new one, or to resume, the latest."""
    pattern = re.compile(re.escape(name) + r"(?:-([0-9]{1,6}))?")
    matches = (pattern.fullmatch(path.name) for path in RUNS.glob("*"))
    latest = max((int(match[1] or 1) for match in matches if match), default=0)
    number = max(1, latest) if resume else latest + 1
    while True:
        folder = RUNS / (name if number == 1 else f"{name}-{number}")
        with writing(folder):
            RUNS.mkdir(exist_ok=True)
            try:
                folder.mkdir(exist_ok=resume)
                return folder
            except FileExistsError:
                number += 1  # Another run has just taken it.


@contextmanager
def claimed(folder: Path, config: Config, *, resume: bool) -> Iterator[None]:
    """Hold the folder for this run, if it is new or empty, or is the run to be resumed."""
    stored = folder / CONFIG_FILE
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise ShkobbaError(f"{folder} is a file. Give --out a folder.")
        folder.mkdir(parents=True, exist_ok=True)
        contents = {path.name for path in folder.iterdir()} - {_LOCK, CONFIG_FILE + _PARTIAL}
        if contents and not stored.exists():
            raise ShkobbaError(f"{folder} holds other files. Give --out a new or empty folder.")
        lock = FileLock(folder / _LOCK, blocking=False)
        try:
            lock.acquire()
        except Timeout:
            raise ShkobbaError(f"another process is training in {folder}.") from None
    try:
        if stored.exists() and not resume:
            raise ShkobbaError(
                f"{folder} already holds a run. Add --resume to go on with it, "
                "or give --out another folder."
            )
        if stored.exists():
            _check_unchanged(load_config(stored), config, folder)
        for leftover in folder.rglob(f"*{_PARTIAL}"):
            leftover.unlink()
        yield
    finally:
        lock.release()


def describe_run(folder: Path, config: Config) -> None:
    """Write the resolved config, and the versions that it runs with."""
    versions = {
        "formats": VERSIONS,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": {package: version(package) for package in _PACKAGES},
    }
    write_whole(folder / CONFIG_FILE, config_to_yaml(config).encode())
    write_whole(folder / "versions.json", json.dumps(versions, indent=2).encode() + b"\n")


def fixed_settings(config: Config) -> dict[str, object]:
    """What must stay the same for a run to be resumed."""
    return {
        key: value
        for key, value in config.flattened().items()
        if key.partition(".")[0] not in _FREE_ON_RESUME
    }


def _check_unchanged(before: Config, now: Config, folder: Path) -> None:
    had, wanted = fixed_settings(before), fixed_settings(now)
    for key in had | wanted:
        old, new = (json.dumps(each[key]) if key in each else "none" for each in (had, wanted))
        if had.get(key, ...) != wanted.get(key, ...):
            raise ShkobbaError(
                f'cannot resume {folder} with another "{key}": the run has {old}, not {new}. '
                "To go on as it was, give the folder itself as the config. "
                f"To change it, start a new run with init={folder}."
            )
