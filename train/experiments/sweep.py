"""Training the runs of a grid side by side. Each run's folder is all the state that there is."""

import json
import logging
import signal
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, MutableSequence, Sequence
from contextlib import closing, suppress
from multiprocessing.sharedctypes import RawArray
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.machine import usable_cores
from shkobba_env.system.files import prepare_folder
from shkobba_env.system.locks import locked
from shkobba_eval.parallel import Pool, Worker
from shkobba_train.config.schema import Config
from shkobba_train.experiments.grid import PlannedRun
from shkobba_train.experiments.stored_runs import StoredRun, find_runs
from shkobba_train.storage.resuming import FREE_SETTINGS, with_stored_defaults
from shkobba_train.storage.run_folder import is_run
from shkobba_train.storage.sources import changed_since

SECONDS_TO_SAVE = 6.0
"""How long a run gets to save itself when its sweep stops or is killed."""


class Sweep:
    """Some planned runs under the folder `out`, and how far each has come.

    `finished` and `failures` go by a run's place in `runs`.
    """

    def __init__(self, runs: Sequence[PlannedRun], out: Path, *, accept_changes: bool) -> None:
        with attempt(f"read {out}"):
            if out.exists() and (not out.is_dir() or is_run(out)):
                kind = "one run" if out.is_dir() else "a file"
                raise ShkobbaError(f"{out} is {kind}. Give --out a folder for the sweep's runs.")
            found = _stored_runs_of(runs, out)
        self.runs = [
            run._replace(folder=f.folder) if f else run for run, f in zip(runs, found, strict=True)
        ]
        self.finished: set[int] = set()
        self.failures: dict[int, str] = {}
        self.is_checked = False
        self._moves: Any = RawArray("q", len(runs))
        self._out, self._accept_changes = out, accept_changes
        for number, (run, stored) in enumerate(zip(runs, found, strict=True)):
            if stored:
                self._moves[number] = min(stored.steps, run.config.steps)
                if _is_complete(stored, run.config):
                    self.finished.add(number)
                if not accept_changes:
                    _check_unchanged(stored, run.config)

    @property
    def share_done(self) -> float:
        """The share of all the moves that has been played. A run that has failed counts whole."""
        budgets = [run.config.steps for run in self.runs]
        left = (each - self._moves[n] for n, each in enumerate(budgets) if n not in self.failures)
        return 1 - sum(left) / sum(budgets)

    def check_for_elsewhere(self) -> None:
        """Check the runs in this process, for all that does not depend on the machine."""
        worker = _SweepWorker(self._moves, 0, self._accept_changes)
        for task in self._checks():
            _refuse(task, worker.run(task))

    def train(self, jobs: int | None, on_progress: Callable[[], object]) -> None:
        """Check every unfinished run, and then train them, `jobs` at a time or on all cores."""
        waiting = [_Task(n, run) for n, run in enumerate(self.runs) if n not in self.finished]
        if not waiting:
            return
        widest = max(task.run.config.workers for task in waiting)
        size = min(len(waiting), jobs or max(1, len(usable_cores()) // widest))
        with closing(Pool(_SweepWorker(self._moves, size, self._accept_changes), size)) as pool:
            for task, fault in pool.imap(self._checks(), on_wait=on_progress):
                _refuse(task, fault)
            with attempt(f"write to {self._out}"):
                prepare_folder(self._out)
            self.is_checked = True
            for task, fault in pool.imap(waiting, ordered=False, on_wait=on_progress):
                if fault:
                    self.failures[task.number] = fault
                else:
                    self.finished.add(task.number)
                on_progress()

    def _checks(self) -> list["_Task"]:
        """One for each folder that exists, and one for all the new seeds of a combination."""
        tasks: dict[object, _Task] = {}
        for number, run in enumerate(self.runs):
            if number not in self.finished:
                kind = run.folder if run.folder.exists() else run.overrides[:-1]
                tasks.setdefault(kind, _Task(number, run, is_check=True))
        return list(tasks.values())


class _Task(NamedTuple):
    number: int  # of the run in its sweep
    run: PlannedRun
    is_check: bool = False


class _SweepWorker(Worker[_Task, str | None]):
    """A task's outcome is None, or words for why it failed. `moves` is shared, and is by run.

    Only a worker imports torch, so the sweep does not wait for that twice.
    """

    seconds_to_close = SECONDS_TO_SAVE

    def __init__(self, moves: MutableSequence[int], at_once: int, accept_changes: bool) -> None:
        self._moves, self._at_once, self._accept_changes = moves, at_once, accept_changes
        self._is_training = False

    def run(self, job: _Task) -> str | None:
        forget_imported_code(only_if_edited=False)  # A user's module may hold the last run's state.
        try:
            return self._check(job.run) if job.is_check else self._train(job.number, job.run)
        except ShkobbaError as error:
            return str(error)
        except MemoryError:
            return "it ran out of memory. Try fewer --jobs."
        except (Exception, SystemExit):
            return f"it ended in an error:\n{traceback.format_exc().rstrip()}"

    def died(self, job: _Task, status: int) -> str:
        cause = " The system does that when memory runs out." * (status == -9)
        return f"its process died with status {status}.{cause}"

    def close(self) -> None:
        """Have the run in hand save itself, as it does on a scheduler's signal."""
        deadline = time.monotonic() + SECONDS_TO_SAVE
        while self._is_training and time.monotonic() < deadline:
            signal.raise_signal(signal.SIGTERM)
            time.sleep(0.05)

    def _check(self, run: PlannedRun) -> str | None:
        from shkobba_train.run import check_run

        logging.disable(logging.WARNING)  # The run gives its warnings when it starts.
        try:
            check_run(run.config, run.folder, self._at_once, accept_changes=self._accept_changes)
        finally:
            logging.disable(logging.NOTSET)
        return None

    def _train(self, number: int, run: PlannedRun) -> str | None:
        from shkobba_train.run import train

        def observe(steps: int, _: object) -> None:
            self._moves[number] = min(steps, run.config.steps)

        if resume := is_run(run.folder):  # A worker of a sweep just killed may still be saving it.
            with locked(run.folder, "another process is training it.", wait=SECONDS_TO_SAVE):
                pass
        self._is_training = True
        try:
            options: Any = {"observer": observe, "accept_changes": self._accept_changes}
            ended = train(run.config, run.folder, resume=resume, **options)
        finally:
            self._is_training = False
        assert ended is not None
        return f"a signal stopped it at {ended.steps:,} moves." if ended.stopped_by else None


def _refuse(task: _Task, fault: str | None) -> None:
    if fault:
        raise ShkobbaError(f"nothing was trained, because of {task.run.folder}: {fault}")


def _stored_runs_of(runs: Sequence[PlannedRun], out: Path) -> list[StoredRun | None]:
    """For each planned run, the one in its folder, or else one elsewhere that has its settings.

    So a sweep that gains an axis finds the runs that it had, also if it now has more `steps`.
    """
    settings = [run.config.model_dump(mode="json") for run in runs]
    ignored = [key for key in FREE_SETTINGS if all(s[key] == settings[0][key] for s in settings)]

    def identity(config: Config) -> str:
        return json.dumps(config.model_dump(mode="json", exclude={*ignored}), sort_keys=True)

    by_folder, alike = {}, defaultdict(list)
    for folder in find_runs(out, depth=2) if out.exists() else ():
        with suppress(ShkobbaError):  # If the sweep needs it, its check says what is wrong.
            by_folder[folder] = stored = StoredRun.read(folder)
            alike[identity(stored.config)].append(stored)

    def elsewhere(config: Config) -> StoredRun | None:
        others = alike[identity(config)]
        if len(others) == 1 and others[0].config.steps <= config.steps:
            return others[0]
        return next((each for each in others if each.config == config), None)

    return [by_folder.get(run.folder) or elsewhere(run.config) for run in runs]


def _is_complete(run: StoredRun, config: Config) -> bool:
    """Whether it has spent the config's budget, and has played its final duels."""
    wanted = dict.fromkeys(config.evaluation.final_opponents, config.evaluation.final_rounds)
    played = run.duels is not None and {name: each.games for name, each in run.duels.items()}
    is_same = run.config == with_stored_defaults(config, run.config)
    return is_same and run.is_finished and played == wanted


def _check_unchanged(run: StoredRun, config: Config) -> None:
    if changed := changed_since(run.digests, config):
        raise ShkobbaError(
            f"nothing was trained, because {changed[0]} has changed since {run.folder} used it. "
            "Put back what it was, or give --out another folder. With --accept-changes the sweep "
            "goes on, and compare keeps the runs from before and after apart."
        )
