"""The four levels, which are presets of `Bot`, and the bot that a spec's settings describe."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from shkobba_agents.bot import SETTINGS, Bot, BotAgent, Networks, build
from shkobba_agents.paths import RELEASED_WEIGHTS, SHIPPED
from shkobba_agents.settings import parse_settings
from shkobba_agents.stored import load_models
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of

Level: TypeAlias = Literal["easy", "medium", "hard", "expert"]

RELEASED_HARD = {
    1: Bot(solver=True),
    2: Bot(solver=True, solver_worlds=64, guesses=True, sensible=True),
    3: Bot(solver=True, solver_worlds=64, guesses=True, sensible=True, endgame=5, within=0.45),
}
"""What `hard:release=N` plays. Published results name these, so none ever changes."""

HARD = RELEASED_HARD[3]
EXPERT = replace(HARD, search="rollouts", anchor=0.005, endgame=6, within=0.6, solver_worlds=256)

LEVELS: dict[str, Bot] = {
    "easy": replace(HARD, strength=40),
    "medium": replace(HARD, strength=70),
    "hard": HARD,
    "expert": EXPERT,
}

STRENGTHS = {name: bot.strength for name, bot in LEVELS.items() if bot.search == "none"}
"""The levels that are points on the dial."""


def level_agent(level: str, settings: Mapping[str, str], seed: int | None) -> BotAgent:
    """The agent for a level's name and a spec's settings."""
    given = parse_settings(SETTINGS | {"trust": bool, "release": int}, level, settings)
    release, _ = given.pop("release", None), given.pop("trust", None)
    if release is not None and release not in RELEASED_WEIGHTS:
        known = ", ".join(map(str, RELEASED_WEIGHTS))
        raise ShkobbaError(
            f'agent "{level}": there is no release {release}. This version has: {known}.'
        )
    preset = RELEASED_HARD[release] if release and level == "hard" else LEVELS[level]
    networks = load_models(RELEASED_WEIGHTS[release] if release else SHIPPED)
    return build(_changed(preset, given), networks, seed)


def preset_text(level: str) -> str:
    """A level's settings that are not the defaults, as a spec would give them."""
    settings = vars(LEVELS[level]).items()
    return ",".join(f"{key}={it}".lower() for key, it in settings if it != getattr(Bot, key))


def network_agent(
    source: Path | Networks, name: str, settings: Mapping[str, str], seed: int | None
) -> BotAgent:
    """The agent for a user's weights or models. Without settings, the network plays alone.

    A level leaves out what the networks cannot play. Asking for that by name is an error.
    """
    given = parse_settings(SETTINGS | {"trust": bool, "level": Level}, name, settings)
    trust, level = given.pop("trust", False), given.pop("level", None)
    networks = load_models(source, trust) if isinstance(source, Path) else source
    preset = LEVELS[level].fitted_to(networks) if level else Bot()
    return build(_changed(preset, given), networks, seed)


def _changed(preset: Bot, given: Mapping[str, Any]) -> Bot:
    bot = replace(preset, **given)
    if given.get("endgame") and not bot.solver:
        raise ShkobbaError('the setting "endgame" needs solver=true.')
    return bot


def weights_named(name: str) -> Path:
    """Where the weights are, for a level's name, a run folder or a weights file."""
    level, _, setting = name.lower().replace(" ", "").partition(":")
    folders = {"": SHIPPED} | {f"release={n}": folder for n, folder in RELEASED_WEIGHTS.items()}
    if level in LEVELS and setting in folders:
        return folders[setting]
    path = path_of(name)
    if not path.exists():
        raise ShkobbaError(f'"{name}" is neither a level nor an existing run folder or file.')
    return path
