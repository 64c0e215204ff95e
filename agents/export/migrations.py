"""Exports of versions 1 and 2: their metadata in today's form, and which files are theirs."""

import hashlib
from pathlib import Path
from typing import Any

from shkobba_agents.migrations import strength_for

_MARK = b"written by `shkobba export`"
"""Each of their modules has these words in its first line."""

_UNEDITED = {
    "4be68412cb948b01",  # README.md of version 1
    "8bfa11882f167abc",  # README.md of version 2
    "a5593956275b96cc",  # package.json of version 2
}
"""How the SHA-256 begins of each file that users edit, as it was written."""


def current_entries(entries: dict[str, Any], version: int) -> dict[str, Any]:
    """Before version 3 there were no `levels`, and version 1 had handicaps in place of the dial."""
    if version >= 3:
        return entries
    solver = entries["hard"]
    hard = {"solver": "exact", "sensible": entries.get("sensible", False)}
    if solver["worlds"]:
        hard |= {
            "solver": True,
            "solver_worlds": solver["worlds"],
            "guesses": solver.get("guesses", False),
        }
    strengths = entries.get("strengths") or {
        name: strength_for(**entries[name]) for name in ("easy", "medium")
    }
    levels = {name: hard | {"strength": strength} for name, strength in strengths.items()}
    return entries | {"levels": levels | {"hard": hard}}


def files_without_manifest(folder: Path) -> list[str]:
    """The text files that such an export left in a folder, but for an edited guide or package."""

    def is_ours(file: Path) -> bool:
        content = file.read_bytes().replace(b"\r\n", b"\n")
        if file.name in ("README.md", "package.json"):
            return hashlib.sha256(content).hexdigest()[:16] in _UNEDITED
        return _MARK in content.partition(b"\n")[0]

    names = (
        "README.md",
        "package.json",
        "vectors.json",
        "bot.*m[jt]s",
        "index.*m[jt]s",
        "lib/**/*.mjs",
    )
    found = (file for name in names for file in folder.glob(name) if file.is_file())
    return [file.relative_to(folder).as_posix() for file in found if is_ours(file)]
