"""The episode that a config trains on. A run keeps a copy of its position in its config."""

import json
from typing import Any

from shkobba_env.endgame.positions import position_file
from shkobba_env.episodes import Episode
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import parse_json, read_json
from shkobba_env.rules import changed_options
from shkobba_train.config.schema import Config


def episode_of(config: Config) -> Episode:
    rules = config.rules.build()
    if not config.play.position:
        return Episode.of("round", rules)
    try:
        return Episode.of("endgame", changed_options(rules), position_of(config))
    except ShkobbaError as error:
        raise ShkobbaError(f'"play.position": {error}') from None


def position_of(config: Config) -> Any:
    """The JSON of the position that a config names: its own copy, or else the file's."""
    name = config.play.position or ""
    copy = config.copies.get(name)
    return parse_json(str(copy)) if copy else read_json(position_file(name))


def with_copy(config: Config) -> Config:
    """The config, no longer depending on its position's file."""
    episode_of(config)
    name = config.play.position
    copies = {name: json.dumps(position_of(config), sort_keys=True)} if name else {}
    return config.model_copy(update={"copies": copies})
