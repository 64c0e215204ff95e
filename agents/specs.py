"""Agent specs: the one way to name an agent in Python, in YAML and on the command line."""

import inspect
import os
import re
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import TypeAdapter, ValidationError

from shkobba_agents.agent import Agent
from shkobba_agents.search.solver import Solving, with_solver
from shkobba_agents.wrappers.handicaps import Forgetful
from shkobba_env.errors import ShkobbaError

# A maker takes `seed` and its settings as annotated keywords. It is imported only when it is asked
# for, so that the baselines load without torch.
NAMED_AGENTS = {
    "random": "shkobba_agents.baselines.heuristics:RandomAgent",
    "greedy": "shkobba_agents.baselines.heuristics:GreedyAgent",
    "counter": "shkobba_agents.baselines.heuristics:CounterAgent",
    "pimc": "shkobba_agents.baselines.pimc:PimcAgent",
    "ismcts": "shkobba_agents.baselines.ismcts:IsmctsAgent",
    "easy": "shkobba_agents.levels:easy",
    "medium": "shkobba_agents.levels:medium",
    "hard": "shkobba_agents.levels:hard",
    "expert": "shkobba_agents.levels:expert",
}

# These run code. A maker takes the text after the prefix, and `seed`.
_PREFIXED_AGENTS = {
    "py": "shkobba_agents.external.python_bot:python_agent",
    "cmd": "shkobba_agents.external.command_bot:CommandBot",
}

_STORED_AGENT = "shkobba_agents.stored:stored_agent"
_EXPORTED_AGENT = "shkobba_agents.export.agent:exported_agent"
_SETTINGS = re.compile(r"(?P<name>.+):(?P<settings>[^:/\\]*=[^:/\\]*)", re.DOTALL)


def load_agent(spec: str | os.PathLike[str], seed: int | None = None) -> Agent:
    """The agent for a spec: a name or a path, with optional settings, or `py:…` or `cmd:…`.

    >>> agent = load_agent("ismcts:simulations=1000", seed=0)
    """
    text = os.fspath(spec).strip()
    prefix, colon, rest = text.partition(":")
    if colon and prefix in _PREFIXED_AGENTS:
        return resolve_name(_PREFIXED_AGENTS[prefix])(rest.strip(), seed=seed)

    name, settings = _split(text)
    arguments: tuple[Path, ...] = ()
    if name.lower() in NAMED_AGENTS:
        maker = resolve_name(NAMED_AGENTS[name.lower()])
    elif name and os.path.exists(path := Path(name).expanduser()):  # noqa: PTH110
        exported = path.suffix == ".onnx" or (path / "policy.onnx").exists()
        maker, arguments = resolve_name(_EXPORTED_AGENT if exported else _STORED_AGENT), (path,)
    else:
        raise ShkobbaError(_unknown_agent(name))

    own = _settings_of(maker)
    typed = _typed(_settings_of(_adapted) | own, name, settings)
    agent = maker(*arguments, seed=seed, **{key: typed.pop(key) for key in own if key in typed})
    return _adapted(agent, seed, **typed) if typed else agent


def _adapted(
    agent: Agent, seed: int | None, *, solver: Solving = False, history: bool = True
) -> Agent:
    """Apply the settings that every agent takes, where its maker doesn't see to them."""
    agent = with_solver(agent if history else Forgetful(agent), solver)
    agent.reseed(seed)
    return agent


def _split(text: str) -> tuple[str, dict[str, str]]:
    match = _SETTINGS.fullmatch(text)
    if match is None or os.path.exists(text):  # noqa: PTH110
        return text, {}
    settings: dict[str, str] = {}
    for item in filter(str.strip, match["settings"].split(",")):
        key, equals, value = (part.strip() for part in item.partition("="))
        if not equals:
            raise ShkobbaError(f'agent "{text}": write the setting "{key}" as key=value.')
        if key in settings:
            raise ShkobbaError(f'agent "{text}": the setting "{key}" is given twice.')
        settings[key] = value
    return match["name"].strip(), settings


def _settings_of(maker: Callable[..., Agent]) -> dict[str, Any]:
    """The annotations of a maker's keyword-only parameters."""
    return {
        key: parameter.annotation
        for key, parameter in inspect.signature(maker).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and key != "seed"
    }


def _typed(annotations: dict[str, Any], name: str, settings: dict[str, str]) -> dict[str, Any]:
    typed = {}
    for key, value in settings.items():
        if key not in annotations:
            known = ", ".join(annotations)
            raise ShkobbaError(f'agent "{name}" has no setting "{key}". It takes: {known}.')
        try:
            typed[key] = TypeAdapter(annotations[key]).validate_python(value)
        except ValidationError as error:
            reason = error.errors()[0]["msg"].replace("Input", "it", 1)
            raise ShkobbaError(f'agent "{name}": {key}={value} is wrong: {reason}.') from None
    return typed


def _unknown_agent(name: str) -> str:
    message = f'"{name}" is neither an agent\'s name nor an existing path.'
    if nearest := get_close_matches(name.lower(), NAMED_AGENTS, n=1):
        return f'{message} Did you mean "{nearest[0]}"?'
    return f"{message} The names are: {', '.join(NAMED_AGENTS)}."
