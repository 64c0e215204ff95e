"""Who takes part in a tournament."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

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


def read_entrants(texts: Sequence[str | os.PathLike[str]], rules: Rules) -> list[Entrant]:
    """Each text is `[NAME=]SPEC[+SPEC]`."""
    if isinstance(texts, str):
        raise ShkobbaError(f'give the agents as a list, not as the one text "{texts}".')
    if not 2 <= len(texts) <= MAX_ENTRANTS:
        raise ShkobbaError(f"name from 2 to {MAX_ENTRANTS} agents, not {len(texts)}.")
    entrants: list[Entrant] = []
    seen: Counter[str] = Counter()
    for text in (os.fspath(each).strip() for each in texts):
        label = None if _exists(text) else _LABEL.fullmatch(text)
        name = given = label["name"].strip() if label else text
        while any(name == entrant.name for entrant in entrants):
            seen[given] += 1
            name = f"{given} #{seen[given] + 1}"
        specs = _partners(label["spec"].strip() if label else text, rules)
        entrants.append(Entrant(text, name, specs))
    return entrants


def _partners(text: str, rules: Rules) -> tuple[str, ...]:
    is_command = text.startswith("cmd:")
    if _exists(text) or (is_command and rules.players == 2):
        return (text,)
    plus = _SPACED_PLUS if "cmd:" in text or _SPACED_PLUS.search(text) else _PLUS
    specs = tuple(spec.strip() for spec in plus.split(text, maxsplit=1 if "cmd:" in text else 0))
    if len(specs) > rules.players // 2:
        hint = "Partners need four players." if len(specs) == 2 else "A side has two seats at most."
        raise ShkobbaError(f'"{text}" names {len(specs)} agents for one side. {hint}')
    return specs


def _exists(text: str) -> bool:
    """Whether the text is a path, perhaps with settings after it."""
    return any(map(os.path.exists, (text, text.rpartition(":")[0])))
