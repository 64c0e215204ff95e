"""All that it takes to repeat a tournament."""

import platform
import shlex
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib import metadata
from typing import Self

from shkobba_env.rules import Rules
from shkobba_eval.stats.sequential import SequentialTest
from shkobba_eval.tournament.agent_setup import AgentSetup
from shkobba_eval.tournament.round_robin import Tournament

_LIBRARIES = ("shkobba", "numpy", "numba", "torch", "onnxruntime")


@dataclass(frozen=True)
class Provenance:
    command: str
    rules: Rules
    seed: int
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
    words = ["shkobba", "eval", *(entrant.text for entrant in tournament.entrants)]
    words += [f"--{schedule.unit}", str(2 * schedule.deals), "--seed", str(schedule.seed)]
    for rule, value in asdict(schedule.rules).items():
        if value != getattr(Rules(), rule):
            is_switch = isinstance(value, bool)
            words += (
                ["--rule", f"{rule}={value}".lower()] if is_switch else [f"--{rule}", str(value)]
            )
    if sprt:
        words += ["--sprt", "--sprt-gap", str(sprt.gap), "--sprt-error", str(sprt.error)]
    return shlex.join(words)
