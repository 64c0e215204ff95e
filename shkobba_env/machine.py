"""What this machine lets a process use: its cores and its memory."""

import os
import sys
from contextlib import suppress
from math import inf
from pathlib import Path

from shkobba_env.errors import ShkobbaError

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> list[int]:
    """The numbers of the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def check_memory(work: str, needed: float, processes: int = 1, advice: str = "") -> None:
    """Refuse work for which each of some processes would need `needed` more bytes than it has."""
    for total, limit in ((needed, _room_in_process()), (needed * processes, _machine_memory())):
        if total > limit:
            raise ShkobbaError(
                f"{work} needs about {total / 1e9:,.1f} GB of memory, "
                f"and at most {limit / 1e9:,.1f} GB can be had here. {advice}".strip()
            )


def _machine_memory() -> float:
    """The memory that is installed, or a container's share of it. Unknown on Windows."""
    limits = [inf]
    if sys.platform != "win32":
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _room_in_process() -> float:
    """What `ulimit -v` and `ulimit -d` still leave to this process. Only Linux enforces them."""
    if sys.platform != "linux":
        return inf
    import resource

    mapped, *_, data, _ = map(int, Path("/proc/self/statm").read_text().split())
    rooms = [inf]
    for kind, pages in ((resource.RLIMIT_AS, mapped), (resource.RLIMIT_DATA, data)):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            rooms.append(max(0, limit - pages * resource.getpagesize()))
    return min(rooms)
