"""Showing how long work is going: a bar in a terminal or a notebook, and lines in a log."""

import sys
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from contextvars import ContextVar
from datetime import timedelta
from html import escape
from threading import Event, Thread
from time import monotonic
from typing import Any, Self, TypeVar

from rich import progress
from rich.table import Column

from shkobba_env.system.text import printable
from shkobba_eval.display.terminal import console

LINE_SECONDS = 10.0
"""How often a line is printed where there is no terminal to draw on."""

_NOTEBOOK_SECONDS = 0.5
_ROOM_FOR_A_BAR = 72  # columns

_is_inside_another = ContextVar("is_inside_another", default=False)

Found = TypeVar("Found")


class Progress:
    """A context manager that shows the latest `update`, also while the work itself is silent.

    >>> with Progress("Compiling") as shown:
    ...     shown.update("1,000 of 4,000 rounds", 1000, 4000)

    It writes to standard error, or to a notebook's cell, and the work goes on if that fails. In a
    log, a line is printed every `LINE_SECONDS`, and at the start unless the work is `often_brief`.
    With `quiet` nothing is shown, nor is anything within another `Progress`.
    """

    def __init__(self, text: str, *, quiet: bool = False, often_brief: bool = False) -> None:
        self._quiet, self._often_brief, self._cleanup = quiet, often_brief, ExitStack()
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

    def note(self, text: str) -> None:
        """Print a line that stays."""
        if not self._quiet and sys.stderr:
            with suppress(OSError):
                print(printable(text), file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        self._quiet, self._started = self._quiet or _is_inside_another.get(), monotonic()
        self._cleanup.callback(_is_inside_another.set, _is_inside_another.get())
        _is_inside_another.set(True)
        if self._quiet:
            return self
        if self._bar.console.is_jupyter:
            from IPython.display import display

            cell: Any = display(self._as_html(), raw=True, display_id=True)  # type: ignore[no-untyped-call]
            self._cleanup.callback(cell.update, {"text/html": "", "text/plain": ""}, raw=True)
            self._repeat(lambda: cell.update(self._as_html(), raw=True), _NOTEBOOK_SECONDS)
        elif self._bar.console.is_interactive:
            self._cleanup.enter_context(suppress(OSError))  # The terminal may be gone by the end.
            self._cleanup.enter_context(self._bar)
        else:
            if not self._often_brief:
                self.note(self._line())
            self._repeat(lambda: self.note(self._line()), LINE_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def _repeat(self, show: Callable[[], object], seconds: float) -> None:
        def until_finished() -> None:
            while not finished.wait(seconds):
                show()

        finished, thread = Event(), Thread(target=until_finished, daemon=True)
        thread.start()
        self._cleanup.callback(thread.join)
        self._cleanup.callback(finished.set)

    def _line(self) -> str:
        (task,) = self._bar.tasks
        elapsed = timedelta(seconds=round(monotonic() - self._started))
        share = f"{task.percentage:3.0f}%  " if task.total else ""
        return f"{elapsed}  {share}{task.description}"

    def _as_html(self) -> dict[str, str]:
        (task,), line = self._bar.tasks, self._line()
        share = f' value="{task.percentage:.1f}" max="100"' if task.total else ""
        return {"text/html": f"<progress{share}></progress> {escape(line)}", "text/plain": line}


def followed(
    results: Generator[Found, None, None],
    total: int | None,
    done: Callable[[Found], int],
    *,
    unit: str = "rounds",
    remark: Callable[[Found], str] = lambda _: "",
    quiet: bool = False,
) -> Found:
    """The last of a measurement's results so far, with its progress in view.

    Ctrl-C or an error still raises, so that a loop around this stops too. See `keep_with`.
    """
    latest, whole = None, unit if total is None else f"of {total:,} {unit}"
    shown = Progress(f"0 {whole}", quiet=quiet, often_brief=True)
    try:
        with shown, closing(results):
            for latest in results:
                count = done(latest)
                shown.update(f"{count:,} {whole}{remark(latest)}", count, total)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            shown.note(f"Interrupted after {0 if latest is None else done(latest):,} {unit}.")
        keep_with(error, latest)
        raise
    assert latest is not None
    return latest


def keep_with(error: BaseException, result: object) -> None:
    """Make the results so far, if there are any, the `result` of what stopped the work."""
    if result is None:
        return
    if not hasattr(error, "result"):
        error.add_note("The results so far are its `result`: in a notebook, sys.last_value.result.")
    error.result = result  # type: ignore[attr-defined]
