"""Finding a config's method: a built-in one by its name, or a user's by its import path."""

from difflib import get_close_matches
from inspect import isabstract

from pydantic import ValidationError

from shkobba_agents.importing.user_code import imported
from shkobba_env.errors import ShkobbaError
from shkobba_train.config.schema import Config, Optimisation
from shkobba_train.methods.expert_iteration import ExpertIteration
from shkobba_train.methods.imitation import Imitation
from shkobba_train.methods.ppo import Ppo
from shkobba_train.updates.method import Method, OfflineMethod

BUILT_IN: dict[str, type[Method | OfflineMethod]] = {
    "ppo": Ppo,
    "search": ExpertIteration,
    "imitation": Imitation,
}
"""Each has a section of the config by the same name."""


def method_of(config: Config) -> tuple[type[Method | OfflineMethod], Optimisation]:
    """The class of the config's method, and its settings."""
    if config.method in BUILT_IN:
        return BUILT_IN[config.method], getattr(config, config.method)
    method, name = imported(config.method, "method"), f'the method "{config.method}"'
    if not (isinstance(method, type) and issubclass(method, Method | OfflineMethod)):
        raise ShkobbaError(f"{name} must be a subclass of shkobba_train.Method.")
    if isabstract(method):
        raise ShkobbaError(
            f"{name} must define {' and '.join(sorted(method.__abstractmethods__))}."
        )
    if not (isinstance(method.Settings, type) and issubclass(method.Settings, Optimisation)):
        raise ShkobbaError(f"the Settings of {name} must be a subclass of Method.Settings.")
    try:
        return method, method.Settings.model_validate(config.method_settings)
    except ValidationError as error:
        fault = error.errors()[0]
        key, reason = ".".join(["options", *map(str, fault["loc"])]), f"{fault['msg']}."
        if fault["type"] == "extra_forbidden":
            nearest = get_close_matches(str(fault["loc"][0]), method.Settings.model_fields, 1, 0)
            reason = f'It has no such setting. Did you mean "options.{nearest[0]}"?'
        raise ShkobbaError(f'{name} refuses "{key}". {reason}') from None
