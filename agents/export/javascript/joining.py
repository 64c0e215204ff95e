"""Joining the small modules of `template/` into the few that an export has.

Modules that are joined share one scope. So no two of them may declare the same name, and an import
is always `import { a, b } from "./path.mjs";`, with nothing renamed.
"""

import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

_IMPORT = re.compile(r'^import \{([\w\s,]*)\} from "(\.[^"]+)";\n+', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)
_WIDTH = 100


def standing_alone(entry: str, modules: Mapping[str, str]) -> str:
    """One module that imports nothing: the entry, with all that it needs put before it."""
    hidden = {path: _EXPORT.sub("", source) for path, source in modules.items() if path != entry}
    return _sections(_needed_by(entry, modules), {**modules, **hidden})


def joined_by_folder(entry: str, modules: Mapping[str, str]) -> dict[str, str]:
    """The entry and all that it needs, with each folder inside `lib/` as one module.

    A page that has no bundler then starts in a third of the time. Imports between those folders
    must run one way.
    """
    groups = defaultdict(list)
    for path in _needed_by(entry, modules):
        groups[_home_of(path)].append(path)
    return {
        home: _imports_of(home, paths, modules) + _sections(paths, modules)
        for home, paths in groups.items()
    }


def _home_of(path: str) -> str:
    return f"{posixpath.dirname(path)}.mjs" if path.count("/") > 1 else path


def _imported(path: str, modules: Mapping[str, str]) -> Iterator[tuple[str, list[str]]]:
    """The path of each module that this one imports, and the names that it takes from there."""
    for names, relative in _IMPORT.findall(modules[path]):
        source = posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))
        yield source, re.findall(r"\w+", names)


def _needed_by(entry: str, modules: Mapping[str, str]) -> list[str]:
    """A module and all that it needs, each after those that it imports."""
    needed = (each for path, _ in _imported(entry, modules) for each in _needed_by(path, modules))
    return [*dict.fromkeys(needed), entry]


def _imports_of(home: str, paths: Sequence[str], modules: Mapping[str, str]) -> str:
    wanted = defaultdict[str, set[str]](set)
    for path in paths:
        for source, names in _imported(path, modules):
            wanted[_home_of(source)].update(names)
    statements = []
    for source in sorted(wanted.keys() - {home}):
        relative = posixpath.relpath(source, posixpath.dirname(home) or ".")
        address = relative if relative.startswith(".") else f"./{relative}"
        statement = f'import {{ {", ".join(sorted(wanted[source]))} }} from "{address}";'
        statements.append(textwrap.fill(statement, _WIDTH, subsequent_indent="  ") + "\n")
    return "".join(statements) + "\n" * bool(statements)


def _sections(paths: Sequence[str], modules: Mapping[str, str]) -> str:
    def section(path: str) -> str:
        heading = f"// ---- {posixpath.basename(path)} ".ljust(_WIDTH, "-") + "\n\n"
        return heading * (len(paths) > 1) + _IMPORT.sub("", modules[path])

    return "\n".join(map(section, paths))
