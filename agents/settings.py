"""An agent's settings: checking them against their types, and giving them to its maker."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeAlias

from shkobba_agents.agent import Agent
from shkobba_agents.importing.user_code import signature
from shkobba_agents.search.solver import Solving
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import parse_count

Settings: TypeAlias = Mapping[str, Any]
"""Each is a value, or its text in a spec."""

COMMON = {"solver": Solving, "history": bool}
"""The settings of every agent, with their types. A constructor that declares one handles it."""

_TYPES_OF_DEFAULTS = {bool: bool, str: str, float: float, int: int | float}
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def make_agent(
    maker: Callable[..., Any],
    name: str,
    settings: Settings,
    seed: int | None,
    start: Callable[[Any, int | None], Agent] = lambda maker, seed: maker(seed=seed),
) -> Agent:
    """Make a baseline or a user's bot, whose settings are its maker's parameters, but `seed`."""
    own = _parameter_types(maker, settings)
    values = parse_settings(COMMON | own, name, settings)
    arguments = {key: values.pop(key) for key in own if key in values}
    agent = start(partial(maker, **arguments) if arguments else maker, seed)
    if not values:
        return agent
    from shkobba_agents.bot import Bot, adapted  # It imports every search.

    return adapted(agent, Bot(**values), seed)


def parse_settings(types: Mapping[str, Any], name: str, settings: Settings) -> dict[str, Any]:
    """The values of some settings, given the types of all those that the agent `name` takes."""
    for key in settings:
        if key not in types:
            raise ShkobbaError(
                f'agent "{name}" has no setting "{key}". It takes: {", ".join(types)}.'
            )
    return {key: _value(types[key], name, key, given) for key, given in settings.items()}


def _parameter_types(maker: Any, given: Settings) -> dict[str, Any]:
    """A parameter without an annotation has the type of its default."""
    types: dict[str, Any] = {}
    for key, parameter in signature(maker).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            types |= {key: Any for key in given if key not in types and key not in COMMON}
        elif key != "seed" and parameter.kind is not parameter.VAR_POSITIONAL:
            types[key] = parameter.annotation
            if parameter.annotation is parameter.empty or isinstance(parameter.annotation, str):
                types[key] = _TYPES_OF_DEFAULTS.get(type(parameter.default), Any)
    return types


def _value(kind: Any, name: str, key: str, given: Any) -> Any:
    from pydantic import PydanticUserError, TypeAdapter, ValidationError  # It is slow to import.

    wrong = f'agent "{name}": {key}={given} is wrong'
    try:
        adapter = TypeAdapter(kind)
        schema = adapter.json_schema()
    except PydanticUserError:  # A user's class may ask for a type that no text can give.
        schema = {}
    takes = {each.get("type") for each in schema.get("anyOf", [schema])}
    if not schema or ("null" in takes and _guess(str(given)) is None):
        return _guess(str(given))
    try:
        return adapter.validate_python(parse_count(given) if "integer" in takes else given)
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
