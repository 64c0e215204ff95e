"""Results as the plain data that JSON and CSV can hold."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from shkobba_env.rules import Rules
from shkobba_eval.stats.intervals import Estimate

_NAMED_ENTRIES = {"_ci95": ("low", "high"), "points": ("a", "b")}


def plain(value: Any) -> Any:
    """An estimate becomes `key` and `key_ci95`. JSON has no NaN or infinity, so those are null."""
    if isinstance(value, Rules):
        return value.to_dict()
    if is_dataclass(value):
        value = shown_fields(value)
    if isinstance(value, Mapping):
        data: dict[str, Any] = {}
        for key, item in value.items():
            if isinstance(item, Estimate):
                data |= {key: plain(item.mean), f"{key}_ci95": plain([item.low, item.high])}
            else:
                data[key] = plain(item)
        return data
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value


def shown_fields(value: Any) -> dict[str, Any]:
    """A dataclass's fields, but for those with `repr=False`."""
    return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}


def flat_columns(data: dict[str, Any]) -> dict[str, Any]:
    """Nested data as flat columns, such as `margin_ci95_low` and `points_karta_a`."""
    return dict(_columns("", data))


def _columns(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        named = (entries for part, entries in _NAMED_ENTRIES.items() if part in name)
        value = dict(zip(next(named, range(1, len(value) + 1)), value, strict=True))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _columns(f"{name}_{key}" if name else key, item)
    else:
        yield name, value
