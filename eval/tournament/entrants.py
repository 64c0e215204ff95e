"""Who takes part in a tournament, and under which names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self, TypeAlias

from shkobba_agents.loading.recipes import AgentLike, Recipe
from shkobba_agents.loading.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError

MAX_ENTRANTS = 64

_LABEL = re.compile(r"(?P<name>[^:=/\\]+)=(?P<spec>.+)", re.DOTALL)


@dataclass(frozen=True)
class Entrant:
    """One agent or two partners, under a name that no other entrant has. `text` is as given."""

    text: str
    name: str
    recipe: Recipe

    @property
    def players(self) -> tuple[str, ...]:
        """A name for each of its agents."""
        partners = self.recipe.partners
        return tuple(each.name for each in partners) if len(partners) > 1 else (self.name,)

    def setups(self) -> list["AgentSetup"]:
        return list(map(AgentSetup.of, self.recipe.partners))


@dataclass(frozen=True)
class AgentSetup:
    """What an agent was when it played. The `spec` of a live object is only its name."""

    spec: str
    settings: dict[str, str]
    """The settings that the spec gives. The others have this version's defaults."""
    sha256: dict[str, str]
    """By file name, the digests of its weights or its code."""
    fingerprint: str
    is_object: bool = False

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        if (spec := recipe.spec) is None:
            return cls(recipe.name, {}, {}, recipe.fingerprint, is_object=True)
        return cls(recipe.name, dict(spec.settings), spec.digests(), recipe.fingerprint)


Field: TypeAlias = "Sequence[AgentLike | Entrant] | Mapping[str, AgentLike]"
"""Some agents. A spec may be `NAME=SPEC`, and a dict names any agent."""


def read_entrants(agents: Field, players: int | None, fewest: int = 2) -> list[Entrant]:
    """A spec that names no agent is refused here, before any game."""
    if isinstance(agents, str):
        raise ShkobbaError(f'give the agents as a list, not as the one text "{agents}".')
    if not fewest <= len(agents) <= MAX_ENTRANTS:
        raise ShkobbaError(f"name from {fewest} to {MAX_ENTRANTS} agents, not {len(agents)}.")
    entrants: list[Entrant] = []
    seen: Counter[str] = Counter()
    for label, agent in agents.items() if isinstance(agents, Mapping) else map(_labelled, agents):
        if isinstance(agent, Entrant):
            entrants.append(agent)
            continue
        recipe = Recipe.of(agent, players)
        name = given = str(label) if label is not None else recipe.name
        text = recipe.name if label is None else f"{label}={recipe.name}"
        while any(name == entrant.name for entrant in entrants):
            seen[given] += 1
            name = f"{given} #{seen[given] + 1}"
        entrants.append(Entrant(text, name, recipe))
    return entrants


def _labelled(agent: "AgentLike | Entrant") -> "tuple[str | None, AgentLike | Entrant]":
    """The two parts of `NAME=SPEC`, unless the whole is a path."""
    if not isinstance(agent, str) or not (label := _LABEL.fullmatch(agent.strip())):
        return None, agent
    with suppress(ShkobbaError):
        if AgentSpec.parse(agent).kind in (Kind.WEIGHTS, Kind.ONNX):
            return None, agent
    return label["name"].strip(), label["spec"]
