"""An export's folder: it is written whole or not at all, and over nobody else's files."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from shkobba_agents.export.graph.runtime import is_export
from shkobba_agents.models.on_observations.onnx_file import read_model
from shkobba_agents.paths import MODEL_FILE, WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError, attempt

MARK = "written by `shkobba export`"
"""Each text file of an export has these words in its first line, or in its description."""

_NEEDED = (MODEL_FILE, "bot.mjs", "bot.d.mts", "README.md")
"""What `loadBot` needs. These must be free, as in the first release, which wrote no others."""
_ENTRY = ("index.mjs", "index.d.mts", "lib")
"""What `createBot` needs. If one of them is the user's, none is written."""
_EXTRAS = ("package.json", "vectors.json")

_LEFT_BY_FILE_BROWSERS = (".DS_Store", "Thumbs.db", "desktop.ini")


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
        for name in _NEEDED:
            if _is_the_users(out / name):
                raise ShkobbaError(
                    f"{out / name} is not from an earlier export, and would be overwritten. "
                    "Move it, or choose another folder."
                )


def names_taken(out: Path) -> list[str]:
    """The user's own files and folders for which an export leaves out some of its own."""
    with attempt(f"write to {out}"):
        return [name for name in (*_ENTRY, *_EXTRAS) if _is_the_users(out / name)]


def has_entry(out: Path) -> bool:
    """Whether an export here gets `index.mjs` and the rest of the package."""
    return not set(names_taken(out)).intersection(_ENTRY)


def write_folder(out: Path, files: Mapping[str, bytes]) -> None:
    """The files are written in a hidden folder on the same disk, and only then moved."""
    check_destination(out)
    left_out = names_taken(out) if has_entry(out) else (*_ENTRY, *_EXTRAS)
    with (
        attempt(f"write to {out}"),
        TemporaryDirectory(prefix=".export-", dir=_nearest_existing(out)) as hidden,
    ):
        draft = Path(hidden, "draft")
        draft.mkdir()
        for path, content in files.items():
            if path.partition("/")[0] not in left_out:
                _write_to_disk(draft / path, content)
        if out.exists():
            _swap_in(draft, out, Path(hidden))
        else:
            out.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(out)


def _write_to_disk(file: Path, content: bytes) -> None:
    """Some file systems report a full disk only when they are made to write."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _swap_in(draft: Path, out: Path, spare: Path) -> None:
    """Move the draft's files into a folder. If that fails or is interrupted, undo it."""
    names = sorted(file.name for file in draft.iterdir())
    for name in names:
        if (out / name).is_file():
            shutil.copy2(out / name, spare / name)
    try:
        for name in names:
            if (out / name).is_dir():  # A folder cannot be replaced in one step.
                (out / name).replace(spare / name)
            (draft / name).replace(out / name)
    except BaseException:
        for name in names:
            if not (draft / name).exists():
                (out / name).replace(draft / name)
            if (spare / name).exists() and not (out / name).exists():
                (spare / name).replace(out / name)
        raise


def _nearest_existing(path: Path) -> Path:
    return next(place for place in (path, *path.absolute().parents) if place.exists())


def _is_the_users(path: Path) -> bool:
    if not path.is_dir():
        return path.exists() and not _is_exported(path)
    inside = (each for each in path.iterdir() if each.name not in _LEFT_BY_FILE_BROWSERS)
    return path.name in (*_NEEDED, *_EXTRAS) or path.is_symlink() or any(map(_is_the_users, inside))


def _is_exported(file: Path) -> bool:
    if file.name != MODEL_FILE:
        lines = file.read_bytes().splitlines()
        return any(MARK.encode() in line for line in lines[: 8 if file.suffix == ".json" else 1])
    try:
        return is_export(read_model(file))
    except ShkobbaError:
        return False
