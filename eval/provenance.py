"""All that it takes to repeat a tournament."""

import hashlib
import platform
import shlex
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Self

from shkobba_agents.specs import _split
from shkobba_env.rules import Rules
from shkobba_eval.sequential import SequentialTest
from shkobba_eval.tournament import Tournament

_LIBRARIES = ("shkobba", "numpy", "numba", "torch", "onnxruntime")
_AGENT_FILES = (".safetensors", ".onnx")


@dataclass(frozen=True)
class AgentSetup:
    spec: str
    settings: dict[str, str]
    """Those that the spec gives. The others have this version's defaults."""
    sha256: dict[str, str]
    """Of the files that the spec names."""

    @classmethod
    def of(cls, spec: str) -> Self:
        prefix, _, rest = spec.partition(":")
        if prefix == "cmd":
            return cls(spec, {}, _digests(shlex.split(rest)))
        if prefix == "py":
            module = rest.rpartition(":")[0].strip()
            return cls(spec, {}, _digests([module, f"{module.replace('.', '/')}.py"]))
        name, settings = _split(spec)
        inside = (path for path in Path(name).expanduser().glob("*") if path.suffix in _AGENT_FILES)
        return cls(spec, settings, _digests([name, *sorted(map(str, inside))]))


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
            agents={
                each.name: list(map(AgentSetup.of, each.specs)) for each in tournament.entrants
            },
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


def _digests(names: list[str]) -> dict[str, str]:
    digests = {}
    for name in names:
        with suppress(OSError, RuntimeError, ValueError):  # Most of a command's words are no file.
            if (path := Path(name).expanduser()).is_file():
                with path.open("rb") as file:
                    digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
    return digests
