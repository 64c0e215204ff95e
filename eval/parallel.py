"""Sharing jobs among processes, with a result that is the same on any number of them.

The workers can be stopped at any moment, and leave no process behind. The standard library's pools
can only wait for a running job, or kill its process and so orphan the bots that it started.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, islice
from multiprocessing.connection import wait
from time import monotonic
from typing import Any, Generic, TypeVar

from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import whole_number
from shkobba_env.machine import check_memory, usable_cores
from shkobba_env.system.signals import signals_held
from shkobba_eval.processes import WorkerProcess

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MAX_WORKERS = 1024
SECONDS_TO_END = 3.0
"""How long a process gets to end, beyond the time that its worker needs to close."""

_LEAST_BYTES = 100e6  # What one process needs, besides the libraries that all of them share.
_LOOKAHEAD = 64  # How many outcomes may wait for a slow job before them.
_SECONDS_BETWEEN_WAITS = 0.25
_MOST_ON_WINDOWS = 63  # There, one call can wait for only so many pipes.


class Worker(ABC, Generic[Job, Outcome]):
    """What runs the jobs. Each process gets a copy of it."""

    seconds_to_close = 0.0

    @abstractmethod
    def run(self, job: Job) -> Outcome: ...

    def close(self) -> None:
        """Let go of bots and files. Another thread may call this in the middle of `run`."""

    def died(self, job: Job, status: int) -> Outcome:
        """Called in the parent for a job whose process died. Return an outcome to go on."""
        raise ShkobbaError(
            f"a worker process died with status {status}: an agent crashed it, or "
            "memory ran out. With one worker, the agents run in the main process."
        )


def imap(
    worker: Worker[Job, Outcome],
    jobs: Iterable[Job],
    workers: int | None = None,
    *,
    ordered: bool = True,
    bytes_each: float = _LEAST_BYTES,
) -> Generator[tuple[Job, Outcome], None, None]:
    """Each job with its outcome, from this many processes: by default, one a core.

    One worker, or one job, runs in this process. Jobs are drawn only as they are needed, and a
    job's error is raised here. Closing the generator closes the worker and ends the processes.
    """
    jobs = iter(jobs)
    first = list(islice(jobs, pool_size(workers)))
    if len(first) < 2:
        with closing(worker):
            yield from ((job, worker.run(job)) for job in chain(first, jobs))
        return
    advice = f"Give fewer workers: this machine has {len(usable_cores())} cores."
    check_memory(f"running {len(first)} workers", bytes_each, len(first), advice)
    with closing(Pool(worker, len(first))) as pool:
        yield from pool.imap(chain(first, jobs), ordered=ordered)


def pool_size(workers: int | None) -> int:
    return whole_number(
        len(usable_cores()) if workers is None else workers, "workers", 1, MAX_WORKERS
    )


class Pool(Generic[Job, Outcome]):
    """Up to `size` processes, started as jobs need them, and kept from one `imap` to the next."""

    def __init__(self, worker: Worker[Job, Outcome], size: int) -> None:
        self._worker = worker
        self._size = min(size, _MOST_ON_WINDOWS) if sys.platform == "win32" else size
        self._processes: dict[Any, WorkerProcess] = {}  # by pipe

    def imap(
        self,
        jobs: Iterable[Job],
        *,
        ordered: bool = True,
        on_wait: Callable[[], object] = lambda: None,
    ) -> Iterator[tuple[Job, Outcome]]:
        """Each job with its outcome. While none finishes, `on_wait` is called now and then."""
        upcoming, due = enumerate(jobs), 0
        running: dict[Any, tuple[int, Job]] = {}  # by pipe
        finished: dict[int, tuple[Job, Outcome]] = {}  # by the job's number
        while True:
            room = self._size - len(running) if len(finished) < _LOOKAHEAD else 0
            drawn = list(islice(upcoming, room))
            for pipe, (number, job) in zip(self._idle(running, len(drawn)), drawn, strict=False):
                running[pipe] = number, job
                with suppress(OSError):  # `_collect` reports a process that has died.
                    pipe.send(job)
            if not running:
                return
            while not (ready := _ready(running)):
                on_wait()
            number, job = running.pop(ready[0])
            finished[number if ordered else due] = job, self._collect(ready[0], job)
            while due in finished:
                yield finished.pop(due)
                due += 1

    def close(self) -> None:
        deadline = monotonic() + SECONDS_TO_END + self._worker.seconds_to_close
        with signals_held():
            for process in self._processes.values():
                process.ask_to_stop()
            while self._processes:
                self._processes.popitem()[1].end(deadline)

    def _idle(self, busy: dict[Any, Any], needed: int) -> list[Any]:
        while len(self._processes) < len(busy) + needed:
            with signals_held():  # A process that has started must be listed, to be ended.
                process = WorkerProcess(self._worker)
                self._processes[process.pipe] = process
        return [pipe for pipe in self._processes if pipe not in busy]

    def _collect(self, pipe: Any, job: Job) -> Outcome:
        try:
            outcome = pipe.recv()
        except (EOFError, OSError):
            status = self._processes.pop(pipe).end(monotonic() + SECONDS_TO_END)
            return self._worker.died(job, status)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome


def _ready(pipes: Iterable[Any]) -> list[Any]:
    with suppress(InterruptedError):  # On Windows, by a Ctrl-C that is only being noted.
        return wait(pipes, _SECONDS_BETWEEN_WAITS)
    return []
