"""Which runs are seeds of one setting, what each such group is called, and which comes first."""

import json
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.reading import CONFIG_FILE, load_config
from shkobba_train.config.schema import Config
from shkobba_train.experiments.stored_runs import StoredRun, find_runs

NO_SETTINGS = ("version", "seed", "evaluation", "checkpoints")
"""The keys and sections that make no group: a run's seed, and what leaves its weights alone."""


class Grouped(NamedTuple):
    name: str
    settings: dict[str, Any]  # by dotted key, those that differ between the groups
    runs: list[StoredRun]  # by seed


def grouped_runs(
    paths: Sequence[Path], baseline: Sequence[str], ignored: Sequence[str], notes: list[str]
) -> list[Grouped]:
    """The groups, in the order of the paths. Within a path the defaults lead, and then values rise.

    What is left out is explained in `notes`.
    """
    found = [(place, run, run.config.flattened()) for place, run in _read(paths, notes)]
    every_key = list(dict.fromkeys(key for *_, settings in found for key in settings))
    for key in ignored:
        if not any(_is_within(each, key) for each in every_key):
            nearest = get_close_matches(key, every_key, 1, 0)[0]
            raise ShkobbaError(f'there is no setting "{key}" to ignore. Did you mean "{nearest}"?')
    keys = [
        key
        for key in every_key
        if not any(_is_within(key, each) for each in (*NO_SETTINGS, *ignored))
        and len({json.dumps(settings.get(key)) for *_, settings in found}) > 1
    ]
    defaults = Config().flattened()

    def order(entry: tuple[int, StoredRun, dict[str, Any]]) -> Any:
        place, run, settings = entry
        is_changed = any(settings.get(key) != defaults.get(key) for key in keys)
        return (
            place,
            is_changed,
            [_sortable(settings.get(key)) for key in keys],
            not run.is_finished,
        )

    groups: dict[str, Grouped] = {}
    for _, run, settings in sorted(found, key=order):
        own = {key: settings.get(key) for key in keys}
        name = ", ".join(f"{key}={value_text(value)}" for key, value in own.items()) or "all runs"
        runs = groups.setdefault(name, Grouped(name, own, [])).runs
        if twin := next((each for each in runs if each.config.seed == run.config.seed), None):
            notes.append(
                f"{run.folder} is left out: it has the settings and seed of {twin.folder}."
            )
        else:
            runs.append(run)
            runs.sort(key=lambda each: each.config.seed)
    listed = list(groups.values())
    first = _baseline(listed, baseline)
    return [first, *(group for group in listed if group is not first)]


def value_text(value: Any) -> str:
    """A setting's value, much as an override gives it. Different values read differently."""
    if isinstance(value, str):
        try:
            json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, list):
        return f"[{','.join(map(value_text, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _read(paths: Sequence[Path], notes: list[str]) -> Iterator[tuple[int, StoredRun]]:
    """Each run once, with the place of the first path that leads to it."""
    seen, faults = set(), []
    for place, path in enumerate(paths):
        if not path.is_dir():
            fault = "is a file" if path.exists() else "does not exist"
            raise ShkobbaError(f"{path} {fault}. Give a run's folder, or a folder of runs.")
        if not (folders := list(find_runs(path))):
            raise ShkobbaError(f"{path} is not a run, and holds none.")
        for folder in folders:
            if folder.resolve() not in seen:
                seen.add(folder.resolve())
                try:
                    run = StoredRun.read(folder)
                except ShkobbaError as error:
                    faults.append(error)
                    notes.append(f"{folder} is left out: {error}")
                else:
                    notes += run.faults
                    yield place, run
    if len(faults) == len(seen):
        raise faults[0]


def _is_within(key: str, section: str) -> bool:
    return f"{key}.".startswith(f"{section}.")


def _sortable(value: Any) -> tuple[int, Any]:
    if isinstance(value, list):
        return 3, list(map(_sortable, value))
    if isinstance(value, int | float):
        return 1, value
    return (0, 0) if value is None else (2, str(value))


def _baseline(groups: Sequence[Grouped], overrides: Sequence[str]) -> Grouped:
    """The first group whose config these overrides leave as it is."""
    if not overrides:
        return groups[0]
    fault = None
    for group in groups:
        run = group.runs[0]
        try:
            if load_config(run.folder / CONFIG_FILE, overrides) == run.config:
                return group
        except ShkobbaError as error:  # They may still suit another group.
            fault = error
    names = "; ".join(group.name for group in groups)
    raise fault or ShkobbaError(f"no group has {' and '.join(overrides)}. The groups are: {names}.")
