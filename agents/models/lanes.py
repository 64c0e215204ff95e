"""Many floats as one value in compiled code, which LLVM keeps in the vector registers.

numba would store a running sum to memory at each step. None of these functions checks its bounds.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.extending import models, register_model

from shkobba_env.engine.compiler import intrinsic

_TARGET = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES

LANES = 128 if "+avx512f" in _TARGET else 64
"""How many floats fill the vector registers that a running sum may use.

It sets the layout of a perceptron's weights. So it follows the CPU features that numba compiles
for, which are in the key of every cached kernel, and not those of the CPU that happens to run it.
"""

SCANNED = 64
"""How many floats `active_units` looks at."""

_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_MULTIPLY_ADD = ir.FunctionType(_VECTOR, [_VECTOR] * 3)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("lanes")
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _address(
    context: Any, builder: Any, signature: Any, arguments: Any, kind: Any = _VECTOR
) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())


@intrinsic
def load(_: Any, array: Any, first: Any) -> Any:
    """The floats of a contiguous array from `first` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _lanes(array, types.intp), generate


@intrinsic
def store(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
        return context.get_dummy_value()

    return types.void(array, types.intp, lanes), generate


@intrinsic
def add_multiple(_: Any, total: Any, factor: Any, lanes: Any) -> Any:
    """`total + factor * lanes`, for one float32 factor."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        one = builder.insert_element(_VECTOR(ir.Undefined), arguments[1], cgutils.int32_t(0))
        factors = builder.shuffle_vector(one, one, ir.VectorType(cgutils.int32_t, LANES)(None))
        name = f"llvm.fmuladd.v{LANES}f32"
        function = cgutils.get_or_insert_function(builder.module, _MULTIPLY_ADD, name)
        return builder.call(function, [factors, arguments[2], arguments[0]])

    return total(total, types.float32, lanes), generate


@intrinsic
def active_units(_: Any, array: Any, first: Any, only_positive: Any) -> Any:
    """Bit i is set if `array[first + i]` is above zero, or, unless `only_positive`, below it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.VectorType(ir.FloatType(), SCANNED)
        units = builder.load(_address(context, builder, signature, arguments, kind), align=4)
        tests = (builder.fcmp_unordered(test, units, kind(None)) for test in (">", "!="))
        positive, nonzero = (builder.bitcast(test, ir.IntType(SCANNED)) for test in tests)
        return builder.select(arguments[2], positive, nonzero)

    return types.int64(array, types.intp, types.boolean), generate
