"""The settings of a user's own method, which a run writes out so that its config holds them all."""

import json
from collections.abc import Collection
from contextlib import suppress
from inspect import get_annotations
from typing import Any

from pydantic import ValidationError

from shkobba_agents.importing.user_code import imported
from shkobba_train.config.schema import METHODS, Config, Optimisation


def settings_class(method: str) -> type[Optimisation]:
    """The `Settings` of the class at an import path. `method_of` refuses a class without any."""
    found = getattr(imported(method, "method"), "Settings", None)
    return found if isinstance(found, type) and issubclass(found, Optimisation) else Optimisation


def with_defaults(config: Config, stored_options: Collection[str] = ()) -> Config:
    """The config with the defaults that its own method declares, as far as JSON can hold them.

    Those of the `stored_options` that the method no longer has are dropped.
    """
    if config.method in METHODS:
        return config
    kind, options = settings_class(config.method), dict(config.options)
    try:
        kind.model_validate(options)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"] == "extra_forbidden" and fault["loc"][0] in stored_options:
                options.pop(str(fault["loc"][0]), None)
    return config.model_copy(update={"options": _defaults(kind, options) | options})


def _defaults(kind: type[Optimisation], options: dict[str, Any]) -> dict[str, Any]:
    own = (each for each in kind.__mro__ if each is not Optimisation)
    declared = {name for each in own for name in get_annotations(each)}
    defaults: dict[str, Any] = {}
    for name in (name for name in kind.model_fields if name in declared):
        with suppress(ValueError, RuntimeError):  # `method_of` says what is wrong with `options`.
            settings = kind.model_validate(options)
            data = settings.model_dump(mode="json", include={name}, warnings=False)
            if (
                kind.model_validate(json.loads(json.dumps(data, allow_nan=False)) | options)
                == settings
            ):
                defaults |= data
    return defaults
