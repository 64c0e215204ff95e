"""Whether a run can go on as asked, and from which checkpoint."""

import json
import logging
import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

from shkobba_agents.external.trust import require_trust
from shkobba_agents.models.weights import NewerFormatError, read_header
from shkobba_agents.paths import WEIGHTS_FILE
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.files import newest
from shkobba_train.config.own_method import with_defaults
from shkobba_train.config.position import with_copy
from shkobba_train.config.schema import Config
from shkobba_train.config.stored import FREE_SETTINGS, as_stored, say_what_is_kept
from shkobba_train.storage.checkpoints import Header, RunState
from shkobba_train.storage.run_folder import (
    BEST_FILE,
    CHECKPOINTS,
    RunFolder,
    as_init,
    numbered_checkpoints,
    unused,
    writing,
)
from shkobba_train.storage.sources import (
    SOURCE_KEYS,
    Digests,
    code_named,
    continued,
    current_digests,
    digests_of,
    sources_of,
)

_log = logging.getLogger(__name__)


def config_to_run(given: Config, path: Path | None, *, trust: bool) -> Config:
    """All that a run needs to know, with what the user has left out taken from the folder.

    A folder may come from anyone, so code that only its config names needs `trust`.
    """
    folder = RunFolder(path) if path else None
    stored = folder.stored_config() if folder and folder.mark.is_of(given) else None
    config = as_stored(given, stored.settings()) if stored else given
    require_trust(code_named(config), code_named(given), path, trust=trust)
    say_what_is_kept(path or "The run", given, config)
    return with_defaults(with_copy(config), stored.options if stored else ())


