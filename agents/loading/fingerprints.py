"""Fingerprints: what says that two agents are the same, whatever they are called.

Results store them, so a spec's never changes: it leaves out Shkobba's own code, the names of files,
and settings that have their defaults.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from shkobba_agents.external.command_line import split_command
from shkobba_agents.importing.live_code import contents_of
from shkobba_agents.importing.user_code import source_files
from shkobba_agents.loading.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError

LENGTH = 16  # hexadecimal digits


def fingerprint_of(*parts: Any) -> str:
    """Of some plain data."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:LENGTH]


def object_fingerprint(thing: Any) -> str:
    """Of any live object, class or function: the `fingerprint` that it states, or its contents."""
    return fingerprint_of(contents_of(thing))


def spec_fingerprint(spec: AgentSpec, digests: Mapping[str, str] | None = None) -> str:
    """Of the whole bot, its weights and its code. It loads no agent, and runs none of its code.

    `digests` are those that its files had, if that was not now.
    """
    digests = spec.digests() if digests is None else digests
    files = list(digests.values())
    if spec.kind is Kind.PYTHON and spec.name.startswith("__main__:"):  # A notebook has no file.
        with suppress(AttributeError, ValueError):  # Loading it will say what is wrong.
            files = [object_fingerprint(resolve_name(spec.name))]
    if spec.kind in (Kind.BASELINE, Kind.PYTHON, Kind.COMMAND):
        return fingerprint_of(spec.kind, words_of(spec, digests), files)
    from shkobba_agents.loading.levels import bot_of

    level = {"level": spec.name} if spec.kind is Kind.LEVEL else {}
    bot = bot_of(spec.name, {**spec.settings, **level})
    settings = bot.changes() | ({} if bot.search == "none" else {"budget": bot.budget.count})
    if spec.kind is Kind.ONNX:  # An export has levels of its own, which the settings change.
        is_export = not spec.name.lower().endswith(".onnx")
        return fingerprint_of(words_of(spec, ()), {} if is_export else settings, files)
    exact = {key: float(it) if type(it) is int else it for key, it in settings.items()}
    return fingerprint_of(exact, files, _code_of(spec.path) if "trust" in spec.settings else [])


def words_of(spec: AgentSpec, files: Iterable[str]) -> list[str]:
    """A spec's settings and its name, class or command, without the words that name these files."""
    words = [word for setting in sorted(spec.settings.items()) for word in setting]
    if spec.kind is Kind.COMMAND:
        with suppress(ValueError):  # Loading it will say what is wrong.
            words += split_command(spec.name)
    elif spec.kind is Kind.PYTHON:
        words.append(spec.name.rpartition(":")[2])
    elif spec.kind in (Kind.BASELINE, Kind.LEVEL):
        words.append(spec.name)
    named = set(files)
    return [word for word in words if str(Path(word)) not in named]


def _code_of(weights: Path) -> list[str]:
    """The digests of the files that a network's own code is in."""
    from shkobba_agents.models.weights import read_header, weights_file

    with suppress(ShkobbaError, OSError, LookupError):  # Loading it will say what is wrong.
        network = read_header(weights_file(weights))["network"]
        files = source_files(network.get("model") or network.get("body") or "shkobba_agents:")
        return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return []
