"""Sharing the rows of a batch among threads. Compiled code runs without the interpreter's lock."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

MAX_THREADS = 256

Result = TypeVar("Result")


def share_rows(work: Callable[..., Result], rows: int, threads: int, *rest: Any) -> list[Result]:
    """What `work(first, stop, *rest)` returns for each thread's run of rows. This thread is one."""
    if (threads := min(threads, rows)) == 1:
        return [work(0, rows, *rest)]
    pool, edges = _pool(os.getpid()), [rows * part // threads for part in range(threads + 1)]
    jobs = [pool.submit(work, *edges[part : part + 2], *rest) for part in range(1, threads)]
    try:
        first = work(0, edges[1], *rest)
    finally:
        others = [job.result() for job in jobs]
    return [first, *others]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """It starts threads as they are needed. A forked process has none of them, and gets its own."""
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="shkobba")
