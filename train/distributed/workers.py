"""Starting and joining a run's worker processes: our own on loopback, or those of `torchrun`."""

import ctypes
import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from torch.distributed import FileStore  # type: ignore[attr-defined]

from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError

TIMEOUT = timedelta(minutes=30)
"""How long a worker waits for one that is silent. One that has died is noticed at once."""

_READY = b"ready\n"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def launched_rank() -> int | None:
    """This process's rank, if `torchrun` or the like started it."""
    return int(os.environ["RANK"]) if {"RANK", "WORLD_SIZE"} <= os.environ.keys() else None


@contextmanager
def assembled(workers: int) -> Iterator[ProcessGroup]:
    """The launcher's process group, or else this process as the leader of `workers` in all."""
    with ExitStack() as stack:
        if launched_rank() is not None:
            _start_gloo()
            stack.callback(dist.destroy_process_group)
            yield ProcessGroup(dist.get_rank(), dist.get_world_size())
        elif workers == 1:
            yield ProcessGroup()
        else:
            store = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "store"
            followers = [
                stack.enter_context(_follower(store, rank, workers)) for rank in range(1, workers)
            ]
            if not all(each.stdout and each.stdout.readline() == _READY for each in followers):
                raise WorkerLostError("a worker could not start.")
            yield stack.enter_context(_on_loopback(store, 0, workers))


@contextmanager
def _follower(store: Path, rank: int, size: int) -> Iterator["subprocess.Popen[bytes]"]:
    # A session of its own keeps the terminal's Ctrl-C for the leader, which saves before it stops.
    with subprocess.Popen(
        [
            sys.executable,
            "-P",
            "-m",
            "shkobba_train.follower",
            json.dumps([str(store), rank, size]),
        ],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            with suppress(subprocess.TimeoutExpired):
                process.communicate(timeout=5)  # The end of its input tells it to go.
            process.kill()


@contextmanager
def joined(invitation: str) -> Iterator[ProcessGroup]:
    """The other end of `assembled`, in a process that it started."""
    store, rank, size = json.loads(invitation)
    threading.Thread(target=_exit_with_leader, daemon=True).start()
    os.write(1, _READY)
    os.dup2(2, 1)  # Nobody reads the pipe from here on.
    with _on_loopback(Path(store), rank, size) as group:
        yield group


def _exit_with_leader() -> None:
    os.read(0, 1)
    os._exit(0)


@contextmanager
def _on_loopback(store: Path, rank: int, size: int) -> Iterator[ProcessGroup]:
    """The workers meet in a file, so the only sockets are gloo's, and those are on loopback."""
    before = os.environ.get("GLOO_SOCKET_IFNAME")
    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    try:
        _start_gloo(store=FileStore(str(store), size), rank=rank, world_size=size)
    finally:
        del os.environ["GLOO_SOCKET_IFNAME"]
        os.environ.update({"GLOO_SOCKET_IFNAME": before} if before else {})
    try:
        yield ProcessGroup(rank, size)
    finally:
        dist.destroy_process_group()


def _start_gloo(**meeting: Any) -> None:
    """Join the process group, on threads that do not take a core from a running one when they wake.

    With every core busy, gloo's threads would otherwise interrupt each other in mid-message, and
    an exchange would last a time slice: about five times as long.
    """
    with ExitStack() as stack:
        if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
            with suppress(OSError):  # Some sandboxes forbid it, which costs only speed.
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
                stack.callback(os.sched_setscheduler, 0, os.SCHED_OTHER, os.sched_param(0))
        dist.init_process_group("gloo", timeout=TIMEOUT, **meeting)


@contextmanager
def tuned_for_one_core() -> Iterator[None]:
    """A worker is one core. Small matrices gain more from another worker than from threads."""
    if platform.libc_ver()[0] == "glibc":
        # Otherwise freed tensors go back to the kernel, and each new one pays for page faults.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Rare moves have tiny gradients, and denormal numbers are slow.
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)


@contextmanager
def stop_requests() -> Iterator[list[int]]:
    """Collect SIGINT and SIGTERM in a list, to be acted on between updates. A third one insists."""
    received: list[int] = []

    def note(number: int, _: object) -> None:
        received.append(number)
        if len(received) > 2:  # A launcher passes a terminal's Ctrl-C on, which makes two.
            raise KeyboardInterrupt

    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                stack.callback(signal.signal, number, signal.signal(number, note))
        yield received
