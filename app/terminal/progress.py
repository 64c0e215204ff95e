"""Showing on standard error how long work is going: a bar in a terminal, and lines in a log."""

import sys
from contextlib import ExitStack, suppress
from datetime import timedelta
from threading import Event, Thread
from time import monotonic
from typing import Self

from rich import progress
from rich.table import Column

from shkobba_app.terminal.console import console, printable

LINE_SECONDS = 10.0
"""How often a line is printed where there is no terminal to draw on."""

_ROOM_FOR_A_BAR = 72  # columns


class Progress:
    """A context manager that shows the latest `update`, also while the work itself is silent.

    >>> with Progress("Compiling") as shown:
    ...     shown.update("1,000 of 4,000 rounds", 1000, 4000)

    In a log, a line is printed at the start and then every `LINE_SECONDS`. If standard error can't
    be written, the work goes on without it. With `quiet`, nothing is shown.
    """

    def __init__(self, text: str, *, quiet: bool = False) -> None:
        self._quiet, self._cleanup = quiet, ExitStack()
        errors = console(stderr=True)
        wide = errors.width >= _ROOM_FOR_A_BAR
        self._bar = progress.Progress(
            *[progress.BarColumn(bar_width=20)] * wide,
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.description}", markup=False, table_column=Column()),
            *[progress.TimeElapsedColumn(Column(no_wrap=True))] * wide,
            progress.TimeRemainingColumn(table_column=Column(no_wrap=True)),
            console=errors,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            speed_estimate_period=600,
        )
        self._task = self._bar.add_task(printable(text), total=None)

    def update(self, text: str, done: float | None = None, total: float | None = None) -> None:
        """Say what is happening and, if it is known, how much of the whole is done."""
        self._bar.update(self._task, description=printable(text), completed=done, total=total)

    def __enter__(self) -> Self:
        if self._quiet:
            return self
        if self._bar.console.is_interactive:
            self._cleanup.enter_context(suppress(OSError))  # The terminal may be gone by the end.
            self._cleanup.enter_context(self._bar)
        else:
            finished, self._started = Event(), monotonic()
            self._print_line()
            printer = Thread(target=self._print_lines_until, args=(finished,), daemon=True)
            printer.start()
            self._cleanup.callback(printer.join)
            self._cleanup.callback(finished.set)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _print_lines_until(self, finished: Event) -> None:
        while not finished.wait(LINE_SECONDS):
            self._print_line()

    def _print_line(self) -> None:
        (task,) = self._bar.tasks
        elapsed = timedelta(seconds=round(monotonic() - self._started))
        share = f"{task.percentage:3.0f}%  " if task.total else ""
        with suppress(OSError):
            print(f"{elapsed}  {share}{task.description}", file=sys.stderr, flush=True)
