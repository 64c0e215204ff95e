"""The options of the game."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from difflib import get_close_matches
from numbers import Integral
from typing import Any, Self

import numpy as np

from shkobba_env.engine.records import RULES
from shkobba_env.errors import ShkobbaError

MAX_TARGET = 51


@dataclass(frozen=True)
class Rules:
    """The options of a match. The defaults are the game that the shipped bots are trained for."""

    players: int = 2
    target: int = 11
    last_card_shkobba: bool = True
    cut_shown: bool = True
    ten_diamonds_wins: bool = True

    def __post_init__(self) -> None:
        self._settle_number("players", (2, 4), "2 or 4")
        self._settle_number("target", range(1, MAX_TARGET + 1), f"from 1 to {MAX_TARGET}")
        for name in ("last_card_shkobba", "cut_shown", "ten_diamonds_wins"):
            value = getattr(self, name)
            if not isinstance(value, bool | np.bool_):
                raise ShkobbaError(f'the rule "{name}" must be true or false, not {value!r}.')
            object.__setattr__(self, name, bool(value))

    def _settle_number(self, name: str, allowed: tuple[int, ...] | range, wanted: str) -> None:
        value = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, Integral) or int(value) not in allowed:
            raise ShkobbaError(f'the rule "{name}" must be {wanted}, not {value!r}.')
        object.__setattr__(self, name, int(value))

    @classmethod
    def from_dict(cls, options: Mapping[str, Any]) -> Self:
        """Rules from plain data. Options that are left out have their defaults."""
        names = [field.name for field in fields(cls)]
        for key in options:
            if key not in names:
                nearest = get_close_matches(str(key), names, n=1, cutoff=0)[0]
                raise ShkobbaError(f'unknown rule "{key}". Did you mean "{nearest}"?')
        return cls(**options)


def rules_to_record(rules: Rules) -> np.void:
    return np.array([astuple(rules)], dtype=RULES)[0]


def rules_from_record(record: Any) -> Rules:
    return Rules(*record.item())
