"""The options of the game. Each is declared once, as a field of `Rules`.

The engine's record, the config, the command line, stored games and the export's tables all follow
from `OPTIONS`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from functools import cache
from numbers import Integral
from reprlib import repr as brief
from typing import Any, NamedTuple, Self

import numpy as np

from shkobba_env.errors import ShkobbaError

MAX_TARGET = 51


class Option(NamedTuple):
    """One field of `Rules`."""

    name: str
    default: int
    values: Sequence[int]

    @property
    def is_switch(self) -> bool:
        return isinstance(self.default, bool)

    @property
    def wanted(self) -> str:
        """Its values in words, for an error message."""
        if isinstance(self.values, range):
            return f"from {self.values[0]} to {self.values[-1]}"
        return " or ".join(map(str, self.values)).lower()

    def checked(self, value: Any) -> int:
        """The value as a plain int or bool, if the option can have it."""
        is_flag = isinstance(value, bool | np.bool_)
        fits = is_flag if self.is_switch else isinstance(value, Integral) and not is_flag
        if not fits or value not in self.values:
            raise ShkobbaError(f'the rule "{self.name}" must be {self.wanted}, not {brief(value)}.')
        return type(self.default)(value)


def _option(default: int, values: Sequence[int] = (True, False)) -> Any:
    return field(default=default, metadata={"values": values})


@dataclass(frozen=True)
class Rules:
    """The options of a match. The defaults are the game that the shipped bots are trained for."""

    players: int = _option(2, (2, 4))
    target: int = _option(11, range(1, MAX_TARGET + 1))
    last_card_shkobba: bool = _option(True)
    cut_shown: bool = _option(True)
    ten_diamonds_wins: bool = _option(True)
    win_by: int = _option(1, (1, 2))
    cut: bool = _option(True)
    queen_is_eight: bool = _option(False)

    def __post_init__(self) -> None:
        for option in OPTIONS:
            value = getattr(self, option.name)
            if value is not option.default:
                object.__setattr__(self, option.name, option.checked(value))

    @classmethod
    def from_dict(cls, options: Mapping[str, Any]) -> Self:
        """Rules from plain data. Options that are left out have their defaults."""
        for key in options:
            if key not in _NAMES:
                nearest = get_close_matches(str(key), _NAMES, n=1, cutoff=0)[0]
                raise ShkobbaError(f'unknown rule "{key}". Did you mean "{nearest}"?')
        return cls(**options)

    def to_dict(self) -> dict[str, int]:
        """Every option, so that no reader has to guess at one."""
        return dict(vars(self))


OPTIONS = tuple(Option(each.name, each.default, **each.metadata) for each in fields(Rules))  # type: ignore[arg-type]
_NAMES = tuple(option.name for option in OPTIONS)
_STANDARD = Rules()

RULES = np.dtype([(each.name, np.bool_ if each.is_switch else np.int8) for each in OPTIONS])
"""The same fields as a record, for compiled code."""


def changed_options(rules: Rules) -> dict[str, int]:
    """The options that do not have their defaults."""
    return {name: value for name, value in vars(rules).items() if value != getattr(Rules, name)}


def as_rules(rules: Rules | Mapping[str, Any] | None, house: Rules | None = None) -> Rules:
    """The rules that hold: those given, then an export's `house` rules, then the defaults.

    Plain data gives the options that it names, None gives none, and `Rules` give all.
    """
    if rules is None:
        return house or _STANDARD
    if isinstance(rules, Mapping):
        return Rules.from_dict({**vars(house), **rules} if house else rules)
    if not isinstance(rules, Rules):
        raise ShkobbaError(f"expected rules, such as Rules(players=4), not {brief(rules)}.")
    return rules


def rules_to_record(rules: Rules) -> np.void:
    return np.array([tuple(vars(rules).values())], dtype=RULES)[0]


def rules_from_record(record: Any) -> Rules:
    return _rules_of(*record.item())


_rules_of = cache(Rules)
