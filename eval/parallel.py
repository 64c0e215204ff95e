"""Sharing jobs among processes, with a result that is the same on any number of them.

The workers can be stopped at any moment, and leave no process behind. The standard library's pools
can only wait for a running job, or kill its process and so orphan the bots that it started. Here a
thread in each worker closes them first, even if the parent has died.
"""

import multiprocessing
import os
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, Generic, TypeVar

from shkobba_agents.importing.folders import blame
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import whole_number
from shkobba_env.machine import check_memory, usable_cores
from shkobba_env.system.output import give_up_stdout
from shkobba_env.system.signals import leave_signals_to_parent, signals_held, starting_workers

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MAX_WORKERS = 1024
SECONDS_TO_END = 3.0
"""How long a process gets to end, beyond the time that its worker needs to close."""

_LEAST_BYTES = 100e6  # What one process needs, besides the libraries that all of them share.
_LOOKAHEAD = 64  # How many outcomes may wait for a slow job before them.
_SECONDS_BETWEEN_WAITS = 0.25
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # torch
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",  # Apple's BLAS
    "ORT_INTRA_OP_NUM_THREADS",  # onnxruntime, where a session sets no number of its own
    "ORT_INTER_OP_NUM_THREADS",
)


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
            f"a worker process died with status {status}: an agent crashed it, "
            "memory ran out, or the script lacks `if __name__ == '__main__':`. "
            "With one worker, the agents run in the main process."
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
        self._worker, self._size = worker, size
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
            while not (ready := wait(running, _SECONDS_BETWEEN_WAITS)):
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


class WorkerProcess:
    """A process that answers each job on `pipe`, in one thread, and leaves Ctrl-C to its parent."""

    def __init__(self, worker: Worker[Any, Any]) -> None:
        context = multiprocessing.get_context("spawn")  # A fork is unsafe beside torch.
        self.pipe, jobs = context.Pipe()
        stopped, self._stop = context.Pipe(duplex=False)
        self._process = context.Process(target=_serve, args=(worker, jobs, stopped))
        with jobs, stopped, _one_thread_each(), starting_workers():
            self._process.start()

    def ask_to_stop(self) -> None:
        self._stop.close()

    def end(self, deadline: float) -> int:
        """Wait until the deadline for the process to end, then kill it, and return its status."""
        self._process.join(max(0.0, deadline - monotonic()))
        self._process.kill()
        self._process.join()
        self.pipe.close()
        self._stop.close()
        return self._process.exitcode or 0


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """A process must inherit the limit, since the libraries load before our code runs there."""
    before = {name: os.environ[name] for name in _THREAD_LIMITS if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    try:
        yield
    finally:
        for name in _THREAD_LIMITS:
            del os.environ[name]
        os.environ.update(before)


def _serve(worker: Worker[Any, Any], pipe: Connection, stopped: Connection) -> None:
    leave_signals_to_parent()
    give_up_stdout()
    watch = threading.Thread(target=_exit_when_stopped, args=(stopped, worker.close))
    watch.start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(worker, pipe.recv()))
    watch.join()


def _outcome(worker: Worker[Any, Any], job: Any) -> Any:
    try:
        return worker.run(job)
    except ShkobbaError as error:
        return error
    except MemoryError:
        return MemoryError()
    except BaseException as error:
        if message := blame(error):
            return ShkobbaError(message)
        return RuntimeError(f"a worker failed:\n{traceback.format_exc()}")


def _exit_when_stopped(stopped: Connection, close: Callable[[], None]) -> None:
    try:
        wait([stopped])
        close()
    finally:
        os._exit(0)
