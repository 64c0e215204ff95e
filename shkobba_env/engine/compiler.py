"""How the project's code is compiled, and the few primitives that numba lacks.

Compiled code never allocates on the heap, so it pays for no reference counts: arrays come from
Python, and scratch records from `local` and `copy_of`.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast
from zlib import crc32

from llvmlite import ir
from numba import njit, types
from numba.core import caching, cgutils
from numba.extending import intrinsic as numba_intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_PROJECT_IMPORT = re.compile(rb"^from (shkobba_\w+\.[\w.]+) import", re.MULTILINE)
_PREFETCH = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
_LINE = 64  # bytes in a line of the processor's cache


def compiled(function: Function, *, inline: bool = False) -> Function:
    """Compile a function that only other compiled code calls."""
    dispatcher = njit(no_cpython_wrapper=True, forceinline=inline, **_OPTIONS)(function)
    # Without a Python wrapper, a call from Python would crash the process. Make it an error.
    dispatcher._compile_for_args = _refuse_python_call
    dispatcher._insert = lambda *_: None  # This would let Python reach what is already compiled.
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """As `compiled`, for a function whose call would cost about as much as its work."""
    return compiled(function, inline=True)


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


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a primitive for compiled code, as its signature and the LLVM code that it becomes."""
    return numba_intrinsic(definition)


def _on_stack(context: Any, builder: Any, record: Any) -> Any:
    pointer = cgutils.alloca_once(builder, context.get_data_type(record))
    pointer.align = 8
    return pointer


@intrinsic
def local(_: Any, dtype: Any) -> Any:
    """An uninitialised record on the stack. It must not outlive the function that made it."""

    def generate(context: Any, builder: Any, signature: Any, _: Any) -> Any:
        return _on_stack(context, builder, signature.return_type)

    return dtype.dtype(dtype), generate


def _copy_record(builder: Any, target: Any, source: Any, record: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, cgutils.intp_t(record.size), 1)


@intrinsic
def copy_of(_: Any, record: Any) -> Any:
    """A copy of a record on the stack. It must not outlive the function that made it."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        pointer = _on_stack(context, builder, record)
        _copy_record(builder, pointer, arguments[0], record)
        return pointer

    return record(record), generate


@intrinsic
def assign(_: Any, target: Any, source: Any) -> Any:
    """Overwrite a record with another of the same type."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        _copy_record(builder, arguments[0], arguments[1], target)
        return context.get_dummy_value()

    return (types.void(target, source), generate) if target == source else None


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Ask the processor to bring a row into its cache. It is a hint, so any row number is safe."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        rows = context.make_array(array)(context, builder, arguments[0])
        size = builder.extract_value(rows.strides, 0)
        start = cgutils.pointer_add(builder, rows.data, builder.mul(size, arguments[1]))
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], _PREFETCH)
        to_write_soon = [cgutils.int32_t(setting) for setting in (1, 3, 1)]
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(_LINE)) as (place, _):
            line = cgutils.pointer_add(builder, start, place, cgutils.voidptr_t)
            builder.call(hint, [line, *to_write_soon])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@intrinsic
def nonzero_bytes(_: Any, array: Any, first: Any) -> Any:
    """Bit i is set if byte `first + i` of a contiguous array is not zero. It reads 64 of them."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        block = ir.VectorType(cgutils.int8_t, 64)
        start = context.make_array(array)(context, builder, arguments[0]).data
        pointer = cgutils.pointer_add(builder, start, arguments[1], block.as_pointer())
        flags = builder.icmp_unsigned("!=", builder.load(pointer, align=1), block(None))
        return builder.bitcast(flags, ir.IntType(64))

    return (types.int64(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def count(_: Any, cards: Any) -> Any:
    """How many bits are set: the size of a set of cards."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest(_: Any, cards: Any) -> Any:
    """The lowest set bit: the first card of a set that is not empty."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.cttz(
        args[0], cgutils.false_bit
    )


@intrinsic
def highest(_: Any, cards: Any) -> Any:
    """The highest set bit: the last card of a set that is not empty."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        zeros = builder.ctlz(arguments[0], cgutils.false_bit)
        return builder.sub(zeros.type(63), zeros)

    return types.int64(types.int64), generate
