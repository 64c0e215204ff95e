"""A pool of processes that can be stopped at any moment and leaves no process behind.

The standard library's pools can only wait for a running job, or kill its process and so orphan the
bots that it started. Here a thread in each worker closes them first, even if the parent has died.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, Generic, Protocol, TypeVar

from shkobba_agents.importing.folders import blame
from shkobba_env.errors import ShkobbaError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")
_Job_contra = TypeVar("_Job_contra", contravariant=True)
_Outcome_co = TypeVar("_Outcome_co", covariant=True)

STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # torch
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",  # Apple's BLAS
    "ORT_INTRA_OP_NUM_THREADS",  # onnxruntime, where a session sets no number of its own
    "ORT_INTER_OP_NUM_THREADS",
)
_GRACE = 3.0  # seconds for a worker to end, beyond those that it needs to close


class WorkerDiedError(ShkobbaError):
    def __init__(self, job: Any, status: int) -> None:
        super().__init__(
            f"a worker process died with status {status}: an agent crashed it, "
            "memory ran out, or the script lacks `if __name__ == '__main__':`. "
            "With one worker, the agents run in the main process."
        )
        self.job, self.status = job, status


class Worker(Protocol[_Job_contra, _Outcome_co]):
    """What runs the jobs. Each process gets a copy of it.

    `close` may come from another thread, in the middle of `run`.
    """

    seconds_to_close: float

    def run(self, job: _Job_contra) -> _Outcome_co: ...
    def close(self) -> None: ...


class InProcess(Generic[Job, Outcome]):
    """The interface of `Processes`, with the work done in this process as it is collected."""

    def __init__(self, worker: Worker[Job, Outcome]) -> None:
        self._worker = worker
        self._jobs: list[Job] = []

    def has_room(self) -> bool:
        return not self._jobs

    def submit(self, job: Job) -> None:
        self._jobs.append(job)

    def is_ready(self, seconds: float) -> bool:
        return True

    def collect(self) -> tuple[Job, Outcome]:
        job = self._jobs.pop()
        return job, self._worker.run(job)

    def close(self) -> None:
        self._worker.close()


class Processes(Generic[Job, Outcome]):
    """A pool of processes. Each computes in one thread, and leaves Ctrl-C to its parent.

    One that has died is replaced when a job needs it.
    """

    def __init__(self, worker: Worker[Job, Outcome], size: int) -> None:
        self._context = multiprocessing.get_context("spawn")  # A fork is unsafe beside torch.
        self._worker, self._size = worker, size
        self._stopped, self._stop = self._context.Pipe(duplex=False)
        self._processes: dict[Any, Any] = {}  # by the parent's end of its pipe
        self._jobs: dict[Any, Job] = {}
        self._fill()

    def has_room(self) -> bool:
        return len(self._jobs) < self._size

    def submit(self, job: Job) -> None:
        self._fill()
        pipe = next(pipe for pipe in self._processes if pipe not in self._jobs)
        self._jobs[pipe] = job
        with suppress(OSError):  # `collect` reports a worker that has died.
            pipe.send(job)

    def is_ready(self, seconds: float) -> bool:
        """Wait at most this long for a job to finish, and say whether one has."""
        return bool(wait(list(self._jobs), seconds))

    def collect(self) -> tuple[Job, Outcome]:
        """Wait for any job to finish. Its error is raised here."""
        pipe: Any = wait(list(self._jobs))[0]
        try:
            outcome = pipe.recv()
        except (EOFError, OSError):
            status = self._dismiss(pipe, monotonic() + _GRACE)
            raise WorkerDiedError(self._jobs.pop(pipe), status) from None
        if isinstance(outcome, Exception):
            raise outcome
        return self._jobs.pop(pipe), outcome

    def close(self) -> None:
        self._stop.close()
        self._stopped.close()
        deadline = monotonic() + _GRACE + self._worker.seconds_to_close
        for pipe in list(self._processes):
            self._dismiss(pipe, deadline)

    def _fill(self) -> None:
        while len(self._processes) < self._size:
            ours, theirs = self._context.Pipe()
            with _inherited_by_workers(), theirs:
                arguments = self._worker, theirs, self._stopped
                process = self._context.Process(target=_serve, args=arguments)
                process.start()
                self._processes[ours] = process

    def _dismiss(self, pipe: Any, deadline: float) -> int:
        """Wait until the deadline for a process to end, then kill it, and return its status."""
        process = self._processes.pop(pipe)
        process.join(max(0.0, deadline - monotonic()))
        process.kill()
        process.join()
        pipe.close()
        return process.exitcode


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    """Processes that start within this block have one thread, and ignore Ctrl-C.

    Both must be inherited, since libraries load, and Ctrl-C may come, before our code runs there.
    """
    before = {name: os.environ.get(name) for name in _THREAD_LIMITS}
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
    try:
        yield
    finally:
        if in_main_thread:
            signal.signal(signal.SIGINT, handler)
        for name, value in before.items():
            if value is None:
                del os.environ[name]
            else:
                os.environ[name] = value


def _serve(worker: Worker[Any, Any], pipe: Connection, stopped: Connection) -> None:
    for number in STOP_SIGNALS:  # The parent says when to stop.
        signal.signal(number, lambda *_: None)
    os.dup2(2, 1)  # Standard output is for the parent's results.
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
