"""Which runs are seeds of one setting, what each such group is called, and which comes first."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.reading import is_within, load_config, value_text
from shkobba_train.config.schema import METHODS, Config
from shkobba_train.experiments.stored_runs import MeasuredRun, StoredRun, find_runs, read_outside
from shkobba_train.storage.measurements import CURVES_FILE
from shkobba_train.storage.sources import sources_of
from shkobba_train.updates.starting import spec_for

NO_SETTINGS = ("version", "seed", "evaluation", "checkpoints")
"""The keys and sections that make no group: a run's seed, and what leaves its agent alone."""

METHOD_SECTIONS = (*METHODS, "options")

Settings = dict[str, Any]


class Grouped(NamedTuple):
    name: str
    settings: Settings  # by dotted key, all that differ between the groups
    naming: list[str]  # the keys of those that are enough to tell the groups apart
    runs: list[MeasuredRun]  # by seed
    label: str | None = None  # the name, if the user gave it


def grouped_runs(paths: Sequence[Path], ignored: Sequence[str], notes: list[str]) -> list[Grouped]:
    """The groups, in the order of the paths. Within a path the defaults lead, and then values rise.

    What is left out is explained in `notes`.
    """
    runs = list(_read(paths, notes))
    stored = [run for _, run in runs if isinstance(run, StoredRun)]
    changed = _changed_files(stored, ignored, notes)
    found = [(place, run, _settings_of(run, changed)) for place, run in runs]
    every_key = list(dict.fromkeys(key for *_, settings in found for key in settings))
    known = [*every_key, *Config().flattened()]
    for key in ignored:
        if not any(is_within(each, key) for each in known):
            nearest = get_close_matches(key, known, 1, 0)[0]
            raise ShkobbaError(f'there is no setting "{key}" to ignore. Did you mean "{nearest}"?')
    ours = [settings for _, run, settings in found if isinstance(run, StoredRun)]
    keys = [
        key
        for key in every_key
        if (key in (*changed, "evaluation.settings") or key.partition(".")[0] not in NO_SETTINGS)
        and not any(is_within(key, each) for each in ignored)
        and _differs(key, [each for *_, each in found] if key == "method" else ours)
    ]
    by_method = [
        [each for each in ours if each["method"] == m] for m in {s["method"] for s in ours}
    ]
    naming = [
        key
        for key in keys
        if key.partition(".")[0] not in METHOD_SECTIONS or any(_differs(key, s) for s in by_method)
    ]
    defaults = _as_built(Config())

    def order(entry: tuple[int, MeasuredRun, Settings]) -> Any:
        place, run, settings = entry
        values = [settings.get(key) for key in naming]
        is_changed = any(
            settings.get(key, defaults.get(key)) != defaults.get(key) for key in naming
        )
        is_other_method = settings["method"] != defaults["method"]
        return place, is_changed, is_other_method, _sortable(values), not run.is_finished

    groups: dict[str, Grouped] = {}
    for _, run, settings in sorted(found, key=order):
        name = ", ".join(f"{key}={value_text(settings[key])}" for key in naming if key in settings)
        name = name or ("the defaults" if naming else "all runs")
        own = {key: settings.get(key) for key in keys}
        seeds = groups.setdefault(name, Grouped(name, own, naming, [])).runs
        if twin := next((each for each in seeds if each.seed == run.seed), None):
            notes.append(
                f"{run.folder} is left out: it has the settings and seed of {twin.folder}."
            )
        else:
            seeds.append(run)
            seeds.sort(key=lambda each: each.seed)
    return list(groups.values())


def arranged(
    groups: list[Grouped], baseline: Sequence[str], labels: Mapping[str, Sequence[str]]
) -> list[Grouped]:
    """The baseline first, and each group that a label's overrides pick under that label."""
    names = {}
    for name, picks in labels.items():
        group, *others = _matching(groups, picks)
        if others:
            raise ShkobbaError(
                f'the label "{name}" fits both {group.name} and {others[0].name}. '
                "Add another KEY=VALUE to it, after a space."
            )
        names[group.name] = name
    first = _matching(groups, baseline)[0] if baseline else groups[0]
    named = [
        group._replace(name=names.get(group.name, group.name), label=names.get(group.name))
        for group in sorted(groups, key=lambda group: group is not first)
    ]
    if len({group.name for group in named}) < len(named):
        raise ShkobbaError("two groups would have the same label.")
    return named


