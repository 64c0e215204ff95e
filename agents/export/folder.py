"""An export's folder: it is written whole or not at all, and over nobody else's files."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from shkobba_agents.export.graph.runtime import is_export
from shkobba_agents.models.onnx_file import read_model
from shkobba_agents.paths import MODEL_FILE, WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError, attempt

TEMPLATE = Path(__file__).with_name("template")
"""The files that go beside the model."""

_MARK = b"written by `shkobba export`"
"""The first line of each of those files has these words."""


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
        for name in (MODEL_FILE, "README.md", "bot.d.mts", "bot.mjs"):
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
            _write_to_disk(draft / name, content)
        if out.exists():
            _swap_in(draft, out, Path(hidden))
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)


def _write_to_disk(file: Path, content: bytes) -> None:
    """Some file systems report a full disk only when they are made to write."""
    with file.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _swap_in(draft: Path, out: Path, spare: Path) -> None:
    """Move the draft's files into a folder. If that fails or is interrupted, undo it."""
    names = sorted(file.name for file in draft.iterdir())
    for name in names:
        if (out / name).exists():
            shutil.copy2(out / name, spare / name)
    try:
        for name in names:
            (draft / name).replace(out / name)
    except BaseException:
        for name in (name for name in names if not (draft / name).exists()):
            if (spare / name).exists():
                (spare / name).replace(out / name)
            else:
                (out / name).unlink()
        raise


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def _is_exported(file: Path) -> bool:
    if file.name != MODEL_FILE:
        return _MARK in file.read_bytes().partition(b"\n")[0]
    try:
        return is_export(read_model(file))
    except ShkobbaError:
        return False
