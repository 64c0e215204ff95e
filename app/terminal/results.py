"""Printing a command's result."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

from shkobba_app.options import as_flags
from shkobba_app.terminal.failures import termination_as_interrupt
from shkobba_env.system.output import prints_to_stderr
from shkobba_eval.display.result import Result
from shkobba_eval.display.tables import Line
from shkobba_eval.display.terminal import console, draw
from shkobba_eval.plain_data import plain

Found = TypeVar("Found", bound=Result)


def show(result: Any, *, as_json: bool = False) -> None:
    """Print a `Result`'s lines and tables, or its `to_dict()`."""
    if as_json:
        print(json.dumps(plain(result.to_dict()), indent=2))
    else:
        parts = result.parts()
        worded = (p._replace(text=as_flags(p.text)) if isinstance(p, Line) else p for p in parts)
        draw(worded, console())


def measure_and_show(measure: Callable[[], Found], *, as_json: bool = False) -> Found:
    """Call a public function and print its result, or what it had when it was stopped."""
    try:
        with termination_as_interrupt(), prints_to_stderr():
            result = measure()
    except BaseException as error:
        if isinstance(so_far := getattr(error, "result", None), Result):
            show(so_far, as_json=as_json)
        raise
    show(result, as_json=as_json)
    return result
