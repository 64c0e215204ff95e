"""`sweep`: training the runs of a grid side by side. Their folders are all of its state."""

import logging
import os
import signal
import time
import traceback
from collections.abc import Iterator, MutableSequence
from contextlib import closing
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import RawArray
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_agents.external.trust import require_trust
from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of, whole_number
from shkobba_env.machine import usable_cores
from shkobba_env.system.files import prepare_folder
from shkobba_env.system.locks import locked
from shkobba_env.system.shell import quoted
from shkobba_eval.display.progress import Progress, keep_with
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Line, Part, Table
from shkobba_eval.parallel import MAX_WORKERS, Pool, Worker
from shkobba_train.config.reading import ConfigSource, Overrides
from shkobba_train.experiments.grid import MAX_RUNS, PlannedRun, plan_runs
from shkobba_train.experiments.grouping import setting_cell
from shkobba_train.experiments.growing import as_begun, command_for, is_complete
from shkobba_train.storage.run_folder import is_run
from shkobba_train.storage.sources import changed_since, check_trust, code_named

SECONDS_TO_SAVE = 6.0
"""How long a run gets to save itself when its sweep stops or is killed."""


@dataclass(frozen=True, repr=False)
class Sweep(Result):
    """The runs of a sweep, and how far they have come."""

    folder: Path
    runs: list[PlannedRun]
    finished: set[Path] = field(default_factory=set)
    failures: dict[Path, str] = field(default_factory=dict)
    """By a run's folder, the cause."""
    commands: list[str] = field(default_factory=list)
    """With `print_commands`, the one that trains each run."""

    def parts(self) -> Iterator[Part]:
        settings = [run.config.flattened() for run in self.runs]
        keys = {key: None for each in settings for key in each}
        varied = [key for key in keys if any(s.get(key) != settings[0].get(key) for s in settings)]
        rows = [
            {"folder": str(run.folder)}
            | {key: setting_cell(own.get(key)) for key in (*varied, "seed")}
            | {"finished": run.folder in self.finished, "failure": self.failures.get(run.folder)}
            for run, own in zip(self.runs, settings, strict=True)
        ]
        yield Table("runs", [], rows)
        if self.commands:
            yield from (Line(command, "command") for command in self.commands)
            return
        yield Line(f"{len(self.finished):,} of {len(self.runs):,} runs are finished.")
        if len(self.finished) < len(self.runs):
            yield Line("The same sweep goes on with the others.")
        if self.finished:
            yield Line(f"To compare them: {quoted('shkobba', 'compare', self.folder)}", "command")


