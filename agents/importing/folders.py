"""Importing users' files so that each folder has modules of its own.

Two bots may both say `import strategy` and mean different files, but Python keeps one module for
each name. So a folder becomes a package below this module, named after its path, and in its files
an import of a neighbour is turned into an import from that package. Since the name holds the path,
another process can unpickle such a file's classes.
"""

import builtins
import importlib
import os
import site
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

__path__: list[str] = []  # This makes the module a package.

LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
"""The folders of the standard library and of installed packages."""


def import_file(path: Path) -> ModuleType:
    """The module of a Python file, which may have any name. The path must be absolute."""
    stem = path.stem.replace(".", "/")  # A dot would mean a package.
    return importlib.import_module(f"{__name__}.{os.fsencode(path.parent).hex()}.{stem}")


def blame(error: BaseException) -> str | None:
    """What to tell a user if the error came out of their file: its lines, and the error."""
    frames = [
        (frame, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").startswith(f"{__name__}.")
    ]
    if not frames:
        return None
    lines = traceback.StackSummary.extract(frames).format() + traceback.format_exception_only(error)
    return f"your code failed:\n{''.join(lines).rstrip()}"


def is_neighbour(name: str, folder: Path) -> bool:
    """Whether `import name` means a module of the folder, to a file in that folder."""
    if name in sys.stdlib_module_names or name.startswith("shkobba_"):
        return False
    found = PathFinder.find_spec(name, list(_Places(folder)))
    if found is None or found.origin:
        return found is not None
    # A plain folder, such as one for `tensorboard`'s logs, must not hide a real package.
    installed = find_spec(name)
    return installed is None or not installed.origin


class _Places:
    """Where a folder's modules are: in it, and in any subfolder that it has put on `sys.path`."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)

    def __iter__(self) -> Iterator[str]:
        inside = (each for each in map(str, sys.path) if each.startswith(self._folder + os.sep))
        yield from (self._folder, *(each for each in inside if not each.startswith(LIBRARIES)))


class _Folder:
    """The imports of one folder's files."""

    def __init__(self, package: str) -> None:
        self.package, self.path = package, Path(os.fsdecode(bytes.fromhex(package.split(".")[-1])))
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._neighbours: dict[str, bool] = {}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=lambda name, package=None: importlib.import_module(
                self._full(name), package
            ),
            __getattr__=partial(getattr, importlib),
        )

    def _full(self, name: str) -> str:
        top = name.partition(".")[0]
        if top not in self._neighbours:
            self._neighbours[top] = bool(top) and is_neighbour(top, self.path)
        return f"{self.package}.{name}" if self._neighbours[top] else name

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if level:
            return builtins.__import__(name, globals, locals, fromlist, level)
        try:
            module = builtins.__import__(self._full(name), globals, locals, fromlist)
        except ModuleNotFoundError:
            self._neighbours.clear()  # The file may yet put the module's folder on the path.
            raise
        if not fromlist:
            module = sys.modules[self._full(name.partition(".")[0])]
        return self._importlib if module is importlib else module


class _Loader(SourceFileLoader):
    folder: _Folder

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.folder.builtins
        super().exec_module(module)


class _Finder:
    def __init__(self) -> None:
        self._folders: dict[str, _Folder] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        if not name.startswith(f"{__name__}."):
            return None
        place, _, module = name.removeprefix(f"{__name__}.").partition(".")
        if not module:
            self._folders[place] = folder = _Folder(name)
            package = ModuleSpec(name, None, is_package=True)
            package.submodule_search_locations = _Places(folder.path)  # type: ignore[assignment]
            return package
        folder = self._folders[place]
        if "/" in module:
            spec = spec_from_file_location(name, folder.path / f"{module.replace('/', '.')}.py")
        else:
            spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            spec.loader = loader = _Loader(name, spec.origin)
            loader.folder = folder
        return spec


sys.meta_path.insert(0, _Finder())
