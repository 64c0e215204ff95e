"""Going on as a run or a sweep began: its stored settings hold, but for those given again."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from shkobba_env.errors import ShkobbaError
from shkobba_train.config.position import position_of
from shkobba_train.config.reading import value_text
from shkobba_train.config.schema import Config

FREE_SETTINGS = ("version", "steps", "workers", "device", "precision", "evaluation", "checkpoints")
"""The settings and sections that may change when a run is resumed."""

_OWNERS = {"options": "method", "network.options": "network.model"}

_log = logging.getLogger(__name__)


def as_stored(config: Config, stored: Mapping[str, Any]) -> Config:
    """The config with the `stored` value of each setting that its user has left out.

    So no default, shipped config or position can change under a run. Keys are as in `settings`.
    """
    now, given = config.settings(), config.given() - {"version"}
    merged = now | {key: value for key, value in stored.items() if key not in given}
    merged["copies"] = now["copies"] | stored.get("copies", {})
    for key, owner in _OWNERS.items():
        is_same = _class_name(stored.get(owner)) == _class_name(merged[owner])
        kept = stored.get(key, {}) if is_same else {}
        merged[key] = kept | now[key] if key in given else now[key] | kept
    try:
        return Config.from_settings(merged, config.origin)
    except ValidationError as error:
        reason = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise ShkobbaError(f"these settings contradict the stored ones: {reason}.") from None


def shared_settings(configs: Sequence[Config]) -> dict[str, Any]:
    """The settings on which all of some stored configs agree."""
    first, *others = [config.settings() for config in configs] or [{}]
    return {key: value for key, value in first.items() if all(o[key] == value for o in others)}


def say_what_is_kept(subject: object, given: Config, running: Config) -> None:
    """Tell the user where a run or a sweep goes on otherwise than a new one would begin."""
    new = given.flattened()
    kept = [
        f"{key}={value_text(value)}"
        for key, value in running.flattened().items()
        if new.get(key, value) != value and key != "version"
    ]
    with suppress(ShkobbaError):  # The file is no longer needed.
        if running.copies and position_of(running) != position_of(running.without_copies()):
            kept.append(f"its own copy of {running.play.position}, which has since changed")
    if kept:
        _log.warning("%s goes on as it began, with %s.", subject, ", ".join(kept))


def _class_name(import_path: str | None) -> str:
    """Without its file, which may move."""
    return (import_path or "").rpartition(":")[2]
