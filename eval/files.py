"""Writing results so that a full disk or an interruption never leaves half of them."""

import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from secrets import token_hex
from shutil import copymode
from tempfile import TemporaryFile


def prepare_folder(folder: Path) -> None:
    """Make the folder, and find out before any work is done whether it can be written to."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryFile(dir=folder, buffering=0) as trial:
        trial.write(b"\n")


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write all of these files, or leave all as they were.

    Each is written whole under another name. Only then are they renamed, which needs no space.
    """
    with ExitStack() as cleanup:
        drafts = {}
        for path, content in contents.items():
            target = path.resolve()  # A link stays a link.
            if target.exists() and not target.is_file():
                raise OSError(f"{path.name} is not a plain file")
            draft = target.with_name(f".{token_hex(8)}.partial")
            cleanup.callback(draft.unlink, missing_ok=True)
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # Some file systems say only now that they are full.
            with suppress(OSError):
                copymode(target, draft)
            drafts[draft] = target
        with ExitStack() as renames:  # Ctrl-C between two of them does not stop the rest.
            for draft, target in drafts.items():
                renames.callback(draft.replace, target)
