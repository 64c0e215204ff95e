"""The decorators that mark compiled code, and what they save numba from doing.

Left to itself, numba compiles a function again for each width of integer and each constant that it
is called with, and optimises it and makes machine code of it even if only kernels call it.
"""

import gc
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import types
from numba.core import codegen, compiler
from numba.core.registry import CPUDispatcher

from shkobba_env.engine.compiler.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls too, and keep its machine code on disk."""
    dispatcher = _Dispatcher(function, {}, _OPTIONS | {"nogil": True}, _Pipeline)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def compiled(function: Function, *, inline: bool = False) -> Function:
    """Compile a function that only other compiled code calls. It becomes part of those kernels."""
    options = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": inline}
    return cast(Function, _InnerDispatcher(function, {}, options, _Pipeline))


def inlined(function: Function) -> Function:
    """As `compiled`, for a function whose call would cost about as much as its work."""
    return compiled(function, inline=True)


class _Dispatcher(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """In a call from compiled code, every signed integer becomes a plain int64."""
        plain = map(types.unliteral, arguments)
        wide = (types.int64 if each in types.signed_domain else each for each in plain)
        return super().get_call_template(tuple(wide), keywords)


class _InnerDispatcher(_Dispatcher):
    def add_overload(self, result: Any) -> None:
        """There is no machine code for numba to know the function by, so it gets a token."""
        result = result._replace(entry_point=object())
        self.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        self.overloads[tuple(result.signature.args)] = result

    def _compile_for_args(self, *_: Any) -> None:
        raise TypeError("Python cannot call a @compiled function; mark it @kernel instead.")


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    """A kernel's code, which is optimised once, with all that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout


class _InnerLibrary(_Library):
    """Code that is only linked into kernels."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Pipeline(compiler.Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        self.state.flags.no_compile = inner = self.state.flags.no_cpython_wrapper
        kind = _InnerLibrary if inner else _Library
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # The compiler makes millions of objects that live until it is done.
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()
