"""How the project's code is compiled, and the few primitives that numba lacks.

Compiled code never allocates on the heap, so it pays for no reference counts: arrays come from
Python, and scratch records from `local` and `copy_of`.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.core import caching, cgutils
from numba.extending import intrinsic as numba_intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PROJECT_IMPORT = re.compile(rb"^from (shkobba_\w+\.[\w.]+) import", re.MULTILINE)


def compiled(function: Function) -> Function:
    """Compile a function that only other compiled code calls."""
    dispatcher = njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    # Without a Python wrapper, a call from Python would crash the process. Make it an error.
    dispatcher._compile_for_args = _refuse_python_call
    dispatcher._insert = lambda *_: None  # This would let Python reach what is already compiled.
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls too, and keep its machine code on disk."""
    dispatcher = njit(nogil=True, **_OPTIONS)(function)
    # numba keeps it beside the source, or else in the user's cache folder. If it can write to
    # neither, it raises, and the function is compiled anew in each process.
    with suppress(RuntimeError):
        dispatcher._cache = _ImportAwareCache(function)
    return cast(Function, dispatcher)


def _refuse_python_call(*_: Any) -> None:
    raise TypeError("Python cannot call a @compiled function; mark it @kernel instead.")


class _ImportAwareCache(caching.FunctionCache):  # type: ignore[misc]
    """numba's cache watches a function's own file. This one also watches what that file imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _LabelledFiles(
            self.cache_path, self._impl.filename_base, _source_digest(function.__module__)
        )


class _LabelledFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Machine code that is stored with the source and the signature that it was compiled for.

    numba writes its index first and reuses file names. So after a kill, or when two processes
    compile at once, the index can point to other code.
    """

    def save(self, key: Any, code: Any) -> None:
        super().save(key, ((self._source_stamp, key), code))

    def load(self, key: Any) -> Any:
        stored = super().load(key)
        return stored[1] if stored and stored[0] == (self._source_stamp, key) else None


@cache
def _source_digest(module: str) -> bytes:
    """Of a module and, in turn, of those that it imports as `from shkobba_x.module import …`."""
    source = Path(sys.modules[module].__file__ or "").read_bytes()
    imported = (_source_digest(name.decode()) for name in _PROJECT_IMPORT.findall(source))
    return hashlib.sha256(source + b"".join(imported)).digest()


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return numba_intrinsic(definition)


def _on_stack(context: Any, builder: Any, record: Any) -> Any:
    pointer = cgutils.alloca_once(builder, context.get_data_type(record))
    pointer.align = 8
    return pointer


@_intrinsic
def local(_: Any, dtype: Any) -> Any:
    """An uninitialised record on the stack. It must not outlive the function that made it."""

    def generate(context: Any, builder: Any, signature: Any, _: Any) -> Any:
        return _on_stack(context, builder, signature.return_type)

    return dtype.dtype(dtype), generate


def _copy_record(builder: Any, target: Any, source: Any, record: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(record.size), 1)


@_intrinsic
def copy_of(_: Any, record: Any) -> Any:
    """A copy of a record on the stack. It must not outlive the function that made it."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = _on_stack(context, builder, record)
        _copy_record(builder, pointer, arguments[0], record)
        return pointer

    return record(record), generate


@_intrinsic
def assign(_: Any, target: Any, source: Any) -> Any:
    """Overwrite a record with another of the same type."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        _copy_record(builder, arguments[0], arguments[1], target)
        return context.get_dummy_value()

    return (types.void(target, source), generate) if target == source else None


@_intrinsic
def count(_: Any, cards: Any) -> Any:
    """How many bits are set: the size of a set of cards."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@_intrinsic
def lowest(_: Any, cards: Any) -> Any:
    """The lowest set bit: the first card of a set that is not empty."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@_intrinsic
def highest(_: Any, cards: Any) -> Any:
    """The highest set bit: the last card of a set that is not empty."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], cgutils.false_bit)
        return builder.sub(zeros.type(63), zeros)

    return types.int64(types.int64), generate
