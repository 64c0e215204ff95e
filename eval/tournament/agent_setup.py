"""What an agent spec stood for when it played."""

import hashlib
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from shkobba_agents.specs import _split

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
        settings = {} if spec.startswith(("cmd:", "py:")) else _split(spec)[1]
        digests = {}
        for name in _file_names(spec):
            with suppress(OSError, RuntimeError, ValueError):  # Most of a command is no file.
                if (path := Path(name).expanduser()).is_file():
                    with path.open("rb") as file:
                        digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return cls(spec, settings, digests)


def _file_names(spec: str) -> Iterator[str]:
    prefix, _, rest = spec.partition(":")
    with suppress(OSError, RuntimeError, ValueError):  # Loading the agent will say what is wrong.
        if prefix == "cmd":
            yield from shlex.split(rest)
        elif prefix == "py":
            module = rest.rpartition(":")[0].strip()
            yield from (module, f"{module.replace('.', '/')}.py")
        else:
            yield (name := _split(spec)[0])
            inside = sorted(Path(name).expanduser().glob("*"))
            yield from (str(path) for path in inside if path.suffix in _AGENT_FILES)
