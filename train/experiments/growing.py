"""Fitting a sweep's planned runs to those that its folder already holds."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.shell import quoted
from shkobba_train.config.position import with_copy
from shkobba_train.config.reading import (
    CONFIG_FILE,
    ConfigSource,
    find_config,
    override_texts,
    shipped_configs,
)
from shkobba_train.config.schema import Config
from shkobba_train.config.stored import FREE_SETTINGS, as_stored, say_what_is_kept, shared_settings
from shkobba_train.experiments.grid import PlannedRun
from shkobba_train.experiments.stored_runs import StoredRun, find_runs
from shkobba_train.storage.run_folder import is_run, unmistakable


class Fitted(NamedTuple):
    run: PlannedRun
    stored: StoredRun | None  # what its folder holds
    relative: StoredRun | None  # for a new run, one whose settings it has inherited


def as_begun(planned: Sequence[PlannedRun], out: Path) -> list[Fitted]:
    """Each run with the stored values of the settings that the user has left out.

    Those are its own, or else another seed's, or else those that all the stored runs share. A run
    that is stored under another name is used, so a sweep that gains an axis keeps its runs.
    """
    by_folder = _stored_runs(out)
    family = [
        run
        for run in by_folder.values()
        if run.folder.name.startswith("seed-") and run.mark.is_of(planned[0].config)
    ]
    cells = {run.folder.parent: run for run in family}
    alike: dict[str, list[StoredRun]] = defaultdict(list)
    settings = [run.config.model_dump() for run in planned]
    ignored = {key for key in FREE_SETTINGS if all(s[key] == settings[0][key] for s in settings)}

    def identity(config: Config) -> str:
        return config.model_dump_json(exclude={"options", "copies", *ignored})

    def elsewhere(config: Config) -> StoredRun | None:
        others = [
            run
            for run in alike[identity(config)]
            if config.options.items() <= run.config.options.items()
        ]
        if len(others) == 1 and others[0].config.steps <= config.steps:
            return others[0]
        return next((run for run in others if _is_unchanged(run, config)), None)

    for each in family:
        alike[identity(each.config)].append(each)
    shared, fitted = shared_settings([run.config for run in family]), []
    for run in planned:
        sibling = cells.get(run.folder.parent)
        inherited = sibling.config.settings() if sibling else shared
        config = as_stored(run.config, inherited | {"seed": run.config.seed})
        stored = by_folder.get(run.folder) or elsewhere(config)
        if stored and stored.mark.is_of(run.config):
            config = as_stored(run.config, stored.config.settings())
        relative = None if stored or config == run.config else sibling or family[0]
        folder = stored.folder if stored else run.folder
        fitted.append(
            Fitted(PlannedRun(with_copy(config), run.overrides, folder), stored, relative)
        )
    say_what_is_kept(out, planned[0].config, fitted[0].run.config)
    return fitted


def is_complete(run: StoredRun, config: Config) -> bool:
    """Whether it has spent the config's budget, and has played its final duels."""
    wanted = dict.fromkeys(config.evaluation.final_opponents, config.evaluation.final_rounds)
    played = run.duels is not None and {name: each.games for name, each in run.duels.items()}
    return _is_unchanged(run, config) and run.is_finished and played == wanted


def command_for(source: ConfigSource, fitted: Fitted, accept_changes: bool) -> str:
    """The command that trains this run, or goes on with it."""
    if isinstance(source, Config):
        raise ShkobbaError("a command needs the config's name or its file, and not a Config.")
    (run, _, relative), file = fitted, find_config(source)
    name = source if file == shipped_configs().get(str(source)) else unmistakable(file)
    changes = list(run.overrides)
    if relative:
        had, name = relative.config.settings(), unmistakable(relative.folder / CONFIG_FILE)
        changes = override_texts({k: v for k, v in run.config.settings().items() if had[k] != v})
    flags = ["--resume", *["--accept-changes"] * accept_changes]
    return quoted("shkobba", "train", name, *changes, "--out", unmistakable(run.folder), *flags)


def _is_unchanged(run: StoredRun, config: Config) -> bool:
    return run.config.without_copies() == config.without_copies()


def _stored_runs(out: Path) -> dict[Path, StoredRun]:
    runs = {}
    with attempt(f"read {out}"):
        if out.exists() and (not out.is_dir() or is_run(out)):
            kind = "one run" if out.is_dir() else "a file"
            raise ShkobbaError(f"{out} is {kind}. Give `out` a folder for the sweep's runs.")
        for folder in find_runs(out, depth=2) if out.exists() else ():
            with suppress(ShkobbaError):  # If the sweep needs it, its check says what is wrong.
                runs[folder] = StoredRun.read(folder)
    return runs
