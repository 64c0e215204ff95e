"""Checks of the plain values that users give: numbers, choices, seeds and actions."""

from collections.abc import Sequence
from numbers import Integral
from operator import index
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.errors import IllegalMoveError, ShkobbaError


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


def read_seed(seed: Any) -> int | None:
    if seed is not None and (not isinstance(seed, Integral) or int(seed) < 0):
        raise ShkobbaError(f"a seed must be a whole number from 0 up, not {brief(seed)}.")
    return None if seed is None else int(seed)


def generator_for(seed: Any) -> np.random.Generator:
    """A new generator. Without a seed, the operating system supplies one."""
    return np.random.default_rng(read_seed(seed))


def action_number(action: Any) -> int:
    """An action as a Python integer, from any kind of integer or an array that is just one."""
    if not isinstance(action, bool):
        try:
            return index(action)
        except TypeError:
            pass
    raise IllegalMoveError(f"an action is a whole number, not {brief(action)}.")


def action_array(actions: Any) -> NDArray[Any]:
    """Actions as an array. Its shape and type are checked where it is played."""
    try:
        return np.asarray(actions)
    except ValueError:
        raise IllegalMoveError(f"expected one action a game, not {brief(actions)}.") from None
