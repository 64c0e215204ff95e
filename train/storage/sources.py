"""The files that a config names, known by their contents, so that they may move but not change."""

import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from shkobba_agents.external.command_line import split_command
from shkobba_agents.external.trust import code_in
from shkobba_agents.importing.user_code import source_files
from shkobba_agents.models.description import OWN_MODELS
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_train.config.reading import position_file
from shkobba_train.config.schema import Config, is_past
from shkobba_train.migrations import DIGEST_LENGTH

Digests: TypeAlias = dict[str, str]
"""By the text that names each agent, code and data. One that changed in mid-run is "old+new"."""

_OPPONENT_KEYS = ("league.opponents", "evaluation.opponents", "evaluation.final_opponents")
_AGENT_KEYS = (*_OPPONENT_KEYS, "init")
_CODE_KEYS = ("network.body", "network.model", "play.reward", "method")
SOURCE_KEYS = (*_AGENT_KEYS, *_CODE_KEYS, "imitation.records", "play.position")


def sources_of(config: Config) -> dict[str, list[str]]:
    """By key, the agents, the code and the data that a config names."""
    settings = config.flattened()
    values = {key: settings.get(key) or [] for key in SOURCE_KEYS}
    return {key: [value] if isinstance(value, str) else value for key, value in values.items()}


def code_named(config: Config, but: Collection[str] = ()) -> list[str]:
    """The import paths and agent specs that would run code other than ours, but under some keys."""
    sources = {key: texts for key, texts in sources_of(config).items() if key not in but}
    paths = [text for key in _CODE_KEYS for text in sources.get(key, ()) if ":" in text]
    specs = [s for key in _OPPONENT_KEYS for s in sources.get(key, ()) if not is_past(s)]
    return [*(path for path in paths if path not in OWN_MODELS), *code_in(specs)]


def digests_of(config: Config) -> Digests:
    """Of what each text stands for, whatever its files are called. What is missing has none."""
    digests = {}
    for key, texts in sources_of(config).items():
        for text in texts:
            with suppress(ShkobbaError):
                digest = hashlib.sha256(json.dumps(_parts(key, text)).encode())
                digests[text] = digest.hexdigest()[:DIGEST_LENGTH]
    return digests


def changed_since(used: Digests, config: Config) -> list[str]:
    """The texts of a config that no longer stand for what a run has last used."""
    now = digests_of(config)
    return [text for text in now if text in used and not used[text].endswith(now[text])]


def continued(earlier: str | None, now: str) -> str:
    """A record of what a run has used, once it goes on with `now`."""
    return f"{earlier}+{now}" if earlier and not earlier.endswith(now) else earlier or now


def _parts(key: str, text: str) -> list[str]:
    if key in _AGENT_KEYS:
        return [text] if is_past(text) else _agent_parts(AgentSpec.parse(text))
    if key in _CODE_KEYS:
        return _code_parts(text)
    path = position_file(text) if key == "play.position" else path_of(text)
    return _file_digests([path])


def _agent_parts(spec: AgentSpec) -> list[str]:
    words = [word for setting in sorted(spec.settings.items()) for word in setting]
    if spec.kind is Kind.COMMAND:
        with suppress(ValueError):  # Loading it will say what is wrong.
            words += split_command(spec.name)
    elif spec.kind is Kind.PYTHON:
        words.append(spec.name.rpartition(":")[2])
    elif spec.kind in (Kind.BASELINE, Kind.LEVEL):
        words.append(spec.name)
    files = set(map(str, spec.files()))
    unchanging = [word for word in words if str(Path(word)) not in files]
    return [spec.kind, *unchanging, *filter(None, [spec.preset()]), *spec.digests().values()]


def _code_parts(import_path: str) -> list[str]:
    """Shkobba's own code is known by its name, so that a run outlives an upgrade."""
    module, _, name = import_path.rpartition(":")
    is_ours = not module or (module.startswith("shkobba_") and not module.endswith(".py"))
    files = [] if is_ours else source_files(import_path)
    return [name, *_file_digests(files)] if files else [import_path]


def _file_digests(paths: Iterable[Path]) -> list[str]:
    digests = []
    for path in paths:
        with attempt(f"read {path}"), path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
