"""Agent specs: the one way to name an agent in Python, in YAML and on the command line."""

import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from enum import StrEnum
from pathlib import Path
from pkgutil import resolve_name
from typing import Self

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_line import split_command
from shkobba_agents.importing.user_code import source_files
from shkobba_agents.paths import MODEL_FILE, RELEASED_WEIGHTS, SHIPPED, WEIGHTS_FILE, level_files
from shkobba_agents.settings import make_agent
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import parse_count, path_of
from shkobba_env.system.files import newest

BASELINES = {
    "random": "shkobba_agents.baselines.heuristics:RandomAgent",
    "greedy": "shkobba_agents.baselines.heuristics:GreedyAgent",
    "counter": "shkobba_agents.baselines.heuristics:CounterAgent",
    "pimc": "shkobba_agents.baselines.pimc:PimcAgent",
    "ismcts": "shkobba_agents.baselines.ismcts:IsmctsAgent",
}
LEVELS = ("easy", "medium", "hard", "expert")
NAMED_AGENTS = (*BASELINES, *LEVELS)

_SETTINGS = re.compile(r"(?P<name>.+):(?P<settings>[^:/\\]*=[^:/\\]*)", re.DOTALL)
# A class's settings may hold paths, so here they begin after the first name that a key follows.
_CLASS_SETTINGS = re.compile(r"(?P<name>.+?:\s*[\w.]+)\s*:(?P<settings>\s*\w+\s*=.*)", re.DOTALL)


class Kind(StrEnum):
    BASELINE = "baseline"
    LEVEL = "level"
    WEIGHTS = "weights"  # a run folder, a weights file or a checkpoint
    ONNX = "onnx"  # an export's folder, or any ONNX file
    PYTHON = "py"
    COMMAND = "cmd"


