"""What an agent spec stood for when it played."""

from dataclasses import dataclass
from typing import Self

from shkobba_agents.specs import AgentSpec


@dataclass(frozen=True)
class AgentSetup:
    spec: str
    settings: dict[str, str]
    """The settings that the spec gives. The others have this version's defaults."""
    sha256: dict[str, str]
    """By file name, the digests of its weights or its code."""

    @classmethod
    def of(cls, spec: str) -> Self:
        parsed = AgentSpec.parse(spec)
        return cls(spec, dict(parsed.settings), parsed.digests())