class Resumption:
    """Where a run starts: `checkpoint` is None if that is its beginning.

    Making one only reads and checks, so a refusal leaves every file as it was. `begin` then puts
    aside what the run would otherwise overwrite.
    """

    def __init__(self, folder: RunFolder, config: Config, *, accept_changes: bool) -> None:
        stored = folder.stored_config()
        self._folder, self.config = folder, config
        self._faults: dict[Path, ShkobbaError] = {}
        self._outdated_best: Header | None = None
        if stored and (change := _first_change(stored, config)):
            raise self._refusal(change)
        self.checkpoint = self._latest()
        digests = digests_of(config)
        self.progress = RunState(simulated_moves=0, unevaluated={})  # It begins by evaluating.
        if self.checkpoint:
            self.progress = self.checkpoint.progress.model_copy()
            self._check_sources(self.checkpoint, digests, accept_changes)
            if config.steps < min(self.progress.steps, (stored or self.checkpoint.config).steps):
                raise ShkobbaError(
                    f'cannot resume with "steps" at {config.steps:,}: '
                    f"the run has already played {self.progress.steps:,} moves."
                )
        earlier = current_digests(self.progress.digests, config)
        self.progress.digests = {n: continued(earlier.get(n), now) for n, now in digests.items()}
        self._find_margin_to_beat(digests)

    def begin(self, precision: str) -> None:
        """Keep, under other names, the files that going on would replace, and begin the folder."""
        with writing(self._folder.path):
            for path, fault in self._faults.items():
                aside = path.replace(unused(path.with_suffix(".unusable")))
                _log.warning("%s It is now %s; going on from the one before.", fault, aside.name)
            if best := self._outdated_best:
                name = best.path.with_stem(f"best-at-{best.progress.steps}")
                aside = best.path.replace(unused(name))
                _log.warning("The evaluation has changed. The best so far is now %s.", aside)
            weights, steps = newest(self._folder.path / WEIGHTS_FILE), 0
            with suppress(ShkobbaError):
                steps = read_header(weights).get("steps", 0)
            if isinstance(steps, int) and steps > self.progress.steps:
                copy = shutil.copyfile(weights, weights.with_stem(f"weights-at-{steps}"))
                _log.warning("The weights are newer than the checkpoint. A copy is kept: %s.", copy)
        mark = self._folder.mark
        mark.digests, mark.precision = self.progress.digests, continued(mark.precision, precision)
        self._folder.begin(self.config)

    def _latest(self) -> Header | None:
        """The newest checkpoint that is whole and is this run's."""
        run = self._folder.path
        for path in numbered_checkpoints(run):
            try:
                header = Header.read(path)
                if change := _first_change(header.config, self.config):
                    raise ShkobbaError(f"{path} is a checkpoint of another run, with {change}")
                return header
            except NewerFormatError:
                raise
            except ShkobbaError as error:
                self._faults[path] = error
        if self._faults:
            fault = next(iter(self._faults.values()))
            raise ShkobbaError(f"no checkpoint can be resumed: {fault} {self._way_out()}")
        if self._folder.mark.saved:
            raise ShkobbaError(f"{run} has no checkpoint left to resume from. {self._way_out()}")
        if not self._folder.is_new:
            _log.warning("%s stopped before its first checkpoint, so it begins again.", run)
        return None

    def _check_sources(self, before: Header, digests: Digests, accept_changes: bool) -> None:
        """Refuse an opponent, code or data that is not what the run has been trained with."""
        had, wanted = sources_of(before.config), sources_of(self.config)
        known = self._digests_in(before)
        for key in (key for key in SOURCE_KEYS if not key.startswith("evaluation.")):
            for old, new in zip(had[key], wanted[key], strict=True):
                if key == "init" and old == new:  # Its weights were read once, and are not needed.
                    digests |= {new: known[old]} if old in known else {}
                elif old not in known and old != new:
                    _log.warning("%s is taken to be what %s was. That can't be checked.", new, old)
                elif known.get(old) == digests.get(new) or old not in known:
                    continue
                elif accept_changes:
                    _log.warning("%s is not what the run was trained with so far.", new)
                elif old == new:
                    raise ShkobbaError(
                        f'cannot resume {self._folder.path}: "{key}" names {new}, which has '
                        "changed since the run was saved. Put back what it was, or give the path "
                        "of a copy. To go on with it as it is now, add `accept_changes=True`."
                    )
                else:
                    raise self._refusal(
                        f'another "{key}": the run has {old}, and {new} is not the same.'
                    )

    def _find_margin_to_beat(self, digests: Digests) -> None:
        """That of the best checkpoint, if it was measured as the run will measure from now on."""
        self.progress.best_margin = None
        with suppress(ShkobbaError):
            best = Header.read(newest(self._folder.path / CHECKPOINTS / BEST_FILE))
            then, now = best.config.evaluation, self.config.evaluation
            earlier = [self._digests_in(best).get(name) for name in then.opponents[-1:]]
            is_same_opponent = earlier == [digests.get(name) for name in now.opponents[-1:]]
            if is_same_opponent and (then.rounds, then.settings) == (now.rounds, now.settings):
                self.progress.best_margin = best.progress.best_margin
                return
            self._outdated_best = best
            if self.progress.steps >= self.config.steps:  # No update is left to bring one about.
                self.progress.unevaluated = self.progress.unevaluated or {}

    def _digests_in(self, header: Header) -> Digests:
        """Those that were in use at a checkpoint. Where it has none, the file is hashed now."""
        stored = current_digests(header.progress.digests, self.config)
        return digests_of(header.config) | {
            n: each.rpartition("+")[2] for n, each in stored.items()
        }

    def _refusal(self, change: str) -> ShkobbaError:
        return ShkobbaError(
            f"cannot resume {self._folder.path} with {change} To go on as it was, give the folder "
            f"itself as the config. {self._way_out()}"
        )

    def _way_out(self) -> str:
        run = self._folder.path
        for path, file in ((run, WEIGHTS_FILE), (run / CHECKPOINTS / BEST_FILE, "")):
            if (path / file).exists():
                return (
                    f"A new run in another folder can start from its weights with {as_init(path)}"
                )
        return "Give `out` another folder to start a new run."


def _first_change(before: Config, now: Config) -> str | None:
    """Words for a setting that must stay the same and does not. Files are compared elsewhere."""
    if before.options.keys() != now.options.keys():  # Its method may have gained or lost some.
        completed = with_defaults(
            now.model_copy(update={"options": before.options}), before.options
        )
        before = before.model_copy(update={"options": completed.options})
    had, wanted = before.flattened(), now.flattened()
    for key in had | wanted:
        is_free = key.partition(".")[0] in FREE_SETTINGS
        if not is_free and _fixed_part(had, key) != _fixed_part(wanted, key):
            old, new = (json.dumps(each.get(key), ensure_ascii=False) for each in (had, wanted))
            return f'another "{key}": the run has {old}, not {new}.'
    return None


def _fixed_part(settings: dict[str, Any], key: str) -> object:
    """The part of a setting that must not change: its value, or just how many files it names."""
    value = settings.get(key, ...)
    if key not in SOURCE_KEYS or (key == "method" and ":" not in settings[key]):
        return value
    return len(value) if isinstance(value, list) else bool(value)
