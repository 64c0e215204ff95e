"""An export's folder: it is written whole or not at all, and over nobody else's files."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from shkobba_agents.export.runtime import MODEL_FILE, Runtime
from shkobba_agents.models.weights import WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError, attempt

TEMPLATE = Path(__file__).with_name("template")
"""The files that go beside the model."""

_MARK = b"written by `shkobba export`"
"""In the first line of each."""


def check_destination(out: Path) -> None:
    """Raise if an export may not go here. An earlier one may be replaced."""
    with attempt(f"write to {out}"):
        nearest = _nearest_existing(out)
        if not nearest.is_dir():
            raise ShkobbaError(f"cannot write to {out}: {nearest} is a file, not a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise ShkobbaError(f"cannot write to {out}: {nearest} is read-only.")
        if (out / WEIGHTS_FILE).exists():
            raise ShkobbaError(f"{out} is a run's folder. Give the export a folder of its own.")
        for name in (MODEL_FILE, *(file.name for file in TEMPLATE.iterdir())):
            if (out / name).exists() and not _is_exported(out / name):
                raise ShkobbaError(
                    f"{out / name} is not from an earlier export, and would be overwritten. "
                    "Move it, or choose another folder."
                )


def write_folder(out: Path, files: Mapping[str, bytes]) -> None:
    """The files are written in a hidden folder on the same disk, and only then moved."""
    check_destination(out)
    with (
        attempt(f"write to {out}"),
        TemporaryDirectory(prefix=".export-", dir=_nearest_existing(out)) as hidden,
    ):
        draft = Path(hidden, "draft")
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)
        if out.exists():
            for name in files:
                (draft / name).replace(out / name)
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def _is_exported(file: Path) -> bool:
    if file.name != MODEL_FILE:
        return _MARK in file.read_bytes().partition(b"\n")[0]
    try:
        Runtime(file.read_bytes())
    except ShkobbaError:
        return False
    return True