def sweep(
    config: ConfigSource,
    overrides: Overrides = (),
    *,
    out: str | os.PathLike[str],
    seeds: int = 5,
    jobs: int | None = None,
    print_commands: bool = False,
    accept_changes: bool = False,
    trust: bool = False,
    quiet: bool = False,
) -> Sweep:
    """Train every combination of some settings, each with several seeds, under the folder `out`.

    In `overrides`, each key has a list of the values to try: `{"ppo.clip": [0.1, 0.2]}`. Runs that
    are there go on, `jobs` at a time or on all cores. One that fails does not stop the others.
    """
    folder, seeds = path_of(out), whole_number(seeds, "`seeds`", 1, MAX_RUNS)
    jobs = None if jobs is None else whole_number(jobs, "`jobs`", 1, MAX_WORKERS)
    planned = plan_runs(config, overrides, seeds, folder)
    for run in planned[: len(planned) // seeds]:
        check_trust(config, run.config, list(run.overrides), trust)
    found = as_begun(planned, folder)
    result, moves = Sweep(folder, [each.run for each in found]), RawArray("q", len(found))
    waiting = []
    for number, (given, (run, stored, _)) in enumerate(zip(planned, found, strict=True)):
        require_trust(code_named(run.config), code_named(given.config), folder, trust=trust)
        if stored and not accept_changes and (changed := changed_since(stored.digests, run.config)):
            raise ShkobbaError(
                f"nothing was trained, because {changed[0]} has changed since {run.folder} used "
                "it. Put back what it was, or give `out` another folder. With "
                "`accept_changes=True` the sweep goes on, and compare keeps the runs from before "
                "and after apart."
            )
        moves[number] = min(stored.steps, run.config.steps) if stored else 0
        if stored and is_complete(stored, run.config):
            result.finished.add(run.folder)
        else:
            waiting.append(_Task(number, run))
    if print_commands:
        worker = _SweepWorker(moves, 0, accept_changes)
        for task in _checks(waiting):
            _refuse(task, worker.run(task))
        result.commands.extend(command_for(config, each, accept_changes) for each in found)
    elif waiting:
        widest = max(task.run.config.workers for task in waiting)
        size = min(len(waiting), jobs or max(1, len(usable_cores()) // widest))
        with closing(Pool(_SweepWorker(moves, size, accept_changes), size)) as pool:
            _train(result, waiting, pool, moves, quiet)
    return result


def _train(
    sweep: Sweep, waiting: list["_Task"], pool: Pool["_Task", str | None], moves: Any, quiet: bool
) -> None:
    """Check every unfinished run, and then train them."""
    budgets = [run.config.steps for run in sweep.runs]

    def show() -> None:
        failed = f", {len(sweep.failures):,} failed" * bool(sweep.failures)
        text = f"{len(sweep.finished):,} of {len(budgets):,} runs finished{failed}"
        shown.update(text, sum(moves), sum(budgets))

    try:
        with Progress(f"Checking {len(budgets):,} runs", quiet=quiet) as shown:
            for task, fault in pool.imap(_checks(waiting)):
                _refuse(task, fault)
            with attempt(f"write to {sweep.folder}"):
                prepare_folder(sweep.folder)
            for task, fault in pool.imap(waiting, ordered=False, on_wait=show):
                moves[task.number] = budgets[task.number]
                if fault:
                    sweep.failures[task.run.folder] = fault
                    shown.note(f"{task.run.folder} failed: {fault}")
                else:
                    sweep.finished.add(task.run.folder)
                show()
    except KeyboardInterrupt as error:
        keep_with(error, sweep)
        raise


def _checks(waiting: list["_Task"]) -> list["_Task"]:
    """One for each folder that exists, and one for all the new seeds of a combination."""
    tasks: dict[object, _Task] = {}
    for task in waiting:
        kind = task.run.folder if task.run.folder.exists() else task.run.overrides[:-1]
        tasks.setdefault(kind, task._replace(is_check=True))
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
            return "it ran out of memory. Try fewer jobs."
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
        from shkobba_train.runs.run import check_run

        logging.disable(logging.WARNING)  # The run gives its warnings when it starts.
        try:
            check_run(run.config, run.folder, self._at_once, accept_changes=self._accept_changes)
        finally:
            logging.disable(logging.NOTSET)
        return None

    def _train(self, number: int, run: PlannedRun) -> str | None:
        from shkobba_train.runs.run import train

        def observe(steps: int, _: object) -> None:
            self._moves[number] = min(steps, run.config.steps)

        if resume := is_run(run.folder):  # A worker of a sweep just killed may still be saving it.
            with locked(run.folder, "another process is training it.", wait=SECONDS_TO_SAVE):
                pass
        self._is_training = True
        try:
            options: Any = {"observer": observe, "accept_changes": self._accept_changes}
            ended = train(run.config, run.folder, resume=resume, quiet=True, **options)
        finally:
            self._is_training = False
        assert ended is not None
        return f"a signal stopped it at {ended.steps:,} moves." if ended.stopped_by else None


def _refuse(task: _Task, fault: str | None) -> None:
    if fault:
        raise ShkobbaError(f"nothing was trained, because of {task.run.folder}: {fault}")
