"""The worker processes that a run starts on its own machine, and how each uses its core."""

import ctypes
import platform
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from multiprocessing import Pipe
from time import monotonic
from typing import Any, NamedTuple, TypeAlias

import cloudpickle
import torch

from shkobba_env.errors import attempt
from shkobba_env.system.signals import signals_held
from shkobba_eval.processes import WorkerProcess
from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError
from shkobba_train.distributed.shared_memory import SharedMemoryGroup, make_slots

Follow: TypeAlias = Callable[[ProcessGroup], object]
"""All that a follower does."""

_SECONDS_TO_LEAVE = 1.0  # A follower has nothing to save.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4


@contextmanager
def local_group(size: int, follow: Follow) -> Iterator[ProcessGroup]:
    """This process as the leader of `size` workers in all. The others call `follow`."""
    if size == 1:
        yield ProcessGroup()
        return
    followers: list[WorkerProcess] = []
    links: list[Any] = []
    with ExitStack() as stack:
        stack.callback(_dismiss, followers, links)
        with attempt(f"start {size} workers"), signals_held():
            slots, work = make_slots(size), cloudpickle.dumps(follow)
            for rank in range(1, size):
                ours, theirs = Pipe()
                links.append(ours)
                with theirs:
                    followers.append(WorkerProcess(_Follower(size, slots, theirs, work)))
                followers[-1].pipe.send(rank)
        yield SharedMemoryGroup(0, size, slots, links, lambda index: _why_lost(followers[index]))


class _Follower(NamedTuple):
    """Its one job is its rank. The leader reports why it ended, so that users read one message."""

    size: int
    slots: Any
    link: Any
    follow: bytes

    def run(self, rank: int) -> None:
        with closing(self.link), suppress(WorkerLostError), tuned_for_one_core():
            group = SharedMemoryGroup(rank, self.size, self.slots, [self.link])
            cloudpickle.loads(self.follow)(group)

    def close(self) -> None:
        pass


def _why_lost(follower: WorkerProcess) -> str:
    try:
        error = follower.pipe.recv()
    except (EOFError, OSError):
        if (status := follower.end(monotonic() + _SECONDS_TO_LEAVE)) == -9:
            return "another worker has died of SIGKILL, which is sent when memory runs out."
        return f"another worker has died, with status {status}."
    if isinstance(error, MemoryError) or "allocate" in str(error):  # As torch words it.
        error = "it ran out of memory. Try fewer workers, or a smaller batch."
    return f"another worker has stopped: {error}" if error else "another worker has left."


def _dismiss(followers: list[WorkerProcess], links: list[Any]) -> None:
    """Closing its link tells a follower to go. It answers its job once it has closed its bots."""
    deadline = monotonic() + _SECONDS_TO_LEAVE
    for link in links:
        link.close()
    for follower in followers:
        with suppress(OSError):
            follower.pipe.poll(max(0.0, deadline - monotonic()))
        follower.ask_to_stop()
        follower.end(deadline)


@contextmanager
def tuned_for_one_core() -> Iterator[None]:
    """A worker is one core. Small matrices gain more from another worker than from threads."""
    mallopt = ctypes.CDLL(None).mallopt if platform.libc_ver()[0] == "glibc" else lambda *_: None
    # Otherwise freed tensors go back to the kernel, and each new one pays for page faults.
    mallopt(_M_MMAP_THRESHOLD, 32 << 20)
    mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    mallopt(_M_MMAP_MAX, 0)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # Rare moves have tiny gradients, and denormal numbers are slow.
    try:
        yield
    finally:
        mallopt(_M_MMAP_MAX, 65_536)  # The default, so that the caller's large arrays are returned.
        torch.set_flush_denormal(False)
        torch.set_num_threads(threads)
