"""An export's `package.json`. Users edit it, so a new export updates it and keeps the rest."""

import json
import re
from contextlib import suppress
from importlib.metadata import version as version_of
from pathlib import Path
from typing import Any, NamedTuple

from shkobba_agents.loading.exports.migrations import EARLIER_ENTRIES
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import read_json

FILE = "package.json"

_WORD = r"[a-z0-9][a-z0-9._-]*"
_NAME = re.compile(f"(?=.{{1,214}}$)(@{_WORD}/)?{_WORD}")
_NUMBER = r"(0|[1-9][0-9]{0,14})"
_VERSION = re.compile(rf"{_NUMBER}(\.{_NUMBER}){{2}}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?")

_ENTRIES = {
    "require": {"types": "./shkobba.d.ts", "default": "./shkobba.js"},
    "default": {"types": "./index.d.mts", "default": "./index.mjs"},
}
_FIELDS: dict[str, Any] = {
    "name": "shkobba-bot",
    "version": version_of("shkobba"),
    "description": "A Shkobba bot, written by `shkobba export`",
    "main": "./shkobba.js",  # For tools that don't read `exports`, such as an older Jest or Metro.
    "types": "./shkobba.d.ts",
    "exports": {".": _ENTRIES, "./*": "./*"},
    "sideEffects": False,
}

KEPT = (
    f"Your own {FILE} was kept, since its entries are not an export's. For `require`, `import` "
    f'and their types to work, it needs "exports": {json.dumps(_FIELDS["exports"])}.'
)


class Package(NamedTuple):
    name: str
    version: str
    content: bytes
    is_update: bool
    """Whether the content holds all that the folder's file does, and so may replace it."""


def package_for(
    folder: Path, name: str | None = None, version: str | None = None, earlier: str = ""
) -> Package:
    """The package that goes in a folder. `earlier` is the Shkobba that wrote the one there.

    A name or a version that is not given stays as it is, unless it was that Shkobba's own.
    """
    if name is not None and not _NAME.fullmatch(name):
        raise ShkobbaError(
            f"{name!r} cannot name an npm package. Use lower-case letters, digits and hyphens, as "
            "in our-bot or @our-studio/bot."
        )
    if version is not None and not _VERSION.fullmatch(version):
        raise ShkobbaError(
            f"{version!r} is no version of an npm package, as 1.4.0 or 2.0.0-rc.1 is."
        )
    found = _export_package(folder / FILE)
    outdated = [
        ("version", earlier),
        *((key, each) for key in ("main", "types") for each in EARLIER_ENTRIES),
    ]
    fields = _FIELDS | {key: each for key, each in found.items() if (key, each) not in outdated}
    fields["exports"] = fields["exports"] | {".": _ENTRIES}
    fields |= {key: each for key, each in (("name", name), ("version", version)) if each}
    text = json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
    content = (folder / FILE).read_bytes() if fields == found else text.encode()
    return Package(str(fields["name"]), str(fields["version"]), content, bool(found))


def _export_package(file: Path) -> dict[str, Any]:
    """The fields of a package whose entry an export wrote. Any other is wholly the user's."""
    with suppress(ShkobbaError, LookupError, TypeError):
        fields = read_json(file)
        if fields["exports"]["."] in (_ENTRIES, *EARLIER_ENTRIES):
            return dict(fields)
    return {}
