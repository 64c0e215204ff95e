"""Training the runs of a grid side by side. Each run's folder is all the state that there is."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from multiprocessing.sharedctypes import RawArray
from pathlib import Path
from typing import Any

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.machine import usable_cores
from shkobba_eval.files import prepare_folder
from shkobba_eval.tournament.workers import Processes, WorkerDiedError
from shkobba_train.config.footprint import check_fits
from shkobba_train.experiments.grid import PlannedRun
from shkobba_train.experiments.stored_runs import StoredRun, find_runs
from shkobba_train.experiments.sweep_worker import Job, SweepWorker
from shkobba_train.storage.run_folder import is_run

_SECONDS_BETWEEN_REPORTS = 0.25


class Sweep:
    """Some planned runs under the folder `out`, and how far each has come.

    `finished` and `failures` go by a run's place in `runs`.
    """

    def __init__(self, runs: Sequence[PlannedRun], out: Path, *, accept_changes: bool) -> None:
        with attempt(f"read {out}"):
            if out.exists() and (not out.is_dir() or is_run(out)):
                kind = "one run" if out.is_dir() else "a file"
                raise ShkobbaError(f"{out} is {kind}. Give --out a folder for the sweep's runs.")
            stored = _stored_under(out) if out.exists() else []
        # A run is known by its config, so a sweep that gains an axis finds the runs that it had.
        by_config = {run.config.model_dump_json(): run for run in stored}
        by_folder = {run.folder: run for run in stored}
        self.runs: list[PlannedRun] = []
        self.finished: set[int] = set()
        self.failures: dict[int, str] = {}
        self.is_checked = False
        self._moves: Any = RawArray("q", len(runs))
        self._out, self._accept_changes = out, accept_changes
        for number, run in enumerate(runs):
            found = by_folder.get(run.folder) or by_config.get(run.config.model_dump_json())
            self.runs.append(run._replace(folder=found.folder) if found else run)
            self._moves[number] = min(found.steps, run.config.steps) if found else 0
            if found and found.config == run.config and _is_complete(found):
                self.finished.add(number)

    @property
    def share_done(self) -> float:
        """The share of all the moves that has been played. A run that has failed counts whole."""
        budgets = [run.config.steps for run in self.runs]
        left = (each - self._moves[n] for n, each in enumerate(budgets) if n not in self.failures)
        return 1 - sum(left) / sum(budgets)

    def check_for_elsewhere(self) -> None:
        """Check the runs in this process, for all that does not depend on the machine."""
        worker = SweepWorker(self._moves, is_here=False, accept_changes=self._accept_changes)
        for job in self._checks():
            self._refuse(job, worker.run(job))

    def train(self, jobs: int | None, on_progress: Callable[[], object]) -> None:
        """Check every unfinished run, and then train them, `jobs` at a time or on all cores."""
        waiting = [self._job(n) for n in range(len(self.runs)) if n not in self.finished]
        if not waiting:
            return
        widest = max(job.config.workers for job in waiting)
        size = min(len(waiting), jobs or max(1, len(usable_cores()) // widest))
        for job in self._checks():
            check_fits(job.config, job.config.workers, job.config.workers * size)
        worker = SweepWorker(self._moves, is_here=True, accept_changes=self._accept_changes)
        with closing(Processes(worker, size)) as pool:
            for job, fault in _outcomes(pool, self._checks(), on_progress):
                self._refuse(job, fault)
            with attempt(f"write to {self._out}"):
                prepare_folder(self._out)
            self.is_checked = True
            for job, fault in _outcomes(pool, waiting, on_progress):
                if fault:
                    self.failures[job.number] = fault
                else:
                    self.finished.add(job.number)
                on_progress()

    def _job(self, number: int, *, is_check: bool = False) -> Job:
        return Job(number, self.runs[number].config, self.runs[number].folder, is_check)

    def _checks(self) -> list[Job]:
        """One for each folder that exists, and one for all the new seeds of a combination."""
        jobs: dict[object, Job] = {}
        for number, run in enumerate(self.runs):
            if number not in self.finished:
                kind = run.folder if run.folder.exists() else run.overrides[:-1]
                jobs.setdefault(kind, self._job(number, is_check=True))
        return list(jobs.values())

    @staticmethod
    def _refuse(job: Job, fault: str | None) -> None:
        if fault:
            raise ShkobbaError(f"nothing was trained, because of {job.folder}: {fault}")


def _stored_under(out: Path) -> list[StoredRun]:
    runs = []
    for folder in find_runs(out, depth=2):
        with suppress(ShkobbaError):  # If the sweep needs it, its check says what is wrong.
            runs.append(StoredRun.read(folder))
    return runs


def _is_complete(run: StoredRun) -> bool:
    """Whether it has spent its budget, and has played the final duels that its config asks for."""
    settings = run.config.evaluation
    wanted = dict.fromkeys(settings.final_opponents, settings.final_rounds)
    played = run.duels is not None and {name: each.games for name, each in run.duels.items()}
    return run.is_finished and played == wanted


def _outcomes(
    pool: Processes[Job, str | None], jobs: Sequence[Job], on_progress: Callable[[], object]
) -> Iterator[tuple[Job, str | None]]:
    """Each job with its fault, as they end. A process that dies takes only its own job with it."""
    waiting = deque(jobs)
    for _ in jobs:
        while waiting and pool.has_room():
            pool.submit(waiting.popleft())
        while not pool.is_ready(_SECONDS_BETWEEN_REPORTS):
            on_progress()
        try:
            yield pool.collect()
        except WorkerDiedError as death:
            cause = " The system does that when memory runs out." * (death.status == -9)
            yield death.job, f"its process died with status {death.status}.{cause}"
