"""An agent's settings: from the text of a spec to the arguments of what makes the agent."""

import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from shkobba_agents.agent import Agent
from shkobba_agents.search.solver import Solving
from shkobba_agents.wrappers.handicaps import Forgetful
from shkobba_agents.wrappers.split import with_solver
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import parse_count

COMMON = {"solver": Solving, "history": bool}
"""The settings that every agent takes, with their types. A maker may see to them itself."""

_WORDS = {"true": True, "false": False, "none": None, "null": None}


def make_agent(
    maker: Callable[..., Agent], name: str, settings: Mapping[str, str], seed: int | None
) -> Agent:
    """Make a baseline, whose settings are its annotated keyword-only parameters."""
    own = {
        key: parameter.annotation
        for key, parameter in inspect.signature(maker).parameters.items()
        if parameter.kind is parameter.KEYWORD_ONLY and key != "seed"
    }
    arguments, common = read_settings(own, name, settings)
    return adapted(maker(seed=seed, **arguments), seed, **common)


def parse_settings(
    types: Mapping[str, Any], name: str, settings: Mapping[str, str]
) -> dict[str, Any]:
    """The values of some settings, given the types of all those that the agent `name` takes."""
    for key in settings:
        if key not in types:
            raise ShkobbaError(
                f'agent "{name}" has no setting "{key}". It takes: {", ".join(types)}.'
            )
    return {key: _value(types[key], name, key, text) for key, text in settings.items()}


def read_settings(
    own: Mapping[str, Any], name: str, settings: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of a maker's own settings, given their types, and those of the common ones."""
    values = parse_settings(COMMON | dict(own), name, settings)
    return {key: values.pop(key) for key in own if key in values}, values


def adapted(agent: Agent, seed: int | None, **common: Any) -> Agent:
    """The agent with the common settings applied."""
    if common:
        agent = agent if common.get("history", True) else Forgetful(agent)
        agent = with_solver(agent, common.get("solver", False))
        agent.reseed(seed)
    return agent


def _value(kind: Any, name: str, key: str, text: str) -> Any:
    from pydantic import PydanticUserError, TypeAdapter, ValidationError  # It is slow to import.

    wrong = f'agent "{name}": {key}={text} is wrong'
    try:
        adapter = TypeAdapter(kind)
        schema = adapter.json_schema()
    except PydanticUserError:  # A user's class may ask for a type that no text can give.
        schema = {}
    if not schema:
        return _guess(text)
    is_count = any(each.get("type") == "integer" for each in schema.get("anyOf", [schema]))
    try:
        return adapter.validate_python(parse_count(text) if is_count else text)
    except ShkobbaError as error:
        raise ShkobbaError(f"{wrong}: {error}") from None
    except ValidationError as error:
        raise ShkobbaError(
            f"{wrong}: {error.errors()[0]['msg'].replace('Input', 'it', 1)}."
        ) from None


def _guess(text: str) -> Any:
    """For a parameter without a type: a number, a truth value, None, or else the text."""
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return _WORDS.get(text.lower(), text)
