"""The four levels, which are presets of `Bot`, and the bot that a spec's settings describe."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from shkobba_agents.bot import SETTINGS, Bot, BotAgent, Networks, build
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import RELEASED_WEIGHTS, SHIPPED
from shkobba_agents.settings import Settings, parse_settings
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of

Level: TypeAlias = Literal["easy", "medium", "hard", "expert"]


def _levels(hard: Bot, **expert: Any) -> dict[str, Bot]:
    return {
        "easy": replace(hard, strength=40),
        "medium": replace(hard, strength=70),
        "hard": hard,
        "expert": replace(hard, search="rollouts", **expert),
    }


_HARD_2 = Bot(solver=True, solver_worlds=64, guesses=True, sensible=True)
_HARD_3 = replace(_HARD_2, endgame=5, within=0.45, breadth=0.45)
_HARD_4 = replace(_HARD_3, solver_worlds=128, deduction=450)
_EXPERT_3 = {"anchor": 0.005, "endgame": 6, "within": 0.6, "breadth": 0.6}

RELEASES = {
    1: _levels(Bot(solver=True), anchor=0.01),
    2: _levels(_HARD_2, anchor=0.007, within=0.5, solver_worlds=256),
    3: _levels(_HARD_3, **_EXPERT_3, solver_worlds=256),
    4: _levels(_HARD_4, **_EXPERT_3, solver_worlds=1024, deduction=4000),
}
"""What `LEVEL:release=N` plays. Published results name these, so none ever changes."""

LEVELS = RELEASES[max(RELEASES)]
HARD = LEVELS["hard"]

STRENGTHS = {name: bot.strength for name, bot in LEVELS.items() if bot.search == "none"}
"""The levels that are points on the dial."""

_LEVEL_SETTINGS = SETTINGS | {"trust": bool, "release": int}
_NETWORK_SETTINGS = _LEVEL_SETTINGS | {"level": Level}


def level_agent(level: str, settings: Settings, seed: int | None) -> BotAgent:
    """The agent for a level's name and some settings."""
    given = parse_settings(_LEVEL_SETTINGS, level, settings)
    bot = bot_of(level, given | {"level": level})
    return build(bot, load_models(RELEASED_WEIGHTS[given.get("release", max(RELEASES))]), seed)


def network_agent(
    source: Path | Networks, name: str, settings: Settings, seed: int | None
) -> BotAgent:
    """The agent for a user's weights or models. Without settings, the network plays alone."""
    given = parse_settings(_NETWORK_SETTINGS, name, settings)
    trust = given.get("trust", False)
    networks = load_models(source, trust) if isinstance(source, Path) else source
    return build(bot_of(name, given, networks), networks, seed)


def bot_of(name: str, settings: Settings, networks: Networks | None = None) -> Bot:
    """The bot that some settings describe, `level` and `release` among them.

    A level leaves out what the networks cannot play. Asking for that by name is an error.
    """
    given = parse_settings(_NETWORK_SETTINGS, name, settings)
    if (release := given.get("release", max(RELEASES))) not in RELEASES:
        known = ", ".join(map(str, RELEASES))
        raise ShkobbaError(
            f'agent "{name}": there is no release {release}. This version has: {known}.'
        )
    if "release" in given and "level" not in given:
        raise ShkobbaError(f'agent "{name}": the setting "release" needs a level.')
    preset = RELEASES[release][given["level"]] if "level" in given else Bot()
    changes = {key: value for key, value in given.items() if key in SETTINGS}
    bot = replace(preset.fitted_to(networks or {}), **changes)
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
