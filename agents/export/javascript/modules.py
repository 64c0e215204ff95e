"""The JavaScript modules of an export, with its settings filled in."""

import json
from pathlib import Path
from typing import Any

from shkobba_agents.export.graph.runtime import Metadata
from shkobba_env.rules import OPTIONS, Option

TEMPLATE = Path(__file__).parents[1] / "template"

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


def _described(option: Option) -> dict[str, Any]:
    values = option.values
    allowed = (
        {"range": [values[0], values[-1]]} if isinstance(values, range) else {"values": values}
    )
    return {"default": option.default, **allowed, "original": option.original}
