"""Replacing a report or an export, without losing what the user has edited or added there."""

import hashlib
import json
import logging
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from shkobba_env.errors import ShkobbaError
from shkobba_env.system.files import newest, places_of, replace_around, replace_files

MANIFEST = ".shkobba-files.json"
"""Lists the files that `replace_folder` wrote, each with its digest.

Commands that may share a folder each need a manifest of another name.
"""

_MANIFEST_VERSION = 1

_log = logging.getLogger(__name__)


def replace_folder(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    editable: Collection[str] = (),
    earlier: Collection[str] = (),
    manifest: str = MANIFEST,
    must_save: bool = False,
) -> list[str]:
    """Make `files`, by their relative paths, all that we have written in the folder.

    What the last call wrote is replaced or deleted, and any other file is left alone. A file that
    the user has edited or put in the way stays as it is if it is `editable`; those are returned.
    Any other such file raises, as does one that is open elsewhere, and nothing changes. With
    `must_save`, for results that took work, those files get stand-ins instead.

    A folder from before there were manifests has none: `earlier` names the files there that are
    ours. Nothing says whether they have been edited, so they are copied to `replaced/` first.
    """
    written = _written(folder, earlier, manifest)
    digests = {name: _digest(content) for name, content in files.items()}
    ours = {name: [*written.get(name, []), digests.get(name, "")] for name in written | digests}
    theirs = _foreign(folder, ours)
    if not must_save:
        _refuse({name: theirs[name] for name in theirs if name not in editable}, written)
    kept = [name for name in theirs if name in editable]
    changes = {folder / name: files.get(name) for name in ours if name not in kept}
    listed = digests | {name: written.get(name, [""])[0] for name in kept}
    listing: dict[str, object] = {"version": _MANIFEST_VERSION, "files": listed}
    if must_save:  # A file that is open will keep its old content, which is not an edit.
        listing["replaced"] = {
            name: written[name] if name in theirs else [_digest(p.read_bytes()) for p in places]
            for name in written
            if (places := list(filter(Path.exists, places_of(folder / name))))
        }
    unlisted = [] if (folder / manifest).exists() else written
    copies = _copies(folder, [name for name in unlisted if written[name] != [digests.get(name)]])
    listing_file = {folder / manifest: f"{json.dumps(listing, indent=2)}\n".encode()}
    with ExitStack() as cleanup:
        for room in sorted({room for path in copies | changes for room in path.parents}):
            if not room.exists() or folder in room.parents:
                room.mkdir(exist_ok=True)
                cleanup.callback(_remove_if_empty, room)
        if must_save:
            spared = [place for places in theirs.values() for place in places]
            replace_around(copies | listing_file | changes, spared)
        else:
            replace_files(copies | changes | listing_file)
    return kept


def check_folder(
    folder: Path,
    names: Collection[str] = (),
    *,
    editable: Collection[str] = (),
    earlier: Collection[str] = (),
    manifest: str = MANIFEST,
) -> None:
    """Raise now, before any work is done, if a file is edited or in the way of `names`."""
    written = _written(folder, earlier, manifest)
    checked = {name: written.get(name, []) for name in (*written, *names) if name not in editable}
    _refuse(_foreign(folder, checked), written)


def _written(folder: Path, earlier: Collection[str], manifest: str) -> dict[str, list[str]]:
    """The files that we have written here, each with the digests that it may have."""
    if not (path := newest(folder / manifest)).exists():
        present = (name for name in earlier if (folder / name).is_file())
        return {name: [_digest((folder / name).read_bytes())] for name in present}
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        listing, root = json.loads(path.read_bytes()), folder.resolve()
        digests = {name: [digest] for name, digest in listing["files"].items()}
        for name, before in listing.get("replaced", {}).items():
            digests.setdefault(name, []).extend(before)
        is_inside = all(root in (root / name).resolve().parents for name in digests)
        if listing["version"] == _MANIFEST_VERSION and is_inside:
            return digests
    raise ShkobbaError(
        f"{path} is damaged, is of a later version of Shkobba, or lists a file that lies outside "
        "its folder. Choose another folder."
    )


def _copies(folder: Path, names: list[str]) -> dict[Path, bytes | None]:
    rooms = (folder / ("replaced" if n == 1 else f"replaced-{n}") for n in count(1))
    room = next(each for each in rooms if not each.exists())
    if names:
        _log.warning("The files of an earlier release are kept in %s, with any edits.", room)
    return {room / name: (folder / name).read_bytes() for name in names}


def _foreign(folder: Path, digests: Mapping[str, list[str]]) -> dict[str, list[Path]]:
    """By name, the files and stand-ins that hold something else, or can't be read to tell."""

    def is_ours(place: Path, name: str) -> bool:
        with suppress(PermissionError):
            return place.is_file() and _digest(place.read_bytes()) in digests[name]
        return False

    return {
        name: places
        for name in digests
        if (places := [p for p in places_of(folder / name) if p.exists() and not is_ours(p, name)])
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()  # git converts line ends.


def _refuse(foreign: Mapping[str, list[Path]], written: Collection[str]) -> None:
    for name, (place, *_) in foreign.items():
        if place.is_file():
            place.read_bytes()  # If it can't be read, that is the cause.
        cause = "has been edited" if name in written else "was not written by Shkobba"
        raise ShkobbaError(
            f"{place} {cause}, and would be lost. Move it, or choose another folder."
        )


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
