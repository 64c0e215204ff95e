"""One process at a time in a folder, also on a cluster's file system."""

import errno
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from shkobba_env.errors import ShkobbaError

LOCK_FILES = _LOCK, _LEASE = ".lock", ".lease"
"""What a lock may leave in its folder."""

_LEASE_SECONDS = 15.0
_leases: dict[Path, str] = {}
"""The folders that this process has leased, each with the token in its lease file."""


class LostFolderError(ShkobbaError):
    """Another process has taken a folder over. Nothing there may be written or deleted."""


@contextmanager
def locked(folder: Path, if_taken: str, *, wait: float = 0.0) -> Iterator[None]:
    """Hold a folder that exists. If another process keeps it for `wait` seconds, raise `if_taken`.

    A process that is killed lets go. Where `flock` fails, as on some Lustre, NFS and Cray mounts,
    the holder keeps renewing a lease file, and another process takes over once that has lapsed.
    """
    from filelock import FileLock, SoftFileLease, Timeout  # Slow to import, and only writers lock.

    with ExitStack() as held:
        try:
            try:
                held.enter_context(FileLock(folder / _LOCK, timeout=wait, fallback_to_soft=False))
            except OSError as error:
                # A file system has many ways to say "no flock", and none of them names a file.
                if isinstance(error, Timeout) or error.filename or error.errno == errno.EACCES:
                    raise
                lease = SoftFileLease(folder / _LEASE, lease_duration=_LEASE_SECONDS)
                held.enter_context(lease.acquire(timeout=wait + 1.2 * _LEASE_SECONDS))
                _leases[leased := folder.resolve()] = lease.token or ""
                held.callback(_leases.pop, leased)
        except Timeout:
            raise ShkobbaError(if_taken) from None
        yield


def check_held(path: Path) -> None:
    """Raise if the path lies in a folder whose lease has passed from this process to another."""
    for folder, token in list(_leases.items()):
        if path.resolve().is_relative_to(folder):
            with suppress(FileNotFoundError):
                if token.encode() in (folder / _LEASE).read_bytes():
                    continue
            raise LostFolderError(
                f"another process took over {folder} while this one was suspended, "
                "so this one has stopped writing there."
            )
