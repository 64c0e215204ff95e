"""What it takes to play a tournament again."""

import platform
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from typing import Any, Self

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_env.endgame.positions import NAMED
from shkobba_env.episodes import Episode
from shkobba_env.rules import Rules, changed_options
from shkobba_env.system.shell import quoted
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import AgentSetup
from shkobba_eval.tournament.saved import POSITION_FILE, SavedTournament

_LIBRARIES = ("shkobba", "numpy", "numba", "torch", "onnxruntime")


@dataclass(frozen=True)
class Provenance:
    """The `setup` of a summary. `agents` has, by entrant, what each of its specs stood for."""

    command: str
    """Empty if a live object played, which no command can name."""
    rules: Rules
    position: dict[str, Any] | None
    """Where the games began, if they were of the endgame."""
    seed: int
    remove_luck: bool
    sprt: SequentialTest | None
    agents: dict[str, list[AgentSetup]]
    versions: dict[str, str]
    machine: str
    workers: int
    seconds: float
    finished_at: str

    @classmethod
    def of(cls, tournament: SavedTournament) -> Self:
        versions, schedule = {"python": platform.python_version()}, tournament.schedule
        for library in _LIBRARIES:
            with suppress(metadata.PackageNotFoundError):
                versions[library] = metadata.version(library)
        return cls(
            command=_command(tournament),
            rules=schedule.rules,
            position=schedule.episode.position,
            seed=schedule.seed,
            remove_luck=schedule.remove_luck,
            sprt=tournament.sprt,
            agents=tournament.setups,
            versions=versions,
            machine=f"{platform.system()} {platform.machine()}",
            workers=tournament.workers,
            seconds=round(tournament.seconds, 2),
            finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )


def _command(tournament: SavedTournament) -> str:
    schedule, sprt = tournament.schedule, tournament.sprt
    setups = [each for side in tournament.setups.values() for each in side]
    if any(each.is_object for each in setups):
        return ""
    options = [f"--{schedule.unit}", str(2 * schedule.shuffles), "--seed", str(schedule.seed)]
    has_export = any(file.endswith(".onnx") for each in setups for file in each.sha256)
    rules = schedule.rules.to_dict() if has_export else changed_options(schedule.rules)
    for rule, value in rules.items():
        has_flag = rule in ("players", "target")
        options += [f"--{rule}", str(value)] if has_flag else ["--rule", f"{rule}={value}".lower()]
    if schedule.endgame:
        named = (name for name in NAMED if Episode.of("endgame", None, name) == schedule.endgame)
        options += ["--position", next(named, POSITION_FILE)]
    if schedule.remove_luck:
        options += ["--remove-luck"]
    if sprt:
        options += ["--sprt", "--sprt-gap", str(sprt.gap), "--sprt-error", str(sprt.error)]
    if tournament.move_timeout != DEFAULT_TIMEOUT:
        options += ["--move-timeout", f"{tournament.move_timeout:g}"]
    agents = [_as_played(*each, tournament.setups[each[0]]) for each in tournament.texts.items()]
    like_options = any(agent.startswith("-") for agent in agents)
    words = [*options, "--", *agents] if like_options else [*agents, *options]
    return quoted("shkobba", "eval", *words)


def _as_played(name: str, text: str, setups: list[AgentSetup]) -> str:
    """An entrant's text, unless that has come to mean another agent, as a level's does."""
    if all(each.spec in text for each in setups):
        return text
    return f"{name}=" * (":" not in name) + " + ".join(each.spec for each in setups)
