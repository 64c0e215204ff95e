"""Checks of the plain values that users give: numbers, choices and seeds."""

from collections.abc import Sequence
from numbers import Integral
from reprlib import repr as brief
from typing import Any

import numpy as np

from shkobba_env.errors import ShkobbaError


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    """A whole number within bounds. Some JSON writers spell 3 as 3.0, so that passes too."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not whole or not least <= value <= most:
        raise ShkobbaError(
            f"{name} must be a whole number from {least} to {most}, not {brief(value)}."
        )
    return int(value)


def one_of(value: Any, name: str, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        wanted = " or ".join(f'"{choice}"' for choice in choices)
        raise ShkobbaError(f"{name} must be {wanted}, not {brief(value)}.")
    return value


def generator_for(seed: Any) -> np.random.Generator:
    """A new generator. Without a seed, the operating system supplies one."""
    if seed is not None and (not isinstance(seed, Integral) or int(seed) < 0):
        raise ShkobbaError(f"a seed must be a whole number from 0 up, not {brief(seed)}.")
    return np.random.default_rng(None if seed is None else int(seed))
