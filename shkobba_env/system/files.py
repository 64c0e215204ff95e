"""Writing files so that a full disk, a signal or a crash never leaves half of them.

Windows can't replace a file that another program has open, as Excel does. What was to be written
then goes to a stand-in beside it, such as `curves.shkobba-new.csv`, until a later write succeeds.
So read a stored file through `newest`.
"""

import errno
import logging
import os
import re
import sys
import time
from collections.abc import Collection, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from secrets import token_hex
from shutil import copymode

from shkobba_env.system.locks import check_held
from shkobba_env.system.signals import signals_held

_DRAFT = re.compile(r"\.[0-9a-f]{16}\.partial")
_IN_USE = (errno.EACCES, errno.EBUSY)  # The second is how Linux says it of a Windows share.
_PATIENCE_SECONDS = 1.0
"""A virus scanner or an indexer has a file open for a moment only."""

_log = logging.getLogger(__name__)


def prepare_folder(folder: Path) -> None:
    """Make the folder, and find out before any work is done whether it can be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:  # On Windows, `tempfile` answers a denial by trying other names.
        _draft(folder / token_hex(8), b"\n", cleanup)


def replace_file(path: Path, content: bytes) -> Path:
    """Write a file so that it is the old or the new one, whenever the process or machine stops.

    Returns the file that has the content: this one, or its stand-in.
    """
    with ExitStack() as cleanup:
        target = path.resolve()  # A link stays a link.
        place = _put(_draft(target, content, cleanup), target)
    return path if place == target else place


def newest(path: Path) -> Path:
    """The file that has what was last written to this path: itself, or its stand-in."""
    return places_of(path)[-1]


def places_of(path: Path) -> list[Path]:
    """A file and its stand-ins, oldest first. A stand-in that is open gets one of its own."""
    stand_in = _stand_in(path)
    return [path, *places_of(stand_in)] if os.path.lexists(stand_in) else [path]


def discard(path: Path) -> None:
    """Delete a file that is no longer needed, unless another program has it open."""
    check_held(path)
    for place in places_of(path):
        with suppress(PermissionError):
            place.unlink(missing_ok=True)


def replace_files(contents: Mapping[Path, bytes | None]) -> None:
    """Write all of these files, or leave all as they were. None deletes a file.

    Each is written whole under another name. Only then are they renamed, which needs no space.
    """
    with signals_held(), ExitStack() as cleanup, ExitStack() as undo:
        for target, draft in _drafts(contents, cleanup).items():
            before = target.read_bytes() if target.exists() else None
            if not draft:
                target.unlink(missing_ok=True)
            elif not _rename(draft, target, _PATIENCE_SECONDS):
                raise PermissionError(f"{target.name} is open in another program")
            if before is None:
                undo.callback(target.unlink, missing_ok=True)
            else:
                undo.callback(replace_file, target, before)
        undo.pop_all()


def replace_around(contents: Mapping[Path, bytes | None], spared: Collection[Path]) -> None:
    """As `replace_files`, but a file that is open elsewhere or `spared` gets a stand-in."""
    spared = {path.resolve() for path in spared}
    with signals_held(), ExitStack() as cleanup:
        for target, draft in _drafts(contents, cleanup).items():
            if draft:
                _put(draft, target, spared)
            elif spared.isdisjoint(places_of(target)):
                discard(target)


def is_draft(path: Path) -> bool:
    """Whether this is a file that a killed process left unfinished."""
    return bool(_DRAFT.fullmatch(path.name))


def _put(draft: Path, target: Path, spared: Collection[Path] = ()) -> Path:
    """Rename a draft onto the last of a file's stand-ins, and from there as far up as it can go."""
    places = places_of(target)
    patience = _PATIENCE_SECONDS if len(places) == 1 else 0
    if places[-1] in spared or not _rename(draft, places[-1], patience):
        place = draft.replace(_stand_in(places[-1]))
        cause = "has been edited" if places[-1] in spared else "is open in another program"
        _log.warning("%s %s, so its new content is in %s.", places[-1], cause, place.name)
        return place
    while len(places) > 1 and places[-2] not in spared and _rename(places[-1], places[-2], 0):
        places.pop()
    return places[-1]


def _rename(source: Path, target: Path, patience: float) -> bool:
    """Returns False if either file stays open in another program."""
    deadline = time.monotonic() + patience
    while True:
        try:
            source.replace(target)
        except OSError as error:
            if error.errno not in _IN_USE:
                raise
            if time.monotonic() >= deadline:
                return False
            time.sleep(0.05)
        else:
            return True


def _stand_in(path: Path) -> Path:
    return path.with_stem(f"{path.stem}.shkobba-new")


def _drafts(contents: Mapping[Path, bytes | None], cleanup: ExitStack) -> dict[Path, Path | None]:
    targets = {path.resolve(): content for path, content in contents.items()}
    return {
        target: None if content is None else _draft(target, content, cleanup)
        for target, content in targets.items()
    }


def _draft(target: Path, content: bytes, cleanup: ExitStack) -> Path:
    check_held(target)
    if target.exists() and not target.is_file():
        raise OSError(f"{target.name} is not a plain file")
    draft = target.with_name(f".{token_hex(8)}.partial")
    cleanup.callback(draft.unlink, missing_ok=True)
    with draft.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # Some file systems say only now that they are full.
    if sys.platform != "win32":  # There the mode is only "read-only", which forbids a rename.
        with suppress(OSError):
            copymode(target, draft)
    return draft
