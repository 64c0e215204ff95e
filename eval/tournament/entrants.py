"""Who takes part in a tournament: reading `[NAME=]SPEC[+SPEC]`."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeAlias

from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

MAX_ENTRANTS = 64

_SPACED_PLUS = re.compile(r"\s\+\s")
_PLUS = re.compile(r"(?<!\d[eE])\+|\+(?!\d)")  # but not the one in 1e+3
_LABEL = re.compile(r"(?P<name>[^:=/\\]+)=(?P<spec>.+)", re.DOTALL)


@dataclass(frozen=True)
class Entrant:
    """One agent, or with four players two partners, under a name that no other entrant has."""

    text: str
    name: str
    specs: tuple[str, ...]

    @property
    def players(self) -> tuple[str, ...]:
        """A name for each of its agents."""
        return self.specs if len(self.specs) > 1 else (self.name,)


@dataclass(frozen=True)
class AgentSetup:
    """What an agent spec stood for when it played."""

    spec: str
    settings: dict[str, str]
    """The settings that the spec gives. The others have this version's defaults."""
    sha256: dict[str, str]
    """By file name, the digests of its weights or its code."""
    preset: str = ""
    """The settings that its level stood for."""

    @classmethod
    def of(cls, spec: str) -> Self:
        parsed = AgentSpec.parse(spec)
        return cls(spec, dict(parsed.settings), parsed.digests(), parsed.preset())


Entry: TypeAlias = str | os.PathLike[str] | Entrant


def read_entrants(texts: Sequence[Entry], rules: Rules) -> list[Entrant]:
    """An entrant for each text. A spec that names no agent is refused here, before any game."""
    if isinstance(texts, str):
        raise ShkobbaError(f'give the agents as a list, not as the one text "{texts}".')
    if not 2 <= len(texts) <= MAX_ENTRANTS:
        raise ShkobbaError(f"name from 2 to {MAX_ENTRANTS} agents, not {len(texts)}.")
    return named_entrants(texts, rules)


def named_entrants(texts: Sequence[Entry], rules: Rules) -> list[Entrant]:
    """The same for any number of texts."""
    entrants: list[Entrant] = []
    seen: Counter[str] = Counter()
    for entry in texts:
        if isinstance(entry, Entrant):
            entrants.append(entry)
            continue
        text = _as_text(entry)
        label = None if _is_path(_parsed(text)) else _LABEL.fullmatch(text)
        name = given = label["name"].strip() if label else text
        while any(name == entrant.name for entrant in entrants):
            seen[given] += 1
            name = f"{given} #{seen[given] + 1}"
        specs = _partners(label["spec"].strip() if label else text, rules)
        entrants.append(Entrant(text, name, specs))
    return entrants


def _as_text(given: str | os.PathLike[str]) -> str:
    """A `Path` that exists is spelt so that it stays one, even if it is called `hard`."""
    if isinstance(given, os.PathLike) and not os.path.exists(given):  # noqa: PTH110
        given = os.fspath(given)
    return given.strip() if isinstance(given, str) else str(AgentSpec.parse(given))


def _partners(text: str, rules: Rules) -> tuple[str, ...]:
    if whole := _parsed(text):
        takes_any_text = whole.kind is Kind.COMMAND or (
            whole.kind is Kind.PYTHON and whole.settings
        )
        if (_is_path(whole) and not whole.settings) or (takes_any_text and rules.players == 2):
            return (text,)
    specs = _SPACED_PLUS.split(text, maxsplit=1) if "cmd:" in text else _split_between(text)
    specs = [spec.strip() for spec in specs]
    if len(specs) > rules.players // 2:
        hint = "Partners need four players." if len(specs) == 2 else "A side has two seats at most."
        raise ShkobbaError(f'"{text}" names {len(specs)} agents for one side. {hint}')
    for spec in specs:
        AgentSpec.parse(spec)
    return tuple(specs)


def _split_between(text: str) -> list[str]:
    """Split at a plus that has a spec on each side. Any other is within a path or a setting."""
    for plus in _PLUS.finditer(text):
        halves = [text[: plus.start()], text[plus.end() :]]
        if all(map(_parsed, halves)):
            return halves
    if _parsed(text) and not _SPACED_PLUS.search(text):
        return [text]
    return _PLUS.split(text)  # One of the parts is mistyped, and will be named.


def _parsed(text: str) -> AgentSpec | None:
    with suppress(ShkobbaError):
        return AgentSpec.parse(text)
    return None


def _is_path(spec: AgentSpec | None) -> bool:
    return spec is not None and spec.kind in (Kind.WEIGHTS, Kind.ONNX)
