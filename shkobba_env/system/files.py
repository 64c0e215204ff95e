"""Writing files so that a full disk, a signal or a crash never leaves half of them."""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from secrets import token_hex
from shutil import copymode
from tempfile import TemporaryFile

from shkobba_env.errors import ShkobbaError
from shkobba_env.system.signals import signals_held

MANIFEST = ".shkobba-files.json"
"""Lists the files that `replace_folder` wrote, each with its digest.

Commands that may share a folder each need a manifest of another name.
"""

_MANIFEST_VERSION = 1
_DRAFT = re.compile(r"\.[0-9a-f]{16}\.partial")


def prepare_folder(folder: Path) -> None:
    """Make the folder, and find out before any work is done whether it can be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder, buffering=0) as trial:
        trial.write(b"\n")


def replace_file(path: Path, content: bytes) -> None:
    """Write a file so that it is the old or the new one, whenever the process or machine stops."""
    with ExitStack() as cleanup:
        target = path.resolve()  # A link stays a link.
        _draft(target, content, cleanup).replace(target)


def replace_files(contents: Mapping[Path, bytes | None]) -> None:
    """Write all of these files, or leave all as they were. None deletes a file.

    Each is written whole under another name. Only then are they renamed, which needs no space.
    """
    with signals_held(), ExitStack() as cleanup, ExitStack() as undo:
        targets = {path.resolve(): content for path, content in contents.items()}
        drafts = {
            target: None if content is None else _draft(target, content, cleanup)
            for target, content in targets.items()
        }
        for target, draft in drafts.items():
            before = target.read_bytes() if target.exists() else None
            if draft:
                draft.replace(target)
            else:
                target.unlink(missing_ok=True)
            if before is None:
                undo.callback(target.unlink, missing_ok=True)
            else:
                undo.callback(replace_file, target, before)
        undo.pop_all()


def is_draft(path: Path) -> bool:
    """Whether this is a file that a killed process left unfinished."""
    return bool(_DRAFT.fullmatch(path.name))


def replace_folder(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    editable: Collection[str] = (),
    earlier: Collection[str] = (),
    manifest: str = MANIFEST,
) -> list[str]:
    """Make `files`, by their relative paths, all that we have written in the folder.

    What the last call wrote is replaced or deleted, and any other file is left alone. A file that
    the user has edited or put in the way stays as it is if it is `editable`; those are returned.
    Any other such file raises, and nothing changes.

    A folder from before there were manifests has none: `earlier` names the files there that the
    caller knows to be ours.
    """
    written = _written(folder, earlier, manifest)
    digests = {name: _digest(content) for name, content in files.items()}
    theirs = [
        name
        for name in written | digests
        if not _holds(folder / name, written.get(name), digests.get(name))
    ]
    _refuse(folder, [name for name in theirs if name not in editable], written)
    changes = {folder / name: files.get(name) for name in written | digests if name not in theirs}
    listed = digests | {name: written.get(name, "") for name in theirs}
    listing = json.dumps({"version": _MANIFEST_VERSION, "files": listed}, indent=2)
    with ExitStack() as cleanup:
        for room in sorted({room for path in changes for room in path.parents}):
            if not room.exists() or folder in room.parents:
                room.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, room)
        replace_files(changes | {folder / manifest: f"{listing}\n".encode()})
    return theirs


def check_folder(
    folder: Path,
    names: Collection[str] = (),
    *,
    editable: Collection[str] = (),
    earlier: Collection[str] = (),
    manifest: str = MANIFEST,
) -> None:
    """Raise now, before any work is done, if `replace_folder` would refuse to write `names`."""
    written = _written(folder, earlier, manifest)
    checked = (name for name in (*written, *names) if name not in editable)
    _refuse(folder, [n for n in checked if not _holds(folder / n, written.get(n))], written)


def _draft(target: Path, content: bytes, cleanup: ExitStack) -> Path:
    if target.exists() and not target.is_file():
        raise OSError(f"{target.name} is not a plain file")
    draft = target.with_name(f".{token_hex(8)}.partial")
    cleanup.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Some file systems say only now that they are full.
    with suppress(OSError):
        copymode(target, draft)
    return draft


def _written(folder: Path, earlier: Collection[str], manifest: str) -> dict[str, str]:
    """The digests of the files that we last wrote here."""
    if not (path := folder / manifest).exists():
        present = (name for name in earlier if (folder / name).is_file())
        return {name: _digest((folder / name).read_bytes()) for name in present}
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        listing, root = json.loads(path.read_bytes()), folder.resolve()
        digests = dict(listing["files"])
        is_inside = all(root in (root / name).resolve().parents for name in digests)
        if listing["version"] == _MANIFEST_VERSION and is_inside:
            return digests
    raise ShkobbaError(
        f"{path} is damaged, is of a later version of Shkobba, or lists a file that lies outside "
        "its folder. Choose another folder."
    )


def _holds(path: Path, *digests: str | None) -> bool:
    """Whether replacing this file loses nothing: it is absent, or has one of these contents."""
    return not path.exists() or (path.is_file() and _digest(path.read_bytes()) in digests)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git converts line ends.


def _refuse(folder: Path, names: list[str], written: Collection[str]) -> None:
    if names:
        cause = "has been edited" if names[0] in written else "was not written by Shkobba"
        raise ShkobbaError(
            f"{folder / names[0]} {cause}, and would be lost. Move it, or choose another folder."
        )


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
