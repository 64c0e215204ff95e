"""Bringing what earlier releases stored up to date.

Game records and `results.json` need nothing: they hold agents' names, which are never loaded.
"""

import hashlib
import json
from pathlib import Path
from typing import Any

from shkobba_agents.loading.migrations import as_in_release, reported_fingerprint
from shkobba_agents.loading.specs import split_settings
from shkobba_env.endgame.positions import NAMED, position_file
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import located, read_json


def current_resume(data: dict[str, Any]) -> dict[str, Any]:
    """The data of a `resume.json`, in the current version. Entrants keep their names and texts."""
    if data["version"] == 1:
        data |= {"record": None, "remove_luck": False}
    if data["version"] <= 2:
        data["position"], release = None, data["version"] + 1
        for setup in (each for side in data["setups"].values() for each in side):
            spec = setup["spec"]
            setup["fingerprint"] = reported_fingerprint(spec, setup["sha256"], release)
            if (pinned := as_in_release(spec, release)) != spec:
                setup.update(spec=pinned, settings=split_settings(pinned)[1])
    return data


def position_of_release_3(name: str, weights: Path) -> dict[str, Any]:
    """The position that such a run names. Its folder has only a digest of the file."""
    with located(f"{weights} was trained on an endgame whose `position` you must give"):
        position = read_json(file := position_file(name))
        marks = (folder / "shkobba-run.json" for folder in weights.resolve().parents[:2])
        if name not in NAMED and (mark := next(filter(Path.is_file, marks), None)):
            contents = json.dumps([hashlib.sha256(file.read_bytes()).hexdigest()])
            digest = hashlib.sha256(contents.encode()).hexdigest()[:12]
            if not read_json(mark).get("digests", {}).get(name, digest).endswith(digest):
                raise ShkobbaError(f"{name} has changed since.")
    return position
