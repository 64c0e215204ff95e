"""Importing what a user names: a bot, a network or a reward."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shkobba_env.errors import ShkobbaError

_MOVED = {"shkobba_agents.layers": "shkobba_agents.models.layers"}
"""Modules that stored weights and configs may name, and where they are now."""


def find(module: str, attribute: str) -> Any:
    """From a module's name or a `.py` file. The current folder comes after installed packages."""
    module, folder, path = _MOVED.get(module, module), Path.cwd(), None
    if module.endswith(".py"):
        path = Path(module).expanduser().resolve(strict=True)
        folder, module = path.parent, path.stem
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    loaded = resolve_name(f"{module}:")
    if path and not (loaded.__file__ and path.samefile(loaded.__file__)):
        raise ImportError(f'the name "{module}" is taken by {loaded.__file__}. Rename the file.')
    return resolve_name(f"{module}:{attribute}")


def imported(import_path: str, what: str) -> Any:
    """What `module:name` or `file.py:name` stands for."""
    module, _, attribute = import_path.rpartition(":")
    try:
        return find(module, attribute)
    except (ImportError, AttributeError, ValueError, OSError, SyntaxError) as error:
        raise ShkobbaError(f'cannot import the {what} "{import_path}": {error}') from error
