"""Importing what a user names as `module:name` or `file.py:name`: a bot, a model or a reward."""

import ast
import inspect
import sys
from contextlib import suppress
from functools import reduce
from importlib import import_module, invalidate_caches
from importlib.machinery import PathFinder
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from shkobba_agents.importing.folders import LIBRARIES, import_file
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of

_folders_of_files: list[str] = []

_sources_as_imported: dict[Path, bytes] = {}


def find(module: str, attribute: str) -> Any:
    """A name in a module or a `.py` file. The current folder comes after installed packages."""
    invalidate_caches()  # The file may be newer than Python's listing of its folder.
    module = module.strip()
    loaded = _from_file(module) if module.endswith(".py") else _from_name(module)
    for file in source_files(f"{module}:"):
        if not str(file := file.resolve()).startswith(LIBRARIES):
            _sources_as_imported.setdefault(file, file.read_bytes())
    return reduce(getattr, attribute.strip().split("."), loaded)


def imported(import_path: str, what: str) -> Any:
    """What an import path stands for. `what` names it in the error."""
    module, _, attribute = import_path.rpartition(":")
    try:
        return find(module, attribute)
    except (Exception, SystemExit) as error:  # A user's file may raise anything as it runs.
        reason = f"{type(error).__name__}: {error}"
        raise ShkobbaError(f'cannot import the {what} "{import_path}". {reason}') from error


def signature(maker: Any) -> inspect.Signature:
    for resolving in (True, False):  # An annotation may name what only a type checker imports.
        with suppress(Exception):
            return inspect.signature(maker, eval_str=resolving)
    return inspect.Signature()


def forget_imported_code(*, only_if_edited: bool) -> None:
    """Make the next `find` read users' files anew. Python would keep what it first imported."""
    files = _sources_as_imported
    if only_if_edited and all(f.is_file() and f.read_bytes() == text for f, text in files.items()):
        return
    for name, module in list(sys.modules.items()):
        file = vars(module).get("__file__") if isinstance(module, ModuleType) else None
        if name != "__main__" and isinstance(file, str) and Path(file).resolve() in files:
            del sys.modules[name]
            package, _, attribute = name.rpartition(".")
            with suppress(KeyError):
                del vars(sys.modules[package])[attribute]
            with suppress(OSError):  # Its bytecode would hide an edit made within the same second.
                Path(cache_from_source(file)).unlink()
    files.clear()


def source_files(import_path: str) -> list[Path]:
    """The file that an import path names, and those beside it that it imports. None is run.

    An installed library's imports are not followed, and Shkobba's own files are never listed.
    """
    module = import_path.rpartition(":")[0].strip()
    if module.endswith(".py"):
        files = [path_of(module)]
        folder = files[0].parent
    else:
        found = PathFinder.find_spec(module.partition(".")[0], [*sys.path, str(Path.cwd())])
        if found is None or module.startswith("shkobba_"):
            return []
        folder = Path(next(iter(found.submodule_search_locations or [found.origin or ""]))).parent
        folder = Path() if folder == Path.cwd() else folder
        files = _files_of(module, folder)
        if str(folder).startswith(LIBRARIES):
            return files
    for file in files:  # The list grows as it is read.
        for base, name in _imports_in(file, folder):
            files += [each for each in _files_of(name, base) if each not in files]
    return files


def _from_file(name: str) -> ModuleType:
    path = path_of(name).resolve()
    if not path.is_file():
        raise FileNotFoundError(f"No such file: {path}")
    if (folder := str(path.parent)) not in sys.path:
        # Only for libraries that import by name on the file's behalf, as pickle does.
        sys.path.append(folder)
        _folders_of_files.append(folder)
    already = sys.modules.get(path.stem)
    same = getattr(already, "__file__", None) == str(path)
    return already if already and same else import_file(path)


def _from_name(name: str) -> ModuleType:
    folder = str(Path.cwd())
    if folder in _folders_of_files or folder not in sys.path:
        others = [each for each in sys.path if each != folder]
        files = [each for each in others if each in _folders_of_files]
        sys.path[:] = [*(each for each in others if each not in files), folder, *files]
    return import_module(name)


def _files_of(module: str, folder: Path) -> list[Path]:
    base = folder.joinpath(*module.split("."))
    return [path for path in (Path(f"{base}.py"), base / "__init__.py") if path.is_file()]


def _imports_in(file: Path, folder: Path) -> list[tuple[Path, str]]:
    """The names that a file imports, each with the folder that it would be found from."""
    names = []
    with suppress(OSError, SyntaxError, ValueError, RecursionError):  # Importing it will say why.
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [(folder, alias.name) for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = (
                    file.parents[min(node.level, len(file.parents)) - 1] if node.level else folder
                )
                module = node.module or ""
                names += [(base, module), *((base, f"{module}.{a.name}") for a in node.names)]
    return [(base, name) for base, name in names if not name.startswith("shkobba_")]
