"""The agents, code and data that a config names, known by content: they may move but not change."""

import hashlib
import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from shkobba_agents.external.trust import code_in, require_trust
from shkobba_agents.importing.user_code import imported, source_files
from shkobba_agents.loading.fingerprints import fingerprint_of, object_fingerprint
from shkobba_agents.loading.migrations import current_fingerprint
from shkobba_agents.loading.recipes import fingerprint
from shkobba_agents.models.description import OWN_MODELS
from shkobba_env.endgame.positions import position_file
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_train.config.objects import live_fingerprint
from shkobba_train.config.position import position_of
from shkobba_train.config.reading import ConfigSource, find_config, is_folder
from shkobba_train.config.schema import AGENT_KEYS, Config, is_past
from shkobba_train.migrations import DIGEST_LENGTH, current_opponent

Digests: TypeAlias = dict[str, str]
"""By the text that names each agent, code and data. One that changed in mid-run is "old+new"."""

_CODE_KEYS = ("network.body", "network.model", "play.reward", "method")
SOURCE_KEYS = (*AGENT_KEYS, "init", *_CODE_KEYS, "imitation.records", "play.position")


def sources_of(config: Config) -> dict[str, list[str]]:
    """By key, the agents, the code and the data that a config names."""
    settings = config.settings()
    values = {key: settings[key] or [] for key in SOURCE_KEYS}
    return {key: [value] if isinstance(value, str) else value for key, value in values.items()}


def code_named(config: Config, but: Collection[str] = ()) -> list[str]:
    """The import paths and agent specs that would run code other than ours, but under some keys."""
    sources = {key: texts for key, texts in sources_of(config).items() if key not in but}
    paths = [text for key in _CODE_KEYS for text in sources.get(key, ()) if ":" in text]
    specs = [s for key in AGENT_KEYS for s in sources.get(key, ()) if not is_past(s)]
    return [*(path for path in paths if path not in OWN_MODELS), *code_in(specs)]


def check_trust(source: ConfigSource, config: Config, overrides: list[str], trust: bool) -> None:
    """A run folder may come from anyone, so the code in its config needs `trust`."""
    if not isinstance(source, Config) and is_folder(source):
        stored = code_named(config, but=[each.partition("=")[0].strip() for each in overrides])
        require_trust(stored, [], find_config(source), trust=trust)


def digests_of(config: Config) -> Digests:
    """Of what each text stands for, whatever its files are called. What is missing has none."""
    digests = {}
    for key, texts in sources_of(config).items():
        for text in texts:
            with suppress(ShkobbaError):
                digests[text] = _digest_of(config, key, text)
    return digests


def current_digests(stored: Digests, config: Config) -> Digests:
    """A run's digests as they are worked out today, if it began with an earlier release.

    That can be told only of what is still there, or of what the config now names in its place.
    """
    if config.version >= 4:
        return stored
    sources, renewed = sources_of(config), {}
    agents = [text for key in (*AGENT_KEYS, "init") for text in sources[key]]
    with suppress(ShkobbaError):
        for name in sources["play.position"]:
            now = _digest_of(config.without_copies(), "play.position", name)
            renewed[_digest(_file_digests([position_file(name)]))] = now
        for key in _CODE_KEYS:
            renewed |= {_digest([text]): _digest_of(config, key, text) for text in sources[key]}

    def current(name: str, digest: str) -> str:
        tried = [name, *agents] if len(digest) == DIGEST_LENGTH else []
        found = (current_fingerprint(text, digest) for text in tried)
        return renewed.get(digest) or next((each for each in found if each != digest), digest)

    return {
        current_opponent(name, config.version): "+".join(current(name, d) for d in each.split("+"))
        for name, each in stored.items()
    }


def changed_since(used: Digests, config: Config) -> list[str]:
    """The texts of a config that no longer stand for what a run has last used."""
    now = digests_of(config)
    return [text for text in now if text in used and not used[text].endswith(now[text])]


def continued(earlier: str | None, now: str) -> str:
    """A record of what a run has used, once it goes on with `now`."""
    return f"{earlier}+{now}" if earlier and not earlier.endswith(now) else earlier or now


def _digest_of(config: Config, key: str, text: str) -> str:
    if key == "play.position":
        return fingerprint_of(position_of(config))
    if key == "imitation.records":
        return _digest(_file_digests([path_of(text)]))
    if key not in _CODE_KEYS:
        return _digest([text]) if is_past(text) else live_fingerprint(text) or fingerprint(text)
    module, _, name = text.rpartition(":")
    if module == "__main__":  # A notebook's cell has no file.
        return object_fingerprint(imported(text, key))
    # Shkobba's own code is known by its name, so that a run outlives an upgrade.
    is_ours = not module or (module.startswith("shkobba_") and not module.endswith(".py"))
    files = [] if is_ours else source_files(text)
    return _digest([name, *_file_digests(files)] if files else [text])


def _digest(parts: list[str]) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:DIGEST_LENGTH]


def _file_digests(paths: Iterable[Path]) -> list[str]:
    digests = []
    for path in paths:
        with attempt(f"read {path}"), path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
