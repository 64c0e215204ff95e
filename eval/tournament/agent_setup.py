"""What an agent spec stood for when it played."""

from dataclasses import dataclass
from typing import Self

from shkobba_agents.specs import AgentSpec
from shkobba_env.errors import ShkobbaError


@dataclass(frozen=True)
class AgentSetup:
    spec: str
    settings: dict[str, str]
    """Those that the spec gives. The others have this version's defaults."""
    sha256: dict[str, str]
    """Of the files that the spec names."""

    @classmethod
    def of(cls, spec: str) -> Self:
        try:
            parsed = AgentSpec.parse(spec)
        except ShkobbaError:  # Loading the agent will say what is wrong.
            return cls(spec, {}, {})
        return cls(spec, dict(parsed.settings), parsed.digests())
