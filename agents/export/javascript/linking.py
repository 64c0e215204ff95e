"""Linking the modules of `js/` into one file, with no JavaScript tools.

Each module becomes a function that returns its exports. A module imports in one form only,
`import { a, b as c } from "SOURCE";`, where the source is one of:

- `./path.mjs`, another module. Imports must run one way;
- `python:shkobba_agents.payoffs`, a Python module, whose constants are written in place;
- `export:settings` or `export:weights`, the data of this export.

The modules also run in QuickJS and an old Hermes. So they have no `class`, no async arrow function,
no `.at()`, and no closure that outlives its turn of a loop. Long work is written as generators,
which `play/steps.mjs` runs at once or in slices.
"""

import json
import posixpath
import re
from collections.abc import Mapping
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

SOURCES = Path(str(files("shkobba_agents.js")))

_IMPORT = re.compile(r'^import \{([\w\s,]*)\} from "([^"]+)";\n', re.MULTILINE)
_EXPORTED_LIST = re.compile(r"^export \{([\w\s,]*)\};\n", re.MULTILINE)
_EXPORTED = re.compile(r"^export (?:async )?(?:const|function\*?) (\w+|\[[\w\s,]*\])", re.MULTILINE)


class Linked(NamedTuple):
    code: str
    """An expression whose value is an object with the entry's exports."""
    names: list[str]

    def as_module(self) -> str:
        return f"export const {{ {', '.join(self.names)} }} = {self.code};\n"

    def as_script(self, name: str) -> str:
        """A classic script that defines one global, and that `require` can load too."""
        exported = f'if (typeof module === "object" && module) module.exports = {name};'
        return f"var {name} = {self.code};\n{exported}\n"


def link(entry: str, data: Mapping[str, str]) -> Linked:
    """A module with all that it imports. `data` has an expression for each `export:` source."""
    sections: dict[str, str] = {}

    def add(path: str) -> list[str]:
        def resolved(statement: re.Match[str]) -> str:
            names, source = re.findall(r"\w+", statement[1]), statement[2]
            scheme, _, name = source.partition(":")
            if scheme == "python":
                values = {each: getattr(import_module(name), each) for each in names}
                return "".join(f"const {key} = {literal(each)};\n" for key, each in values.items())
            if scheme == "export":
                sections.setdefault(source, f'modules["{source}"] = {data[name]};\n')
            else:
                source = posixpath.normpath(posixpath.join(posixpath.dirname(path), source))
                if source not in sections:
                    add(source)
            return f'const {{{statement[1].replace(" as ", ": ")}}} = modules["{source}"];\n'

        text = _IMPORT.sub(resolved, (SOURCES / path).read_text("utf-8"))
        names = re.findall(r"\w+", " ".join(_EXPORTED.findall(text) + _EXPORTED_LIST.findall(text)))
        body = re.sub(r"(?m)^export ", "", _EXPORTED_LIST.sub("", text))
        result = f"return {{ {', '.join(names)} }};"
        sections[path] = f'modules["{path}"] = (() => {{\n{body}\n{result}\n}})();\n'
        return names

    names = add(entry)
    parts = ['"use strict";\nconst modules = {};\n', *sections.values()]
    return Linked("\n".join(["(() => {", *parts, f'return modules["{entry}"];\n}})()']), names)


def literal(value: Any) -> str:
    """A constant as JavaScript. A numpy record type becomes the size of each of its fields."""

    def plain(other: Any) -> Any:
        if isinstance(other, np.dtype):
            return {name: other[name].shape[0] for name in other.names or ()}
        return sorted(other) if isinstance(other, set | frozenset) else other.tolist()

    return json.dumps(value, default=plain)
