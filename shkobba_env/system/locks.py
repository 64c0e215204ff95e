"""One process at a time in a folder, also on a cluster's file system."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, SoftFileLease, Timeout

from shkobba_env.errors import ShkobbaError

LOCK_FILES = _LOCK, _LEASE = ".lock", ".lease"
"""What a lock may leave in its folder."""

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP)
_LEASE_SECONDS = 15.0


@contextmanager
def locked(folder: Path, if_taken: str, *, wait: float = 0.0) -> Iterator[None]:
    """Hold a folder that exists. If another process keeps it for `wait` seconds, raise `if_taken`.

    A process that is killed lets go. Without `flock`, as on some Lustre and NFS mounts, the holder
    keeps renewing a lease file, and a process on another host takes over once that has lapsed.
    """
    with ExitStack() as held:
        try:
            try:
                held.enter_context(FileLock(folder / _LOCK, timeout=wait, fallback_to_soft=False))
            except OSError as error:
                if error.errno not in _NO_FLOCK:
                    raise
                lease = SoftFileLease(folder / _LEASE, lease_duration=_LEASE_SECONDS)
                held.enter_context(lease.acquire(timeout=wait + 1.2 * _LEASE_SECONDS))
        except Timeout:
            raise ShkobbaError(if_taken) from None
        yield
