"""The one way in which we start a worker process, for games, sweeps and training alike.

It is always a new Python, since a fork would wait for ever on a lock that another thread held. It
never runs the user's script again: what it needs of a script or a notebook, it asks its parent for.
A thread in it closes its bots and exits when it is told to, or when its parent has died.
"""

import multiprocessing
import os
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.reduction import ForkingPickler
from time import monotonic
from typing import Any

import cloudpickle

from shkobba_agents.importing.folders import blame
from shkobba_env.errors import ShkobbaError
from shkobba_env.system.output import give_up_stdout
from shkobba_env.system.signals import leave_signals_to_parent, starting_workers

_THREAD_LIMITS = (
    "OMP_NUM_THREADS",  # torch
    "MKL_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",  # Apple's BLAS
    "ORT_INTRA_OP_NUM_THREADS",  # onnxruntime, where a session sets no number of its own
    "ORT_INTER_OP_NUM_THREADS",
)


class WorkerProcess:
    """A process that answers each job on `pipe` with what `worker.run` returns or raises.

    It computes in one thread, leaves Ctrl-C to its parent, and calls `worker.close` at its end.
    """

    def __init__(self, worker: object) -> None:
        context = multiprocessing.get_context("spawn")
        context.current_process().daemon = False  # A user's pool would forbid it any children.
        (self.pipe, jobs), (lending, borrowing) = context.Pipe(), context.Pipe()
        stopped, self._stop = context.Pipe(duplex=False)
        arguments = (_AsBytes(worker), jobs, stopped, borrowing)
        self._process = context.Process(target=_serve, args=arguments)
        with (
            jobs,
            stopped,
            borrowing,
            # The process must inherit the limit, since libraries load before our code runs there.
            _overridden(os.environ, dict.fromkeys(_THREAD_LIMITS, "1")),
            # multiprocessing would run the script that either of these names.
            _overridden(vars(sys.modules["__main__"]), {"__spec__": None, "__file__": None}),
            starting_workers(),
        ):
            self._process.start()
        threading.Thread(target=_lend_main, args=[lending], daemon=True).start()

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


class _AsBytes:
    """Pickled as a process starts, when pipes and shared arrays can be, and unpickled later."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (bytes(ForkingPickler.dumps(self._value)),)


@contextmanager
def _overridden(mapping: MutableMapping[str, Any], values: Mapping[str, Any]) -> Iterator[None]:
    before = {name: mapping[name] for name in values if name in mapping}
    mapping.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            del mapping[name]
        mapping.update(before)


def _lend_main(pipe: Any) -> None:
    """Answer a worker that asks for a class or a function of the user's script or notebook."""
    with pipe, suppress(EOFError, OSError):
        while name := pipe.recv():
            try:
                answer = cloudpickle.dumps(getattr(sys.modules["__main__"], name))
            except AttributeError as error:
                answer = error
            except Exception as error:
                answer = ShkobbaError(
                    f"cannot send {name} to a worker process: {error}. "
                    "Put it in a file of its own, or use one worker."
                )
            pipe.send(answer)


def _borrow_main(pipe: Connection) -> None:
    names, asking = vars(sys.modules["__main__"]), threading.Lock()

    def borrow(name: str) -> Any:
        if name.startswith("__"):  # Libraries probe every module for such names.
            raise AttributeError(name)
        with asking:
            pipe.send(name)
            answer = pipe.recv()
        if isinstance(answer, Exception):
            raise answer
        return names.setdefault(name, pickle.loads(answer))

    names["__getattr__"] = borrow


def _serve(pickled: bytes, pipe: Connection, stopped: Connection, parent: Connection) -> None:
    leave_signals_to_parent()
    give_up_stdout()
    sys.stdout = sys.stderr  # This process ends without flushing.
    _borrow_main(parent)
    worker = _outcome(pickle.loads, pickled)
    if isinstance(worker, Exception):
        with suppress(OSError):
            pipe.send(worker)
        return
    watch = threading.Thread(target=_exit_when_stopped, args=(stopped, worker.close), daemon=True)
    watch.start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_outcome(lambda job: worker.run(pickle.loads(job)), pipe.recv_bytes()))
    watch.join()


def _outcome(work: Callable[[bytes], Any], pickled: bytes) -> Any:
    try:
        return work(pickled)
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
