"""The four levels: the shipped networks, each with its settings, as every release had them."""

import inspect
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_agents.agent import Agent
from shkobba_agents.paths import RELEASED_WEIGHTS, SHIPPED
from shkobba_agents.stored import stored_agent
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of


class Release(NamedTuple):
    """Where a release's networks are, and each level's arguments to `stored_agent`."""

    weights: Path
    settings: Mapping[str, Mapping[str, Any]]


_HARD_2 = {"solver": True, "solver_worlds": 64, "guesses": True, "sensible": True}
_SEARCH_2 = {"search": "rollouts", "anchor": 0.007, "within": 0.5, "solver_worlds": 256}

RELEASES = {
    1: Release(
        RELEASED_WEIGHTS[1],
        {
            "easy": {"forgets": 0.4, "slack": 0.37},
            "medium": {"forgets": 0.1, "slack": 0.1},
            "hard": {"solver": True},
            "expert": {"solver": True, "search": "rollouts", "anchor": 0.01},
        },
    ),
    2: Release(
        RELEASED_WEIGHTS[2],
        {
            "easy": {**_HARD_2, "strength": 40},
            "medium": {**_HARD_2, "strength": 70},
            "hard": _HARD_2,
            "expert": _HARD_2 | _SEARCH_2,
        },
    ),
}
"""Published results name these, so none ever changes. New networks or settings are a new entry."""

LATEST = max(RELEASES)


class Level:
    """Makes a level's agent. It takes the settings of `stored_agent`, and `release`."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.keywords = RELEASES[LATEST].settings[name]
        """The settings that make the latest release's network play at this level."""

        stored = inspect.signature(partial(stored_agent, SHIPPED, **self.keywords))
        release = inspect.signature(self.__call__).parameters["release"]
        self.__signature__ = stored.replace(parameters=[*stored.parameters.values(), release])

    def __call__(self, seed: int | None = None, *, release: int = LATEST, **settings: Any) -> Agent:
        if release not in RELEASES:
            known = ", ".join(map(str, RELEASES))
            raise ShkobbaError(
                f'agent "{self.name}": there is no release {release}. This version has: {known}.'
            )
        weights, defaults = RELEASES[release]
        return stored_agent(weights, seed, **{**defaults[self.name], **settings})


LEVELS = {name: Level(name) for name in ("easy", "medium", "hard", "expert")}
easy, medium, hard, expert = LEVELS.values()


def weights_named(name: str) -> Path:
    """Where the weights are, for a level's name, a run folder or a weights file."""
    level, _, setting = name.lower().replace(" ", "").partition(":")
    releases = {f"release={number}": release for number, release in RELEASES.items()}
    if level in LEVELS and (release := (releases | {"": RELEASES[LATEST]}).get(setting)):
        return release.weights
    path = path_of(name)
    if not path.exists():
        raise ShkobbaError(f'"{name}" is neither a level nor an existing run folder or file.')
    return path
