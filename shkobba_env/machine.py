"""What this machine lets a process use: its cores and its memory."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from math import ceil, inf
from pathlib import Path, PurePosixPath

from shkobba_env.errors import ShkobbaError

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> list[int]:
    """The numbers of the cores that this process may run on, and no more than its CPU quota."""
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = sorted(os.sched_getaffinity(0) if has_affinity else range(os.cpu_count() or 1))
    quotas = [*_limits("cpu", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return cores[: min((ceil(quota / period) for quota, period in quotas), default=None)]


def check_memory(work: str, needed: float, processes: int = 1, advice: str = "") -> None:
    """Refuse work for which each of some processes would need `needed` more bytes than it has."""
    for total, limit in ((needed, _room_in_process()), (needed * processes, _machine_memory())):
        if total > limit:
            raise ShkobbaError(
                f"{work} needs about {total / 1e9:,.1f} GB of memory, "
                f"and at most {limit / 1e9:,.1f} GB can be had here. {advice}".strip()
            )


def _machine_memory() -> float:
    """The memory that is installed, or a container's or job's share of it."""
    import psutil

    shares = [*_limits("memory", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    return min([psutil.virtual_memory().total, *(share for (share,) in shares)])


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group that sets them for this process.

    Docker, Kubernetes, Slurm and systemd all limit a process's own group or one above it. joblib's
    count of cores reads only the root group, and no memory limit.
    """
    with suppress(OSError):
        for line in _MEMBERSHIPS.read_text().splitlines():
            _, controllers, name = line.split(":", 2)  # Version 2 of cgroups names no controller.
            if controllers and controller not in controllers.split(","):
                continue
            own = PurePosixPath(name.lstrip("/"))
            for group in (_CGROUPS / controllers / each for each in (own, *own.parents)):
                with suppress(OSError, ValueError):  # There is no such file, or it says "max".
                    numbers = [int(n) for file in files for n in (group / file).read_text().split()]
                    if min(numbers) > 0:
                        yield numbers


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
