"""How the project's code is compiled by numba. Import from here, not from the files beside this.

Compiled code never allocates on the heap, so it pays for no reference counts: arrays come from
Python, and scratch records from `local` and `copy_of`. These files use numba's internals, which is
why its version is pinned.
"""

from shkobba_env.engine.compiler.decorators import compiled, inlined, kernel
from shkobba_env.engine.compiler.primitives import (
    assign,
    bit_writer,
    copy_of,
    count,
    highest,
    intrinsic,
    local,
    lowest,
    nonzero_bytes,
    prefetch,
)

__all__ = [
    "assign",
    "bit_writer",
    "compiled",
    "copy_of",
    "count",
    "highest",
    "inlined",
    "intrinsic",
    "kernel",
    "local",
    "lowest",
    "nonzero_bytes",
    "prefetch",
]
