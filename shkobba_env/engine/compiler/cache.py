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

from numba.core import caching, config

_PROJECT_IMPORT = re.compile(rb"^from (shkobba_\w+\.[\w.]+) import", re.MULTILINE)


class _BuiltAhead(caching.InTreeCacheLocator):  # type: ignore[misc]
    """Where `shkobba compile` puts machine code, whether or not this user may write there."""

    def get_cache_path(self) -> str:
        if not config.CACHE_DIR:
            return super().get_cache_path()
        return str(Path(config.CACHE_DIR, self.get_suitable_cache_subpath(self._py_file)))

    def ensure_cache_path(self) -> None:
        pass


class _Places(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CacheImpl._locator_classes, _BuiltAhead)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache watches a function's own file. This one also watches what that file imports.

    And numba reads only from a folder that it can write to. This one also reads what was built
    ahead, as in a read-only install.
    """

    _impl_class = _Places

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        label = self._impl.filename_base, _source_digest(function.__module__)
        built = _BuiltAhead(function, function.__code__.co_filename).get_cache_path()
        self._cache_file = _LabelledFiles(self.cache_path, *label)
        self._places = [self._cache_file, _LabelledFiles(built, *label)]

    def is_stored(self) -> bool:
        return any(place._load_index() for place in self._places)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own method first imports its whole compiler, which loading does not need."""
        key = self._index_key(signature, context.codegen())
        for place in self._places:
            with suppress(Exception):  # A damaged file can raise anything, and is compiled again.
                if code := place.load(key):
                    return self._impl.rebuild(context, code)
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
