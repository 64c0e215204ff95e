"""Which runs are seeds of one setting, what each such group is called, and which comes first."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.reading import CONFIG_FILE, is_within, load_config
from shkobba_train.config.schema import Config
from shkobba_train.experiments.stored_runs import StoredRun, find_runs
from shkobba_train.storage.sources import sources_of

NO_SETTINGS = ("version", "seed", "evaluation", "checkpoints")
"""The keys and sections that make no group: a run's seed, and what leaves its agent alone."""


class Grouped(NamedTuple):
    name: str
    settings: dict[str, Any]  # by dotted key, those that differ between the groups
    runs: list[StoredRun]  # by seed
    label: str | None = None  # the name, if the user gave it


def grouped_runs(paths: Sequence[Path], ignored: Sequence[str], notes: list[str]) -> list[Grouped]:
    """The groups, in the order of the paths. Within a path the defaults lead, and then values rise.

    What is left out is explained in `notes`.
    """
    runs = list(_read(paths, notes))
    changed = _changed_files([run for _, run in runs], ignored, notes)
    found = [
        (place, run, run.config.flattened() | {n: run.digests[n] for n in changed & {*run.digests}})
        for place, run in runs
    ]
    every_key = list(dict.fromkeys(key for *_, settings in found for key in settings))
    for key in ignored:
        if not any(is_within(each, key) for each in every_key):
            nearest = get_close_matches(key, every_key, 1, 0)[0]
            raise ShkobbaError(f'there is no setting "{key}" to ignore. Did you mean "{nearest}"?')
    keys = [
        key
        for key in every_key
        if (
            key == "evaluation.settings"
            or key.partition(".")[0] not in NO_SETTINGS
            or key in changed
        )
        and not any(is_within(key, each) for each in ignored)
        and len({json.dumps(settings.get(key)) for *_, settings in found}) > 1
    ]
    defaults = Config().flattened()

    def order(entry: tuple[int, StoredRun, dict[str, Any]]) -> Any:
        place, run, settings = entry
        values = [settings.get(key) for key in keys]
        is_changed = values != [defaults.get(key) for key in keys]
        return (
            place,
            is_changed,
            settings["method"] != defaults["method"],
            _sortable(values),
            not run.is_finished,
        )

    groups: dict[str, Grouped] = {}
    for _, run, settings in sorted(found, key=order):
        own = {key: settings.get(key) for key in keys}
        name = ", ".join(f"{k}={value_text(v)}" for k, v in own.items() if k in settings)
        name = name or ("the defaults" if keys else "all runs")
        seeds = groups.setdefault(name, Grouped(name, own, [])).runs
        if twin := next((each for each in seeds if each.config.seed == run.config.seed), None):
            notes.append(
                f"{run.folder} is left out: it has the settings and seed of {twin.folder}."
            )
        else:
            seeds.append(run)
            seeds.sort(key=lambda each: each.config.seed)
    return list(groups.values())


def arranged(
    groups: list[Grouped], baseline: Sequence[str], labels: Sequence[str]
) -> list[Grouped]:
    """The baseline first, and each group that a `NAME=KEY=VALUE` picks under that name."""
    names = {}
    for label in labels:
        name, _, picks = label.partition("=")
        if not name.strip() or "=" not in picks:
            raise ShkobbaError(f'write --label as NAME=KEY=VALUE, not "{label}".')
        group, *others = _matching(groups, re.split(r"\s+(?=[\w.]+=)", picks.strip()))
        if others:
            raise ShkobbaError(
                f'the label "{name}" fits both {group.name} and {others[0].name}. '
                "Add another KEY=VALUE to it, after a space."
            )
        names[group.name] = name.strip()
    first = _matching(groups, baseline)[0] if baseline else groups[0]
    named = [
        group._replace(name=names.get(group.name, group.name), label=names.get(group.name))
        for group in sorted(groups, key=lambda group: group is not first)
    ]
    if len({group.name for group in named}) < len(named):
        raise ShkobbaError("two groups would have the same label.")
    return named


def _changed_files(runs: Sequence[StoredRun], ignored: Sequence[str], notes: list[str]) -> set[str]:
    """The agents, code and data that differ between runs that call them by the same name."""
    versions = defaultdict(set)
    for run in runs:
        sources = sources_of(run.config)
        for key in (key for key in sources if not any(is_within(key, each) for each in ignored)):
            for name in run.digests.keys() & sources[key]:
                versions[name, key].add(run.digests[name])
    changed = sorted(each for each, digests in versions.items() if len(digests) > 1)
    notes += [
        f"{name} has changed between these runs, so each version has its own groups, named by its "
        f"digest. To pool them, add --ignore {key}."
        for name, key in changed
    ]
    return {name for name, _ in changed}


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


def _sortable(value: Any) -> tuple[int, Any]:
    if isinstance(value, list):
        return 3, list(map(_sortable, value))
    if isinstance(value, int | float):
        return 1, value
    return (0, 0) if value is None else (2, str(value))


def _matching(groups: Sequence[Grouped], overrides: Sequence[str]) -> list[Grouped]:
    """The groups whose configs these overrides leave as they are. There is at least one."""
    matching, faults = [], []
    for group in groups:
        run = group.runs[0]
        try:
            if load_config(run.folder / CONFIG_FILE, overrides) == run.config:
                matching.append(group)
        except ShkobbaError as error:  # They may still suit another group.
            faults.append(error)
    if matching:
        return matching
    names = "; ".join(group.name for group in groups)
    message = f"no group has {' and '.join(overrides)}. The groups are: {names}."
    raise faults[0] if len(faults) == len(groups) else ShkobbaError(message)
