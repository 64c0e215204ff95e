"""Results as the plain data that JSON can hold."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

from shkobba_env.rules import Rules
from shkobba_eval.stats.intervals import Estimate


def plain(value: Any) -> Any:
    """An estimate becomes `key` and `key_ci95`. JSON has no NaN or infinity, so those are null.

    A dataclass gives the fields that its `repr` shows.
    """
    if isinstance(value, Rules):
        return value.to_dict()
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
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
    return None if isinstance(value, float) and not isfinite(value) else value
