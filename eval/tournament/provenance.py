"""All that it takes to repeat a tournament."""

import platform
import shlex
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from typing import Self

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_env.rules import Rules, changed_options
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.entrants import AgentSetup
from shkobba_eval.tournament.round_robin import Tournament

_LIBRARIES = ("shkobba", "numpy", "numba", "torch", "onnxruntime")


@dataclass(frozen=True)
class Provenance:
    """The `setup` of a summary. `agents` has, by entrant, what each of its specs stood for."""

    command: str
    rules: Rules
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
    def of(cls, tournament: Tournament) -> Self:
        versions = {"python": platform.python_version()}
        for library in _LIBRARIES:
            with suppress(metadata.PackageNotFoundError):
                versions[library] = metadata.version(library)
        return cls(
            command=_command(tournament),
            rules=tournament.schedule.rules,
            seed=tournament.schedule.seed,
            remove_luck=tournament.schedule.remove_luck,
            sprt=tournament.sprt,
            agents=tournament.setups,
            versions=versions,
            machine=f"{platform.system()} {platform.machine()}",
            workers=tournament.workers,
            seconds=round(tournament.seconds, 2),
            finished_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )


def _command(tournament: Tournament) -> str:
    schedule, sprt = tournament.schedule, tournament.sprt
    options = [f"--{schedule.unit}", str(2 * schedule.shuffles), "--seed", str(schedule.seed)]
    for rule, value in changed_options(schedule.rules).items():
        has_flag = rule in ("players", "target")
        options += [f"--{rule}", str(value)] if has_flag else ["--rule", f"{rule}={value}".lower()]
    if schedule.remove_luck:
        options += ["--remove-luck"]
    if sprt:
        options += ["--sprt", "--sprt-gap", str(sprt.gap), "--sprt-error", str(sprt.error)]
    if tournament.move_timeout != DEFAULT_TIMEOUT:
        options += ["--move-timeout", f"{tournament.move_timeout:g}"]
    agents = [entrant.text for entrant in tournament.entrants]
    like_options = any(agent.startswith("-") for agent in agents)
    words = [*options, "--", *agents] if like_options else [*agents, *options]
    return shlex.join(["shkobba", "eval", *words])
