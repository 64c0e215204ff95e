"""A file of game records: adding to it, and how a tournament's report knows it again."""

import os
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self
from zlib import crc32

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.files import replace_file

_BYTES_A_READ = 1 << 20


@dataclass(frozen=True)
class RecordMark:
    """The length and the checksum of the part of a file that holds a report's games."""

    size: int = 0
    checksum: int = 0
    is_growing: bool = False
    """Whether games were still being added, so that a kill may have left more after that part."""

    def after(self, data: bytes) -> Self:
        return replace(self, size=self.size + len(data), checksum=crc32(data, self.checksum))

    @classmethod
    def of(cls, path: Path, size: int) -> Self:
        """Of the first `size` bytes of a file, or of as many as it has."""
        mark = cls()
        with path.open("rb") as file:
            while data := file.read(min(_BYTES_A_READ, size - mark.size)):
                mark = mark.after(data)
        return mark

    def fits(self, path: Path) -> bool:
        is_longer = path.stat().st_size > self.size
        start = replace(self.of(path, self.size), is_growing=self.is_growing)
        return start == self and (self.is_growing or not is_longer)


class RecordFile:
    """A file of game records that only ever holds whole lines.

    Opening it shows, before any game is played, that it can be written. Of what it holds, only the
    part that is `kept` stays, and the rest goes once there are new games to write.
    """

    def __init__(self, path: Path, kept: RecordMark) -> None:
        self._path, self.mark = path, kept
        with attempt(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab", buffering=0)
            self._size = path.stat().st_size

    def write(self, lines: str) -> None:
        """Add these lines, or none of them."""
        data = lines.encode()
        with attempt(f"write {self._path}"):
            if self._path.is_file() and self._path.stat().st_size != self._size:
                raise ShkobbaError(f"another program is writing to {self._path}.")
            if self._size and not self.mark.size:  # The old games stay if the new ones don't fit.
                self._file.close()
                replace_file(self._path, data)
                self._file = self._path.open("ab", buffering=0)
            else:
                self._append(memoryview(data))
        self.mark = self.mark.after(data)
        self._size = self.mark.size

    @property
    def has_surplus(self) -> bool:
        """Whether the file still has more than the part that `mark` covers."""
        return self._size > self.mark.size

    def sync(self) -> None:
        """Put the games on disk, before a report says that they are there."""
        if self._path.is_file() and not self._file.closed:
            with attempt(f"write {self._path}"):
                os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def _append(self, rest: memoryview) -> None:
        if self._size > self.mark.size:
            self._file.truncate(self.mark.size)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        finally:
            if rest:
                with suppress(OSError):  # A pipe cannot take anything back.
                    self._file.truncate(self.mark.size)


def add_games(path: Path, lines: str) -> None:
    """Add some lines to a file of game records, which may be new. Any other file is refused."""
    with attempt(f"read {path}"):
        kept = path.read_bytes() if path.is_file() else b""
    if kept and not kept.startswith(b'{"version"'):
        raise ShkobbaError(f"{path} is not a file of game records. Name another.")
    with closing(RecordFile(path, RecordMark().after(kept))) as file:
        file.write(lines if kept.endswith(b"\n") or not kept else f"\n{lines}")