def parsed_labels(texts: Sequence[str]) -> dict[str, list[str]]:
    """The overrides of each `NAME=KEY=VALUE`, which may go on with more after spaces."""
    labels = {}
    for text in texts:
        name, _, picks = (part.strip() for part in text.partition("="))
        if not name or "=" not in picks:
            raise ShkobbaError(f'write `label` as NAME=KEY=VALUE, not "{text}".')
        if name in labels:
            raise ShkobbaError("two groups would have the same label.")
        labels[name] = re.split(r"\s+(?=[\w.]+=)", picks)
    return labels


def setting_cell(value: Any) -> Any:
    """A setting's value in a table: a number, or text."""
    return value if value is None or type(value) in (int, float) else value_text(value)


def _settings_of(run: MeasuredRun, changed: set[str]) -> Settings:
    """Those that the run's own method was given, and the digests of the `changed` files."""
    if not isinstance(run, StoredRun):
        path = run.folder.resolve()
        folder = path.parents[path.parent.name.startswith("seed-")]
        return {"method": folder.name if path.name == CURVES_FILE else path.stem}
    config = run.config
    if config.method not in METHODS:
        config = config.model_copy(update={"options": config.method_settings})
    unused = {*METHODS} - {config.method}
    settings = {k: v for k, v in _as_built(config).items() if k.partition(".")[0] not in unused}
    return settings | {name: run.digests[name] for name in changed & {*run.digests}}


def _as_built(config: Config) -> Settings:
    """A network's setting is the same whether its default was written or left out."""
    settings = config.flattened()
    if config.init or config.network.model:
        return settings
    built = spec_for(config).model_dump(mode="json")
    return settings | {f"network.{key}": built[key] for key in ("hidden", "reader", "features")}


def _differs(key: str, settings: Sequence[Settings]) -> bool:
    return len({json.dumps(each.get(key)) for each in settings}) > 1


def _changed_files(runs: Sequence[StoredRun], ignored: Sequence[str], notes: list[str]) -> set[str]:
    """The agents, code and data that differ between runs that trained on them by the same name."""
    versions = defaultdict(set)
    for run in runs:
        for key, names in sources_of(run.config).items():
            if not any(is_within(key, each) for each in (*ignored, "evaluation")):
                for name in run.digests.keys() & names:
                    versions[name, key].add(run.digests[name])
    changed = sorted(each for each, digests in versions.items() if len(digests) > 1)
    notes += [
        f"{name} has changed between these runs, so each version has its own groups, named by its "
        f'digest. To pool them, add `ignore="{key}"`.'
        for name, key in changed
    ]
    return {name for name, _ in changed}


def _read(paths: Sequence[Path], notes: list[str]) -> Iterator[tuple[int, MeasuredRun]]:
    """Each run once, with the place of the first path that leads to it."""
    seen, faults = set(), []
    for place, path in enumerate(paths):
        if not path.is_dir() and not (path.is_file() and path.suffix.lower() == ".csv"):
            fault = "is a file" if path.exists() else "does not exist"
            raise ShkobbaError(f"{path} {fault}. Give a run, a folder of runs, or a CSV of curves.")
        if not (found := list(find_runs(path)) if path.is_dir() else [path]):
            raise ShkobbaError(f"{path} is not a run, and holds none.")
        for each in found:
            if each.resolve() in seen:
                continue
            seen.add(each.resolve())
            try:
                for run in [StoredRun.read(each)] if each.is_dir() else read_outside(each):
                    notes += run.faults if isinstance(run, StoredRun) else []
                    yield place, run
            except ShkobbaError as error:
                if path.is_file():
                    raise
                faults.append(error)
                notes.append(f"{each} is left out: {error}")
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
            if not isinstance(run, StoredRun):
                matching += [group] * (
                    [each.replace('"', "") for each in overrides] == [group.name]
                )
            elif _as_built(load_config(run.config, overrides)) == _as_built(run.config):
                matching.append(group)
        except ShkobbaError as error:  # They may still suit another group.
            faults.append(error)
    if matching:
        return matching
    names = "; ".join(group.name for group in groups)
    message = f"no group has {' and '.join(overrides)}. The groups are: {names}."
    raise faults[0] if len(faults) == len(groups) else ShkobbaError(message)
