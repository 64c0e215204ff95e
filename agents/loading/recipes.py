"""The one way to take an agent: a spec, a live object, or two of those as partners."""

import os
import pickle
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from math import inf
from numbers import Real
from typing import Any, Protocol, TypeAlias

from shkobba_agents.agent import Agent
from shkobba_agents.external.python_bot import as_agent
from shkobba_agents.loading.fingerprints import fingerprint_of, object_fingerprint, spec_fingerprint
from shkobba_agents.loading.specs import AgentSpec, Kind
from shkobba_agents.wrappers.mixture import Mixture
from shkobba_agents.wrappers.split import SplitAgent, is_second_partner
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.notation import Move

_SPACED_PLUS = re.compile(r"\s\+\s")
_PLUS = re.compile(r"(?<!\d[eE])\+|\+(?!\d)")  # but not the one in 1e+3


class Chooser(Protocol):
    def choose(self, view: dict[str, Any], /) -> Move | str: ...


OneAgent: TypeAlias = "str | os.PathLike[str] | AgentSpec | Agent | Chooser | Recipe"
AgentLike: TypeAlias = "OneAgent | tuple[OneAgent, OneAgent]"


class Recipe:
    """An agent as it was given, which any process can load. Make one with `Recipe.of`."""

    def __init__(self, name: str, source: Any) -> None:
        self.name, self.source = name, source
        """An `AgentSpec`, a live object, or a pair of recipes."""

    @classmethod
    def of(cls, given: AgentLike, players: int | None = None) -> "Recipe":
        """Partners are `"A+B"` or a pair. They are refused if there are to be two `players`."""
        if isinstance(given, str):
            parts = _partners_in(given.strip(), players)
            recipes = tuple(cls(text, AgentSpec.parse(text)) for text in parts)
            recipe = recipes[0] if len(parts) == 1 else cls(given.strip(), recipes)
        elif isinstance(given, os.PathLike | AgentSpec):
            recipe = cls(str(spec := AgentSpec.parse(given)), spec)
        elif isinstance(given, tuple) and len(given) > 1:
            recipes = tuple(each for part in given for each in cls.of(part).partners)
            recipe = cls("+".join(each.name for each in recipes), recipes)
        elif isinstance(given, Recipe):
            recipe = given
        else:
            name = getattr(given, "name", None)
            recipe = cls(name if isinstance(name, str) else type(given).__name__, given)
            as_agent(given, recipe.name)
        if (size := len(recipe.partners)) > (players or 4) // 2:
            hint = "Partners need four players." if size == 2 else "A side has two seats at most."
            raise ShkobbaError(f'"{recipe.name}" names {size} agents for one side. {hint}')
        return recipe

    @property
    def partners(self) -> tuple["Recipe", ...]:
        """Its two partners, or else only itself."""
        return self.source if type(self.source) is tuple else (self,)

    @property
    def spec(self) -> AgentSpec | None:
        return self.source if isinstance(self.source, AgentSpec) else None

    @cached_property
    def fingerprint(self) -> str:
        """Of the agent as it was when this was first read. Weights must then stay as they were."""
        if len(self.partners) > 1:
            return fingerprint_of(*(each.fingerprint for each in self.partners))
        if self.spec:
            return spec_fingerprint(self.spec)
        stated = getattr(self.source, "fingerprint", None)
        return stated if isinstance(stated, str) else object_fingerprint(self.source)

    def load(self, seed: int | None = None, closer: ExitStack | None = None) -> Agent:
        """The agent. A live object is not copied or closed, and is reseeded only by a seed."""
        if len(self.partners) > 1:
            first, second = (each.load(None, closer) for each in self.partners)
            return SplitAgent(first, second, is_second_partner, seed)
        if self.spec is None:
            agent = as_agent(self.source, self.name)
            if seed is not None:
                agent.reseed(seed)
            return agent
        agent = self.spec.load(seed)
        if closer:
            closer.callback(agent.close)
        if self.spec.kind not in (Kind.PYTHON, Kind.COMMAND):  # A user's may yet change.
            now = spec_fingerprint(self.spec)
            vars(agent).update(name=str(self.spec), spec=self.spec, fingerprint=now)
            if vars(self).get("fingerprint", now) != now:
                raise ShkobbaError(
                    f'the weights of "{self.name}" changed as the work began, so its workers might '
                    "play different ones. Run it again, or on a copy if they are being trained."
                )
        return agent

    @contextmanager
    def playing(self, seed: int | None = None) -> Iterator[Agent]:
        """`load`, and afterwards close what was loaded."""
        with ExitStack() as closer:
            yield self.load(seed, closer)

    def __getstate__(self) -> dict[str, Any]:
        """A live object goes to a worker with the code of a notebook's classes and lambdas."""
        if self.spec or len(self.partners) > 1:
            return vars(self)
        import cloudpickle

        try:
            return vars(self) | {"source": cloudpickle.dumps(self.source)}
        except Exception as error:
            raise ShkobbaError(
                f'the agent "{self.name}" cannot be sent to another process ({error}). '
                "Give `workers=1`, or name it by a py: spec."
            ) from None

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self.source, bytes):
            self.source = pickle.loads(self.source)


def load_agent(spec: AgentLike, seed: int | None = None) -> Agent:
    """The agent for a spec: a name or a path, with optional settings, or `py:…` or `cmd:…`.

    Like every function that takes an agent, it also takes partners or a live object.

    >>> agent = load_agent("ismcts:simulations=1000", seed=0)
    """
    return Recipe.of(spec).load(seed)


def fingerprint(agent: AgentLike) -> str:
    """What stored results know an agent by. It is the same only for agents that play alike."""
    return Recipe.of(agent).fingerprint


def mixture(members: Mapping[Any, float] | list[AgentLike], seed: int | None = None) -> Mixture:
    """An agent that draws one of some agents for each episode: by their weights, or evenly.

    >>> population = mixture({"greedy": 0.7, "counter": 0.3})
    """
    if not isinstance(members, Mapping | list | tuple):
        raise ShkobbaError("a mixture takes a list of agents, or a dict of their weights.")
    weights = list(members.values()) if isinstance(members, Mapping) else [1] * len(members)
    if not (all(isinstance(w, Real) and 0 <= w < inf for w in weights) and any(weights)):
        raise ShkobbaError(f"a mixture's weights are numbers from 0, and not all 0, not {weights}.")
    recipes = list(map(Recipe.of, members))
    shares = (f"{each.name}: {weight:g}" for each, weight in zip(recipes, weights, strict=True))
    name = f"mixture({', '.join(shares)})"
    return Mixture([each.load() for each in recipes], weights, name, seed)


def _partners_in(text: str, players: int | None) -> list[str]:
    """The specs in `A+B`. A plus may also be part of a path, a command or a setting."""
    if whole := _parsed(text):
        is_path = whole.kind in (Kind.WEIGHTS, Kind.ONNX) and not whole.settings
        takes_any_text = whole.kind is Kind.COMMAND or (
            whole.kind is Kind.PYTHON and whole.settings
        )
        if is_path or (takes_any_text and players != 4):
            return [text]
    specs = _SPACED_PLUS.split(text, maxsplit=1) if "cmd:" in text else _split_between(text)
    return [spec.strip() for spec in specs]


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
