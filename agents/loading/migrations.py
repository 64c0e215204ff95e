"""Bringing the agent specs in stored configs, runs and reports up to date."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from shkobba_agents.loading.fingerprints import spec_fingerprint, words_of
from shkobba_agents.loading.specs import LEVELS, AgentSpec, Kind, split_settings
from shkobba_agents.wrappers.dial import strength_for
from shkobba_env.errors import ShkobbaError

_HANDICAP = re.compile(
    r"\s*(forgets|slack|strength)\s*=\s*(\d*\.?\d+(?:e-?\d+)?)\s*", re.IGNORECASE
)


def current_spec(spec: str) -> str:
    """A stored spec, with `forgets` and `slack` turned into `strength`. Others stay as they are."""
    name, _, settings = spec.rpartition(":")
    items = {item: _HANDICAP.fullmatch(item) for item in settings.split(",")}
    found = {match[1]: float(match[2]) for match in items.values() if match}
    if not name or spec.lstrip().startswith(("py:", "cmd:")) or found.keys() <= {"strength"}:
        return spec
    strength = strength_for(found.get("forgets", 0), found.get("slack", 0))
    kept = [item for item, match in items.items() if item.strip() and not match]
    dialled = f"strength={strength * found.get('strength', 100) / 100:g}"
    return f"{name}:{','.join([*kept, dialled])}"


def as_in_release(text: str, release: int) -> str:
    """The spec that plays today as this one did in release 2 or 3."""
    with suppress(ShkobbaError):  # Loading it will say what is wrong.
        spec = _parsed(text := current_spec(text))
        return text if (pinned := _pinned(spec, release)) == spec else str(pinned)
    return text


def reported_fingerprint(text: str, digests: Mapping[str, str], release: int) -> str:
    """That of an agent in a report of release 2 or 3, which has its spec and its files' digests."""
    return spec_fingerprint(_pinned(_parsed(current_spec(text)), release), digests)


def current_fingerprint(text: str, digest: str) -> str:
    """For the digest by which a run of release 2 or 3 knew an agent that `text` names.

    If the agent's files are still those, this is its fingerprint. Else it matches no agent.
    """
    for release in (3, 2):
        with suppress(ShkobbaError):
            spec = AgentSpec.parse(text)
            if _digest_in(release, spec).startswith(digest):
                return spec_fingerprint(_pinned(AgentSpec.parse(current_spec(text)), release))
    return digest


def _parsed(text: str) -> AgentSpec:
    """A stored spec may name weights that have moved."""
    with suppress(ShkobbaError):
        return AgentSpec.parse(text)
    name, settings = split_settings(text.strip())
    return replace(AgentSpec.of_path(name, **settings), name=name)


def _level_of(spec: AgentSpec) -> str | None:
    """The level of a spec, unless it is one of an export's own."""
    if spec.kind is Kind.LEVEL:
        return spec.name
    has_levels = spec.kind is Kind.WEIGHTS or (spec.kind is Kind.ONNX and not spec.path.is_dir())
    level = spec.settings.get("level")
    return level if has_levels and level in LEVELS else None


def _pinned(spec: AgentSpec, release: int) -> AgentSpec:
    if spec.kind not in (Kind.LEVEL, Kind.WEIGHTS, Kind.ONNX):
        return spec
    from shkobba_agents.loading.levels import RELEASES

    level, settings = _level_of(spec), dict(spec.settings)
    if level and spec.kind is not Kind.ONNX:
        networks = settings.setdefault("release", str(release))
        if release == 3 and level != "hard" and networks in ("1", "2"):  # It kept its settings.
            changes = RELEASES[3][level].changes(RELEASES[int(networks)][level])
            settings = {key: str(it).lower() for key, it in changes.items()} | settings
    if release == 3 and "within" in spec.settings:  # It was the breadth too.
        settings["breadth"] = settings["within"]
    if settings.get("search") == "mcts" and (level or "within" in settings):  # It was ignored.
        settings["within"] = "none"
    return replace(spec, settings=settings)


def _digest_in(release: int, spec: AgentSpec) -> str:
    from shkobba_agents.loading.levels import RELEASES

    level, preset, files = _level_of(spec), [], spec
    if release == 3 and level and not (level == "hard" and "release" in spec.settings):
        changes = RELEASES[3][level].changes().items()
        preset = [",".join(f"{key}={it}".lower() for key, it in changes if key != "breadth")]
    if spec.kind is Kind.LEVEL:
        files = replace(spec, settings={"release": str(release), **spec.settings})
    parts = [spec.kind, *words_of(spec, map(str, spec.files())), *preset, *files.digests().values()]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
