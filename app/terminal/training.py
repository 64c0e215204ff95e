"""How a command that trains ends early: with an exit status, and the command that goes on."""

import os
import select
import signal
import stat
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import NoReturn, TypeVar

from shkobba_app.terminal.streams import tell
from shkobba_env.system.output import prints_to_stderr
from shkobba_env.system.signals import STOP_SIGNALS
from shkobba_eval.display.terminal import pasteable
from shkobba_train.distributed.launcher import launched_rank
from shkobba_train.distributed.process_group import WorkerLostError
from shkobba_train.runs.result import Run
from shkobba_train.storage.run_folder import unmistakable
from shkobba_train.storage.sources import code_named

Trained = TypeVar("Trained")


def train_in_view(training: Callable[..., Trained | None]) -> Trained:
    """Call a function that takes `train`'s `observer` and `if_stuck`.

    Exits if the run is stopped or loses a worker, and in a launcher's other workers.
    """
    try:
        with prints_to_stderr(), ExitStack() as handlers:
            for number in STOP_SIGNALS:
                if number != signal.SIGINT and signal.getsignal(number) != signal.SIG_IGN:  # nohup
                    before = signal.signal(number, _exit_for) or signal.SIG_DFL
                    handlers.callback(signal.signal, number, before)
            result = training(observer=_exit_if_unread, if_stuck=_exit_at_once)
    except BaseException as error:
        run = getattr(error, "result", None)
        if isinstance(error, WorkerLostError):
            saved = f" Saved at {run.steps:,} moves. To go on: {_resuming(run)}" if run else ""
            tell(f"Error: {error}{saved}")
            sys.exit(1)
        if isinstance(run, Run) and not isinstance(error, Exception):
            tell(_stopped(run))
        raise
    if result is None:
        sys.exit(0)
    if isinstance(result, Run) and result.stopped_by:  # A background job ignores Ctrl-C.
        tell(_stopped(result))
        _exit_for(result.stopped_by)
    return result


def _resuming(run: Run) -> str:
    trust = ["--trust"] if code_named(run.config) else []
    return pasteable("shkobba", "train", unmistakable(run.folder), "--resume", *trust)


def _stopped(run: Run) -> str:
    if run.steps >= run.config.steps:
        return f"Stopped before the final margins. The run is saved. To get them: {_resuming(run)}"
    launch = "" if launched_rank() is None else "Give the launcher these arguments on every host. "
    return f"Stopped and saved at {run.steps:,} moves. {launch}To go on: {_resuming(run)}"


def _exit_for(number: int, *_: object) -> NoReturn:
    sys.exit(128 + number)


def _exit_at_once(run: Run) -> NoReturn:
    """Exit from another thread, since the main one is inside a kernel."""
    try:
        tell(_stopped(run))
    finally:
        os._exit(128 + (run.stopped_by or 0))


def _exit_if_unread(*_: object) -> None:
    """Stop once standard error is a pipe that nobody reads any more, as after `| head`."""
    with suppress(OSError, AttributeError):  # It is no file, or this is Windows.
        if stat.S_ISFIFO(os.fstat(sys.stderr.fileno()).st_mode):
            poll = select.poll()
            poll.register(sys.stderr, select.POLLERR)
            if poll.poll(0):
                _exit_for(signal.SIGPIPE)
