"""Checks of the plain values that users give: numbers, paths, choices, seeds and actions."""

import os
import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from numbers import Integral
from operator import index
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shkobba_env.errors import IllegalMoveError, ShkobbaError

_IN_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?P<mark>[,.' \u00a0\u202f])\d{3}((?P=mark)\d{3})*")


def parse_count(value: Any) -> Any:
    """The whole number that people write as 1000000, 1_000_000, 1,000,000, 1 000 000 or 1e6.

    Anything else is returned as it is, for the caller to refuse.
    """
    if not isinstance(value, str):
        return value
    text = value.strip()
    if grouped := _IN_THOUSANDS.fullmatch(text):
        digits = text.replace(grouped["mark"], "")
        if text.count(".") == 1 and int(text[:-4]):
            raise ShkobbaError(
                f"{text} is ambiguous, since a point may mark thousands or decimals. "
                f"Write {digits} or {float(text):g}."
            )
        text = text if text.count(".") == 1 else digits
    try:
        number = Decimal(text)
    except InvalidOperation:
        return value
    whole = number.is_finite() and number.adjusted() < 30 and number == number.to_integral_value()
    return int(number) if whole else value


def path_of(name: str | os.PathLike[str]) -> Path:
    """A path with its `~` expanded. `Path.expanduser` raises for a user who does not exist."""
    return Path(os.path.expanduser(name))  # noqa: PTH111


def whole_number(value: Any, name: str, least: int, most: int) -> int:
    """A whole number within bounds. Some JSON writers spell 3 as 3.0, so that passes too."""
    if type(value) is int and least <= value <= most:
        return value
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
