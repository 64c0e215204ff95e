"""The runs of a sweep: each combination of some overrides' values, with each seed."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.objects import value_as_text
from shkobba_train.config.own_method import settings_class
from shkobba_train.config.reading import (
    ConfigSource,
    Overrides,
    is_within,
    load_config,
    override_texts,
)
from shkobba_train.config.schema import BUILT_IN_NETWORK_KEYS, METHODS, Config, Optimisation

MAX_RUNS = 10_000

_QUOTED = r"""(?<![^\s,\[{:])(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')"""  # at the start of a value
_MARKS = re.compile(rf"{_QUOTED}|[\[\]{{}},]")
_THOUSANDS = re.compile(r"[0-9],0[0-9]{2}(?:,|$)")
_SAFE = r"a-z0-9_.\-"  # in a name, on any file system and in any shell
_LONGEST_VALUE, _LONGEST_NAME = 32, 120


class PlannedRun(NamedTuple):
    config: Config
    overrides: tuple[str, ...]  # what `shkobba train` needs for this config, seed included
    folder: Path


def plan_runs(
    source: ConfigSource, overrides: Overrides, seeds: int, out: Path
) -> list[PlannedRun]:
    """The runs, seed by seed, so that a sweep that is cut short has some of every combination.

    Every config is read here. The seeds count up from the config's own.
    """
    if isinstance(overrides, Mapping):
        choices = [[f"{k}={value_as_text(k, v)}" for v in _values(overrides[k])] for k in overrides]
    else:
        choices = [_choices(override) for override in override_texts(overrides)]
    if (size := seeds * prod(map(len, choices))) > MAX_RUNS:
        raise ShkobbaError(f"this sweep has {size:,} runs, and the limit is {MAX_RUNS:,}.")
    varied = [_key(each[0]) for each in choices if len(each) > 1]
    if "seed" in varied:
        raise ShkobbaError("give the number of seeds with `seeds`, and the first with seed=S.")

    first_runs: dict[Path, PlannedRun] = {}
    for chosen in _cells(choices):
        config = load_config(source, chosen)
        unseeded = tuple(each for each in chosen if _key(each) != "seed")
        run = PlannedRun(
            config, unseeded, out / _folder_name(config, {*varied} & {*map(_key, chosen)})
        )
        if (same := first_runs.setdefault(run.folder, run)) is not run:
            changed = [each for each in chosen if each not in same.overrides]
            raise ShkobbaError(
                f'"{(changed or varied)[0]}" repeats an earlier value. Give each once.'
            )
    last_seed = config.seed + seeds - 1
    load_config(source, [*unseeded, f"seed={last_seed}"])
    return [
        PlannedRun(
            run.config.model_copy(update={"seed": seed}),
            (*run.overrides, f"seed={seed}"),
            run.folder / f"seed-{seed}",
        )
        for seed in range(config.seed, last_seed + 1)
        for run in first_runs.values()
    ]


def _cells(choices: list[list[str]]) -> Iterator[tuple[str, ...]]:
    """Every combination, less the overrides that apply only to other combinations."""
    axes = {_key(each[0]) for each in choices if len(each) > 1}
    methods = [_value(each) for axis in choices for each in axis if _key(each) == "method"]
    own = [method for method in methods if ":" in method] if "method" in axes else []
    options = {method: set(settings_class(method).model_fields) for method in own}
    cells = list(product(*choices))
    kept = [tuple(x for x in cell if _applies(_key(x), cell, axes, options)) for cell in cells]
    used, seen = {_key(each) for cell in kept for each in cell}, set()
    for cell, applying in zip(cells, kept, strict=True):
        chosen = tuple(each for each in cell if each in applying or _key(each) not in used)
        if chosen == cell or chosen not in seen:
            seen.add(chosen)
            yield chosen


def _applies(key: str, cell: Sequence[str], axes: set[str], options: dict[str, set[str]]) -> bool:
    """Whether a setting is one of the method and the model that this combination has.

    `options` has those of each of the user's methods. One that none has is theirs to refuse.
    """
    values = {_key(each): _value(each) for each in cell}
    section, name, *_ = *key.split("."), ""
    if "method" in axes and section in METHODS:
        is_shared = section == "ppo" and name in Optimisation.model_fields
        return values["method"] == section or (is_shared and values["method"] in options)
    if "method" in axes and section == "options":
        takers = [method for method, names in options.items() if name in names]
        return values["method"] in (takers or options)
    if "network.model" in axes:
        has_model = ":" in values["network.model"]
        return (
            key not in BUILT_IN_NETWORK_KEYS if has_model else not is_within(key, "network.options")
        )
    return True


def _key(override: str) -> str:
    return override.partition("=")[0].strip()


def _value(override: str) -> str:
    return override.partition("=")[2].strip("\"' ")


def _values(given: Any) -> Sequence[Any]:
    """The values to try: those of a list, or else the only one."""
    is_many = isinstance(given, list | tuple | range) or np.ndim(given) > 0
    return list(given) if is_many and len(given) else [given]


def _choices(override: str) -> list[str]:
    """`key=a,b` as `key=a` and `key=b`. A comma inside brackets or quotes is part of a value."""
    key, equals, text = override.partition("=")
    values, start, depth = [], 0, 0
    for mark in _MARKS.finditer(text):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and depth == 0:
            values.append(text[start : mark.start()].strip())
            start = mark.end()
    if not values or not equals:
        return [override]
    values.append(text[start:].strip())
    if not all(values):
        raise ShkobbaError(f'"{override}" has an empty value. Put no space after a comma.')
    if all(map(str.isdecimal, values)) and _THOUSANDS.search(text):
        raise ShkobbaError(
            f'"{override}" is ambiguous, since in a sweep a comma parts values. '
            "Write a large number as 100000 or 1e5."
        )
    return [f"{key.strip()}={value}" for value in values]


def _folder_name(config: Config, keys: set[str]) -> str:
    """Such as `network.hidden=64x64,ppo.clip=0.1`. It does not depend on their spelling."""
    settings = config.model_dump(mode="json")
    parts = []
    for key in sorted(keys):
        value: Any = settings
        for name in key.split("."):
            value = value[name]
        parts.append(f"{_tamed(key, _LONGEST_NAME)}={_tamed(_value_name(value), _LONGEST_VALUE)}")
    name = ",".join(parts) or "base"
    return name if len(name) <= _LONGEST_NAME else _tamed(name, _LONGEST_NAME)


def _value_name(value: Any) -> str:
    if isinstance(value, list) and len(value) > 1 and all(type(each) is int for each in value):
        return "x".join(map(str, value))
    if isinstance(value, list) and len(value) == 1:
        return _value_name(value[0])
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _tamed(text: str, longest: int) -> str:
    """The text, or where it can't be part of a file's name, what is safe of it and a digest."""
    if re.fullmatch(f"[{_SAFE}]{{1,{longest}}}", text) and not text.endswith("."):
        return text
    digest = hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:8]
    words = re.findall(f"[{_SAFE}]+", text.lower())
    return "-".join([*filter(None, ["_".join(words)[-longest:].lstrip(".")]), digest])
