"""What a live object is made of, as plain data that is the same in every process.

A pickle would not do: it names a notebook's class without its code, or else with its cell's number.
"""

import dis
import hashlib
import random
import sys
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numpy as np

from shkobba_agents.importing import folders

_RESEEDED = (np.random.Generator, np.random.RandomState, np.random.SeedSequence, random.Random)
_BOOKKEEPING = {"__doc__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl"}


def contents_of(thing: Any) -> Any:
    """Its attributes, its tensors and the user's code that it reaches, or its own `fingerprint`.

    What cannot be read, such as an open connection, makes it equal to nothing.
    """
    try:
        return _contents(thing, {})
    except Exception:
        return uuid4().hex


def _contents(thing: Any, seen: dict[int, Any]) -> Any:
    if thing is None or isinstance(thing, bool | int | float | str):
        return repr(thing)
    if isinstance(thing, bytes):
        return hashlib.sha256(thing).hexdigest()
    if id(thing) in seen:
        return {"again": list(seen).index(id(thing))}
    seen[id(thing)] = thing
    parts = [_contents(part, seen) for part in _parts(thing)]
    if not isinstance(thing, type | FunctionType):  # Code is read once, however often it is used.
        del seen[id(thing)]
    return sorted(parts, key=str) if isinstance(thing, set | frozenset) else parts


def _parts(thing: Any) -> Iterator[Any]:
    torch = sys.modules.get("torch")
    if isinstance(thing, ModuleType):
        file = vars(thing).get("__file__") if _is_users(thing.__name__) else None
        yield Path(file).read_bytes() if file else thing.__name__
    elif isinstance(stated := getattr(thing, "fingerprint", None), str):
        yield stated
    elif isinstance(thing, _RESEEDED) or (torch and isinstance(thing, torch.Generator)):
        yield "random numbers"
    elif torch and isinstance(thing, torch.Tensor):
        yield thing.detach().cpu().double().numpy()
    elif isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        yield from (thing.shape, thing.tobytes())
    elif type(thing) in (tuple, list, dict, set, frozenset):
        yield from thing.items() if isinstance(thing, dict) else thing
    elif isinstance(thing, CodeType):
        yield from (thing.co_code, thing.co_consts, thing.co_names)
    elif isinstance(thing, type | FunctionType):
        yield from _definition(thing)
    elif isinstance(thing, property | cached_property):
        yield thing.fget if isinstance(thing, property) else thing.func
    elif hasattr(thing, "__wrapped__"):  # A static method, or a cached or compiled function.
        yield thing.__wrapped__
    else:
        made = thing.__reduce_ex__(4)
        yield from (list(each) if isinstance(each, Iterator) else each for each in made)


def _definition(thing: type | FunctionType) -> Iterator[Any]:
    if not _is_users(thing.__module__):
        yield thing.__qualname__
        return
    yield thing.__name__
    if isinstance(thing, type):
        fields = getattr(thing, "model_fields", {})  # pydantic hides a class's defaults.
        yield from (thing.__bases__, {name: each.default for name, each in fields.items()})
        for name, member in sorted(vars(thing).items()):
            is_called = isinstance(member, FunctionType)
            if name not in _BOOKKEEPING and (is_called or not name.startswith("__")):
                yield (
                    name,
                    None if hasattr(member, "__objclass__") else member,
                )  # One of `__slots__`.
        return
    yield from (thing.__code__, thing.__defaults__, thing.__kwdefaults__)
    yield [cell.cell_contents for cell in thing.__closure__ or ()]
    yield {name: thing.__globals__[name] for name in _globals_read(thing.__code__, thing)}


def _globals_read(code: CodeType, function: FunctionType) -> list[str]:
    names = [each.argval for each in dis.get_instructions(code) if each.opname == "LOAD_GLOBAL"]
    for inner in code.co_consts:
        names += _globals_read(inner, function) if isinstance(inner, CodeType) else []
    return [name for name in names if name in function.__globals__]


def _is_users(module: str) -> bool:
    """Whether code is the user's own. A library's and Shkobba's is known by its name."""
    if module == "__main__" or module.startswith(f"{folders.__name__}."):
        return True
    package = module.partition(".")[0]
    if package.startswith("shkobba_") or package in sys.stdlib_module_names:
        return False
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return not {"site-packages", "dist-packages"} & {*Path(file).parts}
