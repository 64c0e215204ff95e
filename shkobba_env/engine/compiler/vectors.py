"""Many numbers as one value in compiled code, which LLVM keeps in the vector registers.

`+ - * /` work on vectors of float32 lane by lane, and `&` on those of integers. A plain number
stands for a vector of copies. A comparison gives an integer with a bit for each lane, as `where`
takes it. None of these functions checks its bounds.
"""

import operator
from collections.abc import Callable
from math import log
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import lower_builtin, models, register_model, type_callable

from shkobba_env.engine.compiler.decorators import inlined
from shkobba_env.engine.compiler.primitives import intrinsic

Vector: TypeAlias = Any

_TARGET = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES

LANES = 64 if "+avx512f" in _TARGET else 16
"""How many floats a running sum may have, so that four such sums fit in the vector registers.

It follows the CPU features that numba compiles for, which are in the key of every cached kernel,
and not those of the CPU that happens to run it.
"""


_ROUNDER = 1.5 * 2**23
"""A float32 of this size has no fraction, so adding it and taking it away rounds a number."""


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any, size: int) -> None:
        self.lane, self.size = lane, size
        super().__init__(f"{lane}x{size}")


@register_model(_VectorType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        lane = manager.lookup(kind.lane).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.size))


def _address(context: Any, builder: Any, array: Any, arguments: Any, vector: Any) -> Any:
    start = context.make_array(array)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), vector.as_pointer())


def _spread(context: Any, builder: Any, kind: _VectorType, given: Any, values: Any) -> list[Any]:
    """The values, of the `given` types, as vectors of this kind."""
    vector, firsts = context.get_value_type(kind), ir.VectorType(cgutils.int32_t, kind.size)(None)

    def copies(number: Any, value: Any) -> Any:
        lane = context.cast(builder, value, number, kind.lane)
        one = builder.insert_element(vector(ir.Undefined), lane, cgutils.int32_t(0))
        return builder.shuffle_vector(one, one, firsts)

    pairs = zip(given, values, strict=True)
    return [value if each == kind else copies(each, value) for each, value in pairs]


def _vector_among(*kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, _VectorType)), None)


def _resized(builder: Any, vector: Any, size: int) -> Any:
    """The first lanes of a vector, and then zeros."""
    places = [min(place, vector.type.count) for place in range(size)]
    return builder.shuffle_vector(
        vector, vector.type(None), ir.VectorType(cgutils.int32_t, size)(places)
    )


def loader(size: int, width: int | None = None) -> Callable[..., Vector]:
    """A primitive that reads `size` numbers of a contiguous array, from the flat index `first`.

    With a `width`, zeros follow them up to so many lanes.
    """

    @intrinsic
    def load(_: Any, array: Any, first: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            vector = context.get_value_type(_VectorType(array.dtype, size))
            numbers = builder.load(_address(context, builder, array, arguments, vector), align=1)
            return _resized(builder, numbers, width or size)

        return _VectorType(array.dtype, width or size)(array, types.intp), generate

    return load


def storer(size: int | None = None) -> Callable[..., None]:
    """A primitive that writes a vector's first `size` lanes, or all, from the index `first` on."""

    @intrinsic
    def store(_: Any, array: Any, first: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            numbers = _resized(builder, arguments[2], size or vector.size)
            builder.store(numbers, _address(context, builder, array, arguments, numbers.type), 1)
            return context.get_dummy_value()

        return types.void(array, types.intp, vector), generate

    return store


store = storer()


@intrinsic
def where(_: Any, bits: Any, chosen: Any, other: Any) -> Any:
    """The lanes of `chosen` whose bit is set, and the rest of `other`. One may be a number."""
    kind = _vector_among(chosen, other)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.trunc(arguments[0], ir.IntType(kind.size))
        flags = builder.bitcast(flags, ir.VectorType(cgutils.bool_t, kind.size))
        both = _spread(context, builder, kind, signature.args[1:], arguments[1:])
        return builder.select(flags, *both)

    return kind(types.int64, chosen, other), generate


@intrinsic
def at_least(_: Any, vector: Any, least: Any) -> Any:
    """The larger of two floats in each lane. `least` may be a number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, floor = _spread(context, builder, vector, signature.args, arguments)
        return builder.select(builder.fcmp_ordered("<", lanes, floor), floor, lanes)

    return vector(vector, least), generate


@inlined
def clipped(vector: Vector, least: float, most: float) -> Vector:
    return where(vector > most, most, at_least(vector, least))


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector of floats. It adds halves, so that every CPU rounds alike."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        sums = arguments[0]
        while half := sums.type.count // 2:
            places = ir.VectorType(cgutils.int32_t, half)
            halves = (places([*range(first, first + half)]) for first in (0, half))
            sums = builder.fadd(*(builder.shuffle_vector(sums, sums, each) for each in halves))
        return builder.extract_element(sums, cgutils.int32_t(0))

    return vector.lane(vector), generate


@intrinsic
def counts(_: Any, sets: Any) -> Any:
    """How many bits are set in each lane of a vector of integers, as floats."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        kind, name = arguments[0].type, f"llvm.ctpop.v{sets.size}i{sets.lane.bitwidth}"
        count = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
        few = builder.trunc(
            builder.call(count, arguments), ir.VectorType(cgutils.int32_t, sets.size)
        )
        return builder.sitofp(few, ir.VectorType(ir.FloatType(), sets.size))

    return _VectorType(types.float32, sets.size)(sets), generate


@intrinsic
def _two_to(_: Any, powers: Any) -> Any:
    """Two to each whole power. It is made by writing the power into a float's exponent."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        whole = ir.VectorType(cgutils.int32_t, powers.size)
        biased = builder.add(builder.fptosi(arguments[0], whole), whole([127] * powers.size))
        return builder.bitcast(builder.shl(biased, whole([23] * powers.size)), arguments[0].type)

    return powers(powers), generate


@inlined
def exp(powers: Vector) -> Vector:
    """To the precision of float32, with powers held within ±80. `np.exp` takes one at a time."""
    powers = clipped(powers, -80, 80)
    whole = powers * (1 / log(2)) + _ROUNDER - _ROUNDER
    rest = powers - whole * log(2)
    series = 1 + rest * (1 / 7)
    for term in range(6, 0, -1):
        series = 1 + series * (rest * (1 / term))
    return series * _two_to(whole)


def _define(operation: Any, build: Callable[..., Any], result: Any = None) -> None:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = _vector_among(*signature.args)
        return build(builder, *_spread(context, builder, kind, signature.args, arguments))

    def typer(left: Any, right: Any) -> Any:
        kind = _vector_among(left, right)
        return kind and (result or kind)

    type_callable(operation)(lambda _: typer)
    for pair in ((_VectorType,) * 2, (_VectorType, types.Number), (types.Number, _VectorType)):
        lower_builtin(operation, *pair)(generate)


def _compare(test: str) -> Callable[..., Any]:
    def build(builder: Any, left: Any, right: Any) -> Any:
        is_whole = isinstance(left.type.element, ir.IntType)
        flags = (builder.icmp_signed if is_whole else builder.fcmp_unordered)(test, left, right)
        return builder.zext(builder.bitcast(flags, ir.IntType(left.type.count)), ir.IntType(64))

    return build


_FUSED = ("contract",)  # A product and the sum that it goes into may be one instruction.
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(operator.and_, lambda builder, a, b: builder.and_(a, b))
_define(operator.gt, _compare(">"), types.int64)
_define(operator.lt, _compare("<"), types.int64)
_define(operator.eq, _compare("=="), types.int64)
_define(operator.ne, _compare("!="), types.int64)
