"""Sharing the rows of a batch among threads. Compiled code runs without the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

MAX_THREADS = 256

Result = TypeVar("Result")


def share_rows(work: Callable[..., Result], threads: int, *arguments: Any) -> list[Result]:
    """What `work(*arguments)` returns in each thread, of which this is one.

    Each thread gets its own run of rows of every array. The first argument must be an array.
    """
    if threads == 1 or (rows := len(arguments[0])) == 1:
        return [work(*arguments)]
    threads = min(threads, rows)
    own, *others = (
        [each[start:stop] if isinstance(each, np.ndarray) else each for each in arguments]
        for start, stop in pairwise(rows * part // threads for part in range(threads + 1))
    )
    jobs = [_pool(os.getpid()).submit(work, *share) for share in others]
    try:
        first = work(*own)
    finally:
        rest = [job.result() for job in jobs]
    return [first, *rest]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """It starts threads as they are needed. A forked process has none of them, and gets its own."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="shkobba")
