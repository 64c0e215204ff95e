"""The worker processes that a run starts on its own machine, and how each uses its core."""

import ctypes
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NoReturn, TypeAlias

import cloudpickle  # type: ignore[import-untyped]
import psutil
import torch

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.output import give_up_stdout
from shkobba_train.distributed.process_group import ProcessGroup, WorkerLostError
from shkobba_train.distributed.shared_memory import (
    Link,
    SharedMemoryGroup,
    SilentPeerError,
    make_slots,
    map_slots,
)

Follow: TypeAlias = Callable[[ProcessGroup], object]
"""All that a follower does."""

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextmanager
def local_group(size: int, follow: Follow, in_main: Sequence[str] = ()) -> Iterator[ProcessGroup]:
    """This process as the leader of `size` workers in all. The others call `follow`.

    Where it is safe they are forks, and have nothing to import. Elsewhere each is a new Python.
    That can't import a notebook's cells, so it is sent the names `in_main` from `__main__`.
    """
    if size == 1:
        yield ProcessGroup()
        return
    followers: list[psutil.Process] = []
    links: list[Link] = []
    with ExitStack() as stack:
        with attempt(f"start {size} workers"):
            folder = Path(tempfile.mkdtemp(prefix="shkobba-"))
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
            stack.callback(_dismiss, followers, links)
            make_slots(folder / "slots", size)
            slots, forks = map_slots(folder / "slots"), _can_fork()
            if forks:
                shutil.rmtree(folder)  # Forks inherit the mapping, and a kill then leaves no file.
            else:
                (folder / "work").write_bytes(_pickled(follow, in_main))
            for rank in range(1, size):
                (from_leader, to_follower), (from_follower, to_leader) = os.pipe(), os.pipe()
                links.append(Link(from_follower, to_follower))
                theirs = Link(from_leader, to_leader)
                try:
                    if forks:
                        group = SharedMemoryGroup(rank, size, slots, [theirs])
                        followers.append(_fork(group, theirs, follow, links))
                    else:
                        followers.append(_spawn((str(folder), rank, size), theirs))
                finally:
                    _close(theirs)
        try:
            yield SharedMemoryGroup(0, size, slots, links)
        except SilentPeerError as error:
            raise WorkerLostError(_cause_of_death(followers[error.index])) from None


def _join(folder: str, rank: int, size: int) -> NoReturn:
    """Follow the leader that started this Python."""
    link = Link(os.dup(0), os.dup(1))
    give_up_stdout()
    follow, in_main = cloudpickle.loads(Path(folder, "work").read_bytes())
    vars(sys.modules["__main__"]).update(in_main)
    _serve(SharedMemoryGroup(rank, size, map_slots(Path(folder, "slots")), [link]), link, follow)


def _pickled(follow: Follow, names: Sequence[str]) -> bytes:
    try:
        return cloudpickle.dumps((follow, {n: getattr(sys.modules["__main__"], n) for n in names}))
    except Exception as error:
        raise ShkobbaError(
            f"cannot send {', '.join(names)} to the other workers: {error}. Put it in a file."
        ) from error


def _can_fork() -> bool:
    """A fork has none of the other threads, and would wait for ever on a lock that one held."""
    has_threads = threading.active_count() > 1 or sys.modules.keys() & {"jax", "tensorflow"}
    return sys.platform == "linux" and not has_threads and not torch.accelerator.is_available()


def _fork(group: ProcessGroup, link: Link, follow: Follow, leaders: list[Link]) -> psutil.Process:
    _flush_output()
    # Python warns of any thread, also of the idle pool of numpy's BLAS, which survives a fork.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        pid = os.fork()
    if pid:
        return psutil.Process(pid)
    try:
        os.setsid()  # The terminal's Ctrl-C is for the leader, which saves before it stops.
        _close(*leaders)
        _serve(group, link, follow)
    finally:
        os._exit(1)


def _spawn(place: tuple[str, int, int], link: Link) -> psutil.Process:
    return psutil.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import _join; _join{place!a}"],
        stdin=link.incoming,
        stdout=link.outgoing,
        stderr=None if sys.__stderr__ else subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path or "." for path in sys.path)},
        start_new_session=True,
    )


def _serve(group: ProcessGroup, link: Link, follow: Follow) -> NoReturn:
    """A follower's whole life. The leader reports why it ended, so that users read one message."""
    try:
        if sys.__stdin__ and sys.__stdout__ and sys.__stderr__:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            give_up_stdout()
        threading.Thread(target=_exit_when_orphaned, args=[os.getppid()], daemon=True).start()
        with tuned_for_one_core():
            follow(group)
    except WorkerLostError:
        pass
    except ShkobbaError as error:
        link.say_last_words(str(error))
    except BaseException as error:
        if isinstance(error, MemoryError) or "allocate" in str(error):  # As torch words it.
            link.say_last_words("it ran out of memory. Try fewer workers, or a smaller batch.")
        else:
            with suppress(OSError):
                traceback.print_exc()
            link.say_last_words(f"{type(error).__name__}: {error}")
    finally:
        _flush_output()
        os._exit(0)


def _exit_when_orphaned(parent: int) -> None:
    """A busy follower would otherwise miss its leader only at the next exchange, as on Windows."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _dismiss(followers: list[psutil.Process], links: list[Link]) -> None:
    """Closing its pipes tells a follower to go. It has nothing to save, so it gets little time."""
    _close(*links)
    for follower in psutil.wait_procs(followers, timeout=1)[1]:
        follower.kill()
        follower.wait()


def _cause_of_death(follower: psutil.Process) -> str:
    psutil.wait_procs([follower], timeout=1)
    status = getattr(follower, "returncode", None)
    if status == -9:
        return "another worker has died of SIGKILL, which the system sends when memory runs out."
    return (
        f"another worker has died, with status {status}." if status else "another worker has left."
    )


def _close(*links: Link) -> None:
    for link in links:
        os.close(link.incoming)
        os.close(link.outgoing)


def _flush_output() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()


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
