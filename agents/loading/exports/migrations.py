"""Exports of versions 1 to 3: their metadata in today's form, and which files are theirs."""

import hashlib
from pathlib import Path
from typing import Any

from shkobba_agents.wrappers.dial import strength_for

_MARK = b"written by `shkobba export`"
"""Each module of versions 1 and 2 has these words in its first line."""

_UNEDITED = {
    "4be68412cb948b01",  # README.md of version 1
    "8bfa11882f167abc",  # README.md of version 2
}
"""How the SHA-256 begins of each guide, as it was written."""

EARLIER_ENTRIES = (
    "./index.mjs",
    "./index.d.mts",
    {"types": "./index.d.mts", "default": "./index.mjs"},
    {"types": "./index.d.mts", "require": "./shkobba.js", "default": "./index.mjs"},
)
"""What the package.json of versions 2 and 3 had for `main`, `types` and the entry of `exports`."""


def current_entries(entries: dict[str, Any], version: int) -> dict[str, Any]:
    """Before version 4, `hard` was the usual bot, and its `within` was its `breadth` too."""
    if version >= 4:
        return entries
    stored = entries["levels"] if version == 3 else _levels_before_3(entries)
    levels = {name: level | {"breadth": level.get("within")} for name, level in stored.items()}
    return entries | {"levels": levels, "usual": levels["hard"]}


def _levels_before_3(entries: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had handicaps in place of the dial."""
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
    return levels | {"hard": hard}


def files_without_manifest(folder: Path) -> list[str]:
    """The text files that such an export left, but for its package.json and an edited guide."""

    def is_ours(file: Path) -> bool:
        content = file.read_bytes().replace(b"\r\n", b"\n")
        if file.name == "README.md":
            return hashlib.sha256(content).hexdigest()[:16] in _UNEDITED
        return _MARK in content.partition(b"\n")[0]

    names = ("README.md", "vectors.json", "bot.*m[jt]s", "index.*m[jt]s", "lib/**/*.mjs")
    found = (file for name in names for file in folder.glob(name) if file.is_file())
    return [file.relative_to(folder).as_posix() for file in found if is_ours(file)]
