"""Worker processes that can be stopped at any moment and leave no process behind.

The standard library's pools can only wait for a running job, or kill its process and so orphan the
bots that it started. Here a thread in each worker closes them first, even if the parent has died.
"""

import multiprocessing
import os
import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from time import monotonic
from typing import Any, Generic, TypeVar

from shkobba_agents.importing.folders import blame
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.output import give_up_stdout
from shkobba_env.system.signals import leave_signals_to_parent, starting_workers

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

SECONDS_TO_END = 3.0
"""How long a process gets to end, beyond the time that its worker needs to close."""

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
