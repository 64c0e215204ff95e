"""YAML as people write it: from a file to nodes that know their lines, and from values to text.

YAML's own guesses at a scalar's type would make `3e-4` a string and `010` an eight. So scalars stay
text until a config's types read them, or `value_meant` does where there is no type to go by.
"""

import re
from collections import Counter
from collections.abc import Iterator
from math import isfinite
from pathlib import Path
from typing import Any

import yaml

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.system.text import TRUTHS, decode

MAX_CONFIG_BYTES = 64 * 1024

_MAX_DEPTH, _MAX_NODES = 32, 100_000
"""Limits with every alias written out, since a few aliases can stand for billions of nodes."""

_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_DIGITS = r"[0-9]+(_[0-9]+)*"
_WHOLE = re.compile(rf"[+-]?{_DIGITS}")
_NUMBER = re.compile(rf"[+-]?({_DIGITS}\.?[0-9]*|\.[0-9]+)(?P<exponent>[eE][+-]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[+-]?\.?(inf|nan)", re.IGNORECASE)
_WITH_COMMAS = re.compile(r"[+-]?[0-9.]+(, ?[+-]?[0-9.]+)+")


def read_text(path: Path) -> str:
    with attempt(f"read {path}"), path.open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    if len(data) > MAX_CONFIG_BYTES:
        raise ShkobbaError(f"{path} is too large for a config: the limit is 64 KiB.")
    return decode(data, str(path)).replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)


def compose(text: str, source: str) -> yaml.Node | None:
    """The root node of a document, or None if it is empty. `source` names it in errors."""
    try:
        return yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ShkobbaError(f"{source}{line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise ShkobbaError(f"{source} is not YAML text, or is nested too deeply.") from None


def count_uses(root: yaml.Node, source: str) -> Counter[yaml.Node]:
    """How often each node occurs with the aliases written out. Refuses a document too large."""
    uses: Counter[yaml.Node] = Counter()
    waiting, found = [(root, 0)], 1
    while waiting:
        node, depth = waiting.pop()
        uses[node] += 1
        if isinstance(node, yaml.CollectionNode):
            is_mapping = isinstance(node, yaml.MappingNode)
            waiting += [(item[1] if is_mapping else item, depth + 1) for item in node.value]
            found += len(node.value)
        if depth > _MAX_DEPTH or found > _MAX_NODES:
            raise ShkobbaError(f"{source} is nested too deeply, or its aliases repeat too much.")
    return uses


def entries(mapping: yaml.Node, source: str) -> Iterator[tuple[str, yaml.Node, int]]:
    """The key, value and line of each entry, with those that `<<` merges in and nothing overrides.

    `source` names the file in errors.
    """
    merged: list[yaml.Node] = []
    taken = set()
    for key, value in mapping.value:
        line = key.start_mark.line + 1
        if key.tag == _MERGE:
            merged += value.value if isinstance(value, yaml.SequenceNode) else [value]
            if not all(isinstance(each, yaml.MappingNode) for each in merged):
                raise ShkobbaError(f'{source}, line {line}: "<<" takes the alias of a mapping.')
        elif isinstance(key, yaml.ScalarNode):
            taken.add(key.value.strip())
            yield key.value.strip(), value, line
        else:
            raise ShkobbaError(f"{source}, line {line}: a key must be a name.")
    for other in merged:
        inherited = [entry for entry in entries(other, source) if entry[0] not in taken]
        taken.update(name for name, *_ in inherited)
        yield from inherited


def is_null(node: yaml.Node) -> bool:
    return node.tag == _NULL


def value_meant(text: str) -> bool | int | float | str | None:
    """What a person means by a scalar without quotes: 256, 1e6, 3e-4, true, null or some text."""
    if text == "None":
        return None
    if _WITH_COMMAS.fullmatch(text):
        raise ShkobbaError(
            f"{text} is ambiguous. Write a list in brackets, a number without commas, "
            "and text in quotes."
        )
    number = _NUMBER.fullmatch(text)
    if _NOT_FINITE.fullmatch(text) or (number and not isfinite(float(text))):
        raise ShkobbaError(f"{text} is not a finite number. If it is text, put it in quotes.")
    if not number:
        return TRUTHS.get(text.lower(), text)
    if _WHOLE.fullmatch(text):
        return int(text)
    value = float(text)
    return int(value) if number["exponent"] and value.is_integer() and abs(value) < 1e16 else value


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.Node:
        """Text that `value_meant` would take for something else goes in quotes."""
        try:
            is_plain = value_meant(text) == text
        except ShkobbaError:
            is_plain = False
        return self.represent_scalar(self.DEFAULT_SCALAR_TAG, text, None if is_plain else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


def to_yaml(values: dict[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
