"""Reading the configs and run folders that earlier releases wrote."""

import json
from contextlib import suppress
from copy import deepcopy
from functools import reduce
from math import isfinite
from operator import getitem
from pathlib import Path
from typing import Any

from shkobba_agents.loading.migrations import as_in_release, current_spec
from shkobba_agents.loading.specs import LEVELS
from shkobba_agents.models.migrations import current_import_path
from shkobba_env.errors import attempt

DIGEST_LENGTH = 12  # hexadecimal digits

_SPECS = (("league", "opponents"), ("evaluation", "opponents"), ("evaluation", "final_opponents"))


def current_config(stored: dict[str, Any]) -> dict[str, Any]:
    """A config's nested settings, saying in today's terms what they meant when they were written.

    They are not validated yet, so whatever is not understood is left as it is.
    """
    settings, version = deepcopy(stored), str(stored.get("version"))
    for section, key in _SPECS:
        with suppress(LookupError, TypeError, AttributeError):
            specs = [specs] if isinstance(specs := settings[section][key], str) else specs
            settings[section][key] = [current_opponent(spec, version) for spec in specs]
    if isinstance(init := settings.get("init"), str) and init.strip().lower() in LEVELS:
        settings["init"] = current_opponent(init, version)
    if not isinstance(network := settings.setdefault("network", {}), dict):
        return settings
    network["body"] = current_import_path(network.get("body"))
    if version == "1":
        settings["version"] = 2
        if network.get("features") is None and not (settings.get("init") or network.get("model")):
            network["features"] = 0
        if network["body"] and settings.get("precision") == "bfloat16":
            settings["precision"] = "float32"
    if version in ("1", "2"):
        settings.setdefault("optimiser", "adam")
        with suppress(AttributeError):
            settings.setdefault("ppo", {}).setdefault("advantages", "gae")
    return settings


def current_opponent(spec: str, version: object) -> str:
    """The agent that a spec stood for in a config of this version. Release 1 counts as 0."""
    release = {"0": 1, "1": 2, "2": 2, "3": 3}.get(str(version))
    return as_in_release(spec, release) if release else current_spec(spec)


def current_progress(header: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's progress. Its digests were once `fingerprints`, in lists by config key."""
    digests: dict[str, str] = {}
    for key, fingerprints in header["progress"].get("fingerprints", {}).items():
        names = reduce(getitem, key.split("."), header["config"]) or []
        pairs = zip([names] if isinstance(names, str) else names, fingerprints, strict=True)
        digests |= {name: digest[:DIGEST_LENGTH] for name, digest in pairs if digest}
    return {"digests": digests} | header["progress"]


def has_versions_file(folder: Path) -> bool:
    """Whether a folder has our `versions.json`, by which a run without a mark is known."""
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        versions = json.loads((folder / "versions.json").read_bytes())
        return bool(versions["formats"]["format"] and versions["packages"]["shkobba"])
    return False


def logged_curves(folder: Path) -> list[dict[str, float]]:
    """The rows of `curves.csv`, for a run that has only its TensorBoard log."""
    from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

    figures: dict[int, dict[str, float]] = {}
    for path in sorted(folder.glob("events.out.tfevents.*")):
        with attempt(f"read {path}"):
            events = list(LegacyEventFileLoader(str(path)).Load())
        for event in events:
            for value in event.summary.value:
                if value.HasField("simple_value") and isfinite(value.simple_value):
                    shortest = float(f"{value.simple_value:.7g}")
                    figures.setdefault(event.step, {})[value.tag] = shortest
    rows, seconds, before = [], 0.0, 0
    for moves, logged in sorted(figures.items()):
        if speed := logged.get("charts/SPS"):
            seconds, before = seconds + (moves - before) / speed, moves
        if any(tag.startswith("margin/") for tag in logged):
            rows.append({"step": moves, "moves": moves, "seconds": round(seconds, 3)} | logged)
    return rows
