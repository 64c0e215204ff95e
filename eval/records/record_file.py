"""A file of game records: adding to it, and how a tournament's report knows it again."""

import json
import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from io import FileIO
from itertools import dropwhile, islice
from pathlib import Path
from typing import Self
from zlib import crc32

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.formats.json_input import json_lines, located, parse_json
from shkobba_env.system.files import replace_file
from shkobba_env.system.signals import signals_held
from shkobba_eval.records.schema import read_game_data, rules_of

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
        return replace(self.of(path, self.size), is_growing=self.is_growing) == self


class RecordFile:
    """A file of game records that only ever holds whole lines.

    Opening it shows, before any game is played, that it can be written. `kept` marks all that it
    holds, or is empty if the first new games are to replace that.
    """

    def __init__(self, path: Path, kept: RecordMark) -> None:
        self._path, self.mark = path, kept
        with attempt(f"write {path}"):
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("ab", buffering=0)
            self._size = path.stat().st_size

    def write(self, lines: str, encoding: str = "utf-8") -> None:
        """Add these lines, or none of them."""
        data = lines.encode(encoding)
        with attempt(f"write {self._path}"):
            if self._path.is_file() and self._path.stat().st_size != self._size:
                raise ShkobbaError(f"another program is writing to {self._path}.")
            if self._size and not self.mark.size:  # The old games stay if the new ones don't fit.
                self._file.close()
                self._path = replace_file(self._path, data)
                self._file = self._path.open("ab", buffering=0)
            else:
                _append(self._file, memoryview(data), self._size)
        self.mark = self.mark.after(data)
        self._size = self.mark.size

    def sync(self) -> None:
        """Put the games on disk, before a report says that they are there."""
        if self._path.is_file() and not self._file.closed:
            with attempt(f"write {self._path}"):
                os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def _append(file: FileIO, rest: memoryview, size: int) -> None:
    try:
        while rest:
            rest = rest[file.write(rest) :]
    finally:
        if rest:
            with suppress(OSError):  # A pipe cannot take anything back.
                file.truncate(size)


def drop_uncounted(path: Path, mark: RecordMark, is_ours: Callable[[bytes], bool]) -> RecordMark:
    """Remove the games that a kill left after the marked part, and keep what others added then."""
    with attempt(f"write {path}"), path.open("r+b") as file, signals_held():
        file.seek(mark.size)
        lines = dropwhile(is_ours, file) if mark.is_growing else iter(file)
        others = b"".join(lines)
        others += b"\n" * (others[-1:] not in b"\n")
        file.seek(mark.size)
        file.write(others)
        file.truncate()
    return mark.after(others)


def add_games(path: Path, lines: str) -> None:
    """Add some lines to a file of game records, in its encoding. Any other file is refused."""
    encoding, size = "utf-8", 0
    with attempt(f"read {path}"):
        if path.is_file() and (size := path.stat().st_size):
            _check_first_game(path)
            with path.open("rb") as file:
                encoding = json.detect_encoding(start := file.read(4)).removesuffix("-sig")
                if encoding in ("utf-16", "utf-32"):  # These would write another byte-order mark.
                    encoding += "-le" if start[0] == 0xFF else "-be"
                file.seek(max(0, size - 4))
                if lines and not file.read().endswith("\n".encode(encoding)):
                    lines = f"\n{lines}"
    with closing(RecordFile(path, RecordMark(size))) as record:
        record.write(lines, encoding)


def _check_first_game(path: Path) -> None:
    with located(f"cannot add a game to {path}, which is not a file of game records"):
        for _, text in islice(json_lines(path.absolute()), 1):
            read_game_data(data := parse_json(text), rules_of(data, None))
            if "\n" in text.strip():
                raise ShkobbaError("it has one indented game, not one game a line. Name another.")
