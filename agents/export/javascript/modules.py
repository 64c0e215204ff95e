"""The JavaScript modules of an export, and joining them into one that imports nothing."""

import json
import posixpath
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from shkobba_agents.export.graph.runtime import Metadata
from shkobba_env.rules import OPTIONS, Option

TEMPLATE = Path(__file__).parents[1] / "template"

_IMPORT = re.compile(r'^import \{[\w\s,]*\} from "(\.[^"]+)";\n+', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_SETTINGS = "lib/settings.mjs"


def modules_for(metadata: Metadata) -> dict[str, str]:
    """Each module's source by its path. Runtimes cannot read metadata, so a module repeats it."""
    modules = {
        file.relative_to(TEMPLATE).as_posix(): file.read_text("utf-8")
        for file in sorted(TEMPLATE.rglob("*.mjs"))
    }
    tables: dict[str, dict[str, Any]] = {
        "SETTINGS": metadata.model_dump(include={"strengths", "sensible", "hard", "reads_history"})
        | {"goal": metadata.two_players.goal},
        "OPTIONS": {option.name: _described(option) for option in OPTIONS},
    }
    for name, table in tables.items():
        rows = "".join(f"  {key}: {json.dumps(row)},\n" for key, row in table.items())
        modules[_SETTINGS] = modules[_SETTINGS].replace(
            f" {name} = {{}}", f" {name} = {{\n{rows}}}"
        )
    return modules


def standing_alone(entry: str, modules: Mapping[str, str]) -> str:
    """A module with the text of all that it imports put before it.

    They then share one scope, so no two may declare the same name, and none may rename an import.
    """
    parts = []
    for path in imported_by(entry, modules):
        text = _IMPORT.sub("", modules[path])
        parts.append(f"// ---- {path} ".ljust(100, "-"))
        parts.append(text.strip() if path == entry else _EXPORT.sub("", text).strip())
    return "\n\n".join(parts) + "\n"


def imported_by(entry: str, modules: Mapping[str, str]) -> list[str]:
    """A module and all that it needs, each after those that it imports."""
    folder = posixpath.dirname(entry)
    paths = (
        posixpath.normpath(posixpath.join(folder, to)) for to in _IMPORT.findall(modules[entry])
    )
    return [*dict.fromkeys(each for path in paths for each in imported_by(path, modules)), entry]


def _described(option: Option) -> dict[str, Any]:
    values = option.values
    allowed = (
        {"range": [values[0], values[-1]]} if isinstance(values, range) else {"values": values}
    )
    return {"default": option.default, **allowed, "original": option.original}
