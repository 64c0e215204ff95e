"""Bringing the agent specs in stored configs, reports and exports up to date."""

import re

import numpy as np

from shkobba_agents.specs import LEVELS

_HANDICAP = re.compile(
    r"\s*(forgets|slack|strength)\s*=\s*(\d*\.?\d+(?:e-?\d+)?)\s*", re.IGNORECASE
)


def strength_for(forgets: float, slack: float) -> int:
    """The point on the dial for two handicaps that it replaced. `easy` and `medium` keep theirs."""
    return round(float(np.interp((forgets + slack) / 2, (0, 0.1, 0.385, 1), (100, 70, 40, 0))))


def current_spec(spec: str) -> str:
    """A stored spec, with `forgets` and `slack` turned into `strength`. Others stay as they are."""
    name, _, settings = spec.rpartition(":")
    items = {item: _HANDICAP.fullmatch(item) for item in settings.split(",")}
    found = {match[1]: float(match[2]) for match in items.values() if match}
    if not name or spec.lstrip().startswith(("py:", "cmd:")) or found.keys() <= {"strength"}:
        return spec
    strength = strength_for(found.get("forgets", 0), found.get("slack", 0))
    kept = [item for item, match in items.items() if item.strip() and not match]
    dialled = f"strength={strength * found.get('strength', 100) / 100:g}"
    return f"{name}:{','.join([*kept, dialled])}"


def as_in_release_2(spec: str) -> str:
    """A level must go on with the networks that it played with, and not with today's."""
    name, _, settings = spec.partition(":")
    if name.strip().lower() not in LEVELS or "release" in settings:
        return spec
    return f"{name}:{','.join(filter(str.strip, [*settings.split(','), 'release=2']))}"
