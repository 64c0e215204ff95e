"""Python objects as a config's values. A config holds only text, which names them."""

import json
import os
import pickle
import re
import sys
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_agents.loading.recipes import Recipe
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

_IN_MAIN = "py:__main__:"


class _LiveAgent:
    """Makes copies of an agent as it was when it was given. Workers fetch it from `__main__`."""

    def __init__(self, recipe: Recipe) -> None:
        self.fingerprint, self._recipe = recipe.fingerprint, pickle.dumps(recipe)

    def __call__(self, seed: int | None = None) -> Agent:
        recipe: Recipe = pickle.loads(self._recipe)
        return recipe.load(seed)


def value_as_text(key: str, value: Any) -> str:
    """What an override would say after its `=`."""
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise ShkobbaError(f'"{key}" cannot be {brief(value)}: {error}'.rstrip(".") + ".") from None


def live_fingerprint(spec: str) -> str | None:
    """That of the live agent that a spec names, if it names one."""
    found = spec.startswith(_IN_MAIN) and getattr(sys.modules["__main__"], spec.split(":")[2], None)
    return found.fingerprint if isinstance(found, _LiveAgent) else None


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Rules):
        return value.to_dict()
    if "<" not in getattr(value, "__qualname__", "<"):  # as in <lambda> and <locals>
        return f"{value.__module__}:{value.__qualname__}"
    if isinstance(value, type) or not any(hasattr(value, it) for it in ("act", "choose", "spec")):
        raise TypeError("it takes plain values, agents, and top-level classes or functions")
    recipe = Recipe.of(value)
    if all(each.spec for each in recipe.partners):
        return recipe.name
    name = f"{re.split(r'[^A-Za-z]', recipe.name)[0] or 'agent'}_{recipe.fingerprint[:8]}"
    setattr(sys.modules["__main__"], name, _LiveAgent(recipe))
    return _IN_MAIN + name
