"""Stopping on Ctrl-C or a scheduler's signal: save the work, then pass the signal on."""

import _thread
import ctypes
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing import resource_tracker
from typing import Self

GRACE_SECONDS = 2.0
"""How long the work in hand may go on after a signal."""

STOP_SIGNALS = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]


class Abandoned(BaseException):
    """A signal has cut the work in hand short. Like KeyboardInterrupt, it is not an Exception."""


class StopRequests:
    """A context in which a signal to stop is only noted in `number`, for the work to act on.

    If the context is still open `grace` seconds later, `Abandoned` is raised in any work that is
    marked `abandonable`. Python can't raise it while a kernel runs or gloo waits, so a second after
    that another thread calls `if_stuck`. Outside the main thread, no signals are received.

    Once the work is saved and the context is closed, call `pass_on`.
    """

    def __init__(
        self, if_stuck: Callable[[], object] = lambda: None, grace: float | None = None
    ) -> None:
        self.number = 0
        self._if_stuck, self._grace = if_stuck, GRACE_SECONDS if grace is None else grace
        self._is_overdue = self._is_abandonable = False
        self._closed, self._cleanup = threading.Event(), ExitStack()

    @contextmanager
    def abandonable(self) -> Iterator[None]:
        """Mark work that can be dropped at any point, because nothing that it changes is kept."""
        try:
            self._is_abandonable = True
            if self._is_overdue:
                raise Abandoned
            yield
        finally:
            self._is_abandonable = False

    def pass_on(self) -> None:
        """Give the signal, if one came, to its usual handler: Ctrl-C raises KeyboardInterrupt."""
        if self.number:
            signal.raise_signal(self.number)

    def __enter__(self) -> Self:
        if threading.current_thread() is not threading.main_thread():
            return self
        # Python writes each signal's number here at once, whatever the main thread is doing.
        reader, writer = map(self._cleanup.enter_context, socket.socketpair())
        writer.setblocking(False)
        self._cleanup.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer.fileno()))
        for number in STOP_SIGNALS:
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                before = signal.signal(number, self._note) or signal.SIG_DFL
                self._cleanup.callback(signal.signal, number, before)
        watcher = threading.Thread(target=self._watch, args=[reader], daemon=True)
        watcher.start()
        self._cleanup.callback(watcher.join)
        self._cleanup.callback(writer.send, b"\0")
        return self

    def __exit__(self, *_: object) -> None:
        self._is_abandonable = False
        self._closed.set()
        self._cleanup.close()

    def _note(self, number: int, _: object) -> None:
        self.number = self.number or number
        if self._is_overdue and self._is_abandonable:
            raise Abandoned

    def _watch(self, signals: socket.socket) -> None:
        while (number := signals.recv(1)[0]) not in STOP_SIGNALS:
            if number == 0:
                return
        self.number = self.number or number
        if self._closed.wait(self._grace):
            return
        self._is_overdue = True
        if hasattr(signal, "pthread_kill"):  # Which also ends a wait for a pipe.
            signal.pthread_kill(threading.main_thread().ident or 0, number)
        else:
            _thread.interrupt_main(signal.Signals(number))
        while not self._closed.wait(1):
            if self._is_abandonable:
                self._if_stuck()
                return


@contextmanager
def signals_held() -> Iterator[StopRequests]:
    """A signal to stop takes effect when the block ends, or at once in an `abandonable` part."""
    stop = StopRequests(grace=0)
    try:
        with stop:
            yield stop
    finally:
        stop.pass_on()


@contextmanager
def starting_workers() -> Iterator[None]:
    """Processes that start in this block get no Ctrl-C until they call `leave_signals_to_parent`.

    It would otherwise end them with a traceback while they load.
    """
    with signals_held(), ExitStack() as stack:
        if sys.platform == "win32":  # A process inherits that Ctrl-C is ignored.
            ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
            stack.callback(ctypes.windll.kernel32.SetConsoleCtrlHandler, None, False)
        else:
            resource_tracker.ensure_running()  # Starting it later would unblock the signal.
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def leave_signals_to_parent() -> None:
    """Have a worker take no notice of signals to stop. Programs that it starts still get them."""
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: None)
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
