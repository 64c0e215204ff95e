"""How a command ends when it can't go on: with one line and an exit status, not a traceback."""

import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

from shkobba_app.terminal.streams import tell

FAILED, USER_MISTAKE, INTERRUPTED = 1, 2, 130

# Native libraries raise a RuntimeError or an ImportError, so only their words tell.
_OUT_OF_MEMORY = re.compile(
    r"MemoryError|bad_alloc|out of memory|not enough memory|failed to map segment"
    r"|(can't|cannot|failed to|unable to) allocate|can't start new thread",
    re.IGNORECASE,
)


@contextmanager
def explained() -> Iterator[None]:
    """Exit on Ctrl-C, a user's mistake or a failure of the machine. A bug keeps its traceback."""
    with _watching_ctrl_c() as interrupted:
        try:
            yield
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except BrokenPipeError:  # The reader, such as `head`, has all that it wants.
            sys.exit(FAILED)
        except Exception as error:
            errors = sys.modules.get("shkobba_env.errors")
            if errors and isinstance(error, errors.ShkobbaError):
                _exit_with(str(error), USER_MISTAKE)
            if interrupted.is_set():  # A library that was loading has made its own error of it.
                sys.exit(INTERRUPTED)
            if isinstance(error, MemoryError) or _OUT_OF_MEMORY.search(str(error)):
                advice = "Try fewer workers, or a smaller network, batch or search."
                _exit_with(f"this ran out of memory. {advice}", USER_MISTAKE)
            folders = sys.modules.get("shkobba_agents.importing.folders")
            if folders and (message := folders.blame(error)):
                _exit_with(message, USER_MISTAKE)
            if isinstance(error, OSError):
                place = f"{error.filename}: " if error.filename else ""
                _exit_with(f"{place}{error.strerror or error}.", FAILED)
            raise


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """A job scheduler's signal, or a lost terminal, saves the work as Ctrl-C does."""
    from shkobba_env.system.signals import STOP_SIGNALS

    with ExitStack() as stack:
        for number in STOP_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:  # `nohup` has set it to be ignored.
                signal.signal(number, signal.default_int_handler)
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def _exit_with(message: str, status: int) -> NoReturn:
    tell(f"Error: {message}")
    sys.exit(status)


@contextmanager
def _watching_ctrl_c() -> Iterator[threading.Event]:
    """Note each Ctrl-C, and repeat one that came where Python can only print it and go on.

    That is in a finaliser, or in a callback from native code such as the compiler's.
    """
    interrupted, report = threading.Event(), sys.unraisablehook

    def interrupt(*_: object) -> NoReturn:
        interrupted.set()
        raise KeyboardInterrupt

    def repeat(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()
        elif not interrupted.is_set():
            report(lost)

    with ExitStack() as stack:
        is_ours = threading.current_thread() is threading.main_thread()
        if is_ours and callable(signal.getsignal(signal.SIGINT)):  # A background job ignores it.
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, interrupt))
            stack.callback(setattr, sys, "unraisablehook", report)
            sys.unraisablehook = repeat
        yield interrupted
