"""The few operations that compiled code needs and numba lacks."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as numba_intrinsic

_PREFETCH = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
_LINE = 64  # bytes in a line of the processor's cache


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a primitive for compiled code, as its signature and the LLVM code that it becomes."""
    return numba_intrinsic(definition)


def _on_stack(context: Any, builder: Any, record: Any) -> Any:
    with builder.goto_entry_block():  # numba's own `alloca_once` would fill it with zeros.
        pointer = builder.alloca(context.get_data_type(record))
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


def bit_writer(size: int) -> Callable[..., Any]:
    """A primitive that writes `size` bits as 0 or 1, from `array[first]` on, as two vectors.

    They may overlap, since each has a power of two lanes. Without AVX-512, LLVM aborts on some
    other lengths, and gives wrong bits for others.
    """
    head = 1 << (size - 1).bit_length() - 1
    tail = 1 << (size - head - 1).bit_length()

    @intrinsic
    def write(_: Any, array: Any, first: Any, bits: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            widen = builder.uitofp if isinstance(array.dtype, types.Float) else builder.zext
            start = context.make_array(array)(context, builder, arguments[0]).data
            for place, lanes in ((0, head), (size - tail, tail)):
                offset = arguments[2].type(place)
                block = ir.VectorType(context.get_data_type(array.dtype), lanes)
                flags = builder.trunc(builder.lshr(arguments[2], offset), ir.IntType(lanes))
                flags = builder.bitcast(flags, ir.VectorType(cgutils.bool_t, lanes))
                pointer = builder.gep(start, [builder.add(arguments[1], offset)])
                builder.store(widen(flags, block), builder.bitcast(pointer, block.as_pointer()), 1)
            return context.get_dummy_value()

        return types.void(array, types.intp, types.int64), generate

    return write


@intrinsic
def count(_: Any, cards: Any) -> Any:
    """How many bits are set: the size of a set of cards."""
    return types.int64(types.int64), lambda _, builder, __, args: builder.ctpop(args[0])


@intrinsic
def lowest(_: Any, cards: Any) -> Any:
    """The lowest set bit: the first card of a set. It is 64 for the empty set."""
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
