"""The machine code of kernels on disk. It is never stale, and damage to it only costs time."""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

from numba.core import caching

_PROJECT_IMPORT = re.compile(rb"^from (shkobba_\w+\.[\w.]+) import", re.MULTILINE)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache watches a function's own file. This one also watches what that file imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _LabelledFiles(
            self.cache_path, self._impl.filename_base, _source_digest(function.__module__)
        )

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own method first imports its whole compiler, which loading does not need."""
        with suppress(Exception):  # A damaged file can raise anything, and is compiled again.
            return self._load_overload(signature, context)
        return None

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):  # On a full disk, the next process compiles too.
            super().save_overload(signature, code)


class _LabelledFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Machine code that is stored with a checksum, and with what it was compiled from and for.

    numba writes its index first and reuses file names. So after a kill, or when two processes
    compile at once, the index can point to other code.
    """

    def save(self, key: Any, code: Any) -> None:
        data = self._dump(code)
        super().save(key, ((self._source_stamp, key, crc32(data)), data))

    def load(self, key: Any) -> Any:
        label, data = super().load(key) or (None, b"")
        return pickle.loads(data) if label == (self._source_stamp, key, crc32(data)) else None

    def _load_index(self) -> Any:
        with suppress(Exception):  # A damaged index is an empty one, and is written anew.
            return super()._load_index()
        return {}


@cache
def _source_digest(module: str) -> bytes:
    """Of a module and, in turn, of those that it imports as `from shkobba_x.module import …`."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = (_source_digest(name.decode()) for name in _PROJECT_IMPORT.findall(source))
    return hashlib.sha256(source + b"".join(imported)).digest()