@dataclass(frozen=True)
class AgentSpec:
    """A spec, taken apart. `str(spec)` is text that parses back to it."""

    kind: Kind
    name: str
    """The agent's name, its path, its `module:Class` or its command line."""
    settings: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, spec: "str | os.PathLike[str] | AgentSpec") -> "AgentSpec":
        """A name comes before a path of the same spelling, unless it is given as a `Path`."""
        if isinstance(spec, AgentSpec):
            return spec
        if not isinstance(spec, str | os.PathLike):
            raise ShkobbaError(f'an agent spec is text or a path, such as "hard", not {spec!r}.')
        if not isinstance(spec, str) and os.path.exists(spec):  # noqa: PTH110
            return cls.of_path(spec)
        text = os.fspath(spec).strip()
        prefix, colon, rest = text.partition(":")
        if colon and prefix == Kind.COMMAND:
            return cls(Kind.COMMAND, rest.strip())
        if colon and prefix == Kind.PYTHON:
            return cls(Kind.PYTHON, *split_settings(rest.strip(), _CLASS_SETTINGS))
        name, settings = split_settings(text)
        if (word := name.lower()) in NAMED_AGENTS:
            return cls(Kind.LEVEL if word in LEVELS else Kind.BASELINE, word, settings)
        if name and os.path.exists(path_of(name)):  # noqa: PTH110
            return cls(_kind_of(path_of(name)), name, settings)
        raise ShkobbaError(_unknown_agent(name))

    @classmethod
    def of_path(cls, path: str | os.PathLike[str], **settings: str) -> Self:
        """The spec of a folder or a file, spelt so that it cannot be taken for anything else."""
        name = os.fspath(path)
        is_word = name.lower() in NAMED_AGENTS or name.startswith(("py:", "cmd:", "-", "~", " "))
        if is_word or re.match(r"[^/\\]*=", name):  # A tournament reads NAME=SPEC as a label.
            name = os.curdir + os.sep + name
        return cls(_kind_of(Path(path)), name, settings)

    def __str__(self) -> str:
        prefix = f"{self.kind}:" if self.kind in (Kind.PYTHON, Kind.COMMAND) else ""
        settings = ",".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{prefix}{self.name}:{settings}" if settings else prefix + self.name

    @property
    def path(self) -> Path:
        """The folder or the file of a spec that names one."""
        return path_of(self.name)

    def load(self, seed: int | None = None) -> Agent:
        """Each kind of agent is imported only when it is asked for, so a command starts quickly."""
        match self.kind:
            case Kind.COMMAND:
                from shkobba_agents.external.command_bot import CommandBot

                return CommandBot(self.name, seed)
            case Kind.PYTHON:
                from shkobba_agents.external.python_bot import find_bot

                maker, start = find_bot(self.name)
                return make_agent(maker, f"py:{self.name}", self.settings, seed, start)
            case Kind.BASELINE:
                baseline = resolve_name(BASELINES[self.name])
                return make_agent(baseline, self.name, self.settings, seed)
            case Kind.ONNX:
                from shkobba_agents.loading.exports.agent import onnx_agent

                return onnx_agent(self.path, self.name, self.settings, seed)
        from shkobba_agents.loading.levels import level_agent, network_agent

        if self.kind is Kind.LEVEL:
            return level_agent(self.name, self.settings, seed)
        return network_agent(self.path, self.name, self.settings, seed)

    def files(self) -> list[Path]:
        """The files that decide how the agent plays, as far as the spec shows them."""
        return [path for path in dict.fromkeys(self._paths()) if os.path.isfile(path)]  # noqa: PTH113

    def digests(self) -> dict[str, str]:
        """The SHA-256 of each of those files. A level's are listed by their names alone."""
        digests = {}
        for path in self.files():
            with suppress(OSError), path.open("rb") as file:  # Loading will say what is wrong.
                name = path.name if self.kind is Kind.LEVEL else str(path)
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def _paths(self) -> Iterator[Path]:
        if self.kind is Kind.LEVEL:
            release = parse_count(self.settings.get("release"))
            yield from level_files(RELEASED_WEIGHTS.get(release, SHIPPED)).values()
        elif self.kind is Kind.WEIGHTS:
            yield newest(self.path / WEIGHTS_FILE if self.path.is_dir() else self.path)
        elif self.kind is Kind.ONNX:
            from shkobba_agents.models.on_observations.onnx_file import data_files

            file = self.path / MODEL_FILE if self.path.is_dir() else self.path
            yield from (file, *data_files(file))
        elif self.kind is Kind.PYTHON:
            yield from source_files(self.name)
            yield from map(path_of, self.settings.values())
        elif self.kind is Kind.COMMAND:
            with suppress(ValueError):
                yield from map(Path, split_command(self.name))


def _kind_of(path: Path) -> Kind:
    return (
        Kind.ONNX
        if path.suffix.lower() == ".onnx" or (path / MODEL_FILE).exists()
        else Kind.WEIGHTS
    )


def split_settings(text: str, pattern: re.Pattern[str] = _SETTINGS) -> tuple[str, dict[str, str]]:
    """A spec's name or path, which need not exist, and its settings."""
    match = pattern.fullmatch(text)
    if match is None or os.path.exists(text):  # noqa: PTH110
        return text, {}
    settings: dict[str, str] = {}
    # A comma before three digits is within a number, as in worlds=1,000.
    for item in filter(str.strip, re.split(r",(?!\d{3}(?:,|\s*$))", match["settings"])):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise ShkobbaError(f'agent "{text}": write the setting "{key}" as key=value.')
        if key in settings:
            raise ShkobbaError(f'agent "{text}": the setting "{key}" is given twice.')
        settings[key] = value
    return match["name"].strip(), settings


def _unknown_agent(name: str) -> str:
    message = f'"{name}" is neither an agent\'s name nor an existing path.'
    if nearest := get_close_matches(name.lower(), NAMED_AGENTS, n=1):
        return f'{message} Did you mean "{nearest[0]}"?'
    return f"{message} The names are: {', '.join(NAMED_AGENTS)}."
