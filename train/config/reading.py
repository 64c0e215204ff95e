"""Reading a config from YAML and `key=value` overrides, with errors that say where."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from reprlib import repr as brief
from typing import Any, TypeAlias, get_args, get_origin

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_env.system.files import newest
from shkobba_train.config.objects import value_as_text
from shkobba_train.config.schema import (
    BUILT_IN_NETWORK_KEYS,
    METHODS,
    SECTIONS,
    Config,
    Options,
    Origin,
)
from shkobba_train.config.yaml_text import (
    compose,
    count_uses,
    entries,
    is_null,
    read_text,
    to_yaml,
    value_meant,
)

CONFIG_FILE = "config.yaml"
"""Its name in a run folder."""

ConfigSource: TypeAlias = Config | str | os.PathLike[str]
Overrides: TypeAlias = Sequence[str] | Mapping[str, Any]

_SHIPPED = Path(str(files("shkobba_train.configs")))


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is tuple or any(map(_is_list, get_args(annotation)))


def _type_of(key: str) -> Any:
    section, _, name = key.rpartition(".")
    return (type(SECTIONS[section]) if section else Config).model_fields[name].annotation


_KEYS = {key: _type_of(key) for key in Config().settings()}
_FREE_FORM = {key for key, annotation in _KEYS.items() if annotation == Options}
"""The settings that are mappings with keys of the user's own choosing."""


def shipped_configs() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.yaml"))}


def find_config(source: str | os.PathLike[str]) -> Path:
    """The file for a path, a run folder or a shipped config's name.

    As text, a shipped config's name comes before a folder of that name, which `./NAME` gives.
    """
    path, shipped = path_of(source), shipped_configs()
    if os.path.isfile(path):  # noqa: PTH113
        return path
    if source in shipped:
        return shipped[os.fspath(source)]
    if os.path.isfile(path / CONFIG_FILE):  # noqa: PTH113
        return path / CONFIG_FILE
    if os.fspath(source) in shipped:
        return shipped[os.fspath(source)]
    nearest = get_close_matches(path.stem, shipped, n=1)
    hint = f'Did you mean "{nearest[0]}"?' if nearest else f"Those are: {', '.join(shipped)}."
    raise ShkobbaError(f'"{source}" is neither a config file nor a shipped config\'s name. {hint}')


def is_folder(source: ConfigSource) -> bool:
    """Whether a config is given as a run's folder."""
    return not isinstance(source, Config) and find_config(source).parent == path_of(source)


def load_config(source: ConfigSource, overrides: Overrides = ()) -> Config:
    """Read a shipped config, a YAML file or a run's folder, and apply overrides.

    Those are a mapping such as `{"ppo.clip": 0.1}`, or texts such as `ppo.clip=0.1`.
    """
    written, overridden = _Settings(), _Settings()
    for override in override_texts(overrides):
        overridden.read_override(override)
    if isinstance(source, Config):
        path, name = Path("the config"), source.origin.name
        written.read_text(config_to_yaml(source), str(path))
        given = source.given()
    else:
        path = find_config(source)
        name = None if path.name == CONFIG_FILE else path.stem
        written.read_text(read_text(newest(path)), str(path))
        given = set() if path.parent == _SHIPPED else set(written.values)
    if "version" in overridden.values and source in tuple(shipped_configs()):
        raise ShkobbaError(
            'a shipped config has only its present "version". Leave that out: '
            "an earlier run goes on from its own config."
        )

    for key, is_outdated in _tied_to(overridden.values).items():
        given.add(key)
        if is_outdated:
            written.values = {k: v for k, v in written.values.items() if not is_within(k, key)}
    nested: dict[str, Any] = {}
    written.put_in(nested)
    overridden.put_in(nested)
    try:
        settings = Config.model_validate(nested).settings()
    except ValidationError as error:
        values, places = written.values | overridden.values, written.places | overridden.places
        raise ShkobbaError(_explain(error.errors()[0], path, values, places)) from None
    given = {_free_form_of(key) or key for key in (*given, *overridden.values)}
    left_out = {key: value for key, value in settings.items() if key not in given}
    return Config.from_settings(settings, Origin(name, left_out))


def override_texts(overrides: Overrides) -> list[str]:
    """Overrides as a command has them."""
    if isinstance(overrides, Mapping):
        return [f"{key}={value_as_text(key, value)}" for key, value in overrides.items()]
    return [overrides] if isinstance(overrides, str) else list(overrides)


def _tied_to(overrides: dict[str, Any]) -> dict[str, bool]:
    """The settings that go with these overrides, and whether each must leave the file."""
    ties = {
        "rules.target": {"play.targets": True},
        "rules.players": {"league.as_partner": overrides.get("rules.players") == "2"},
        "method": {"options": overrides.get("method") in tuple(METHODS)},
        "network.model": dict.fromkeys(BUILT_IN_NETWORK_KEYS, bool(overrides.get("network.model"))),
        "play.reward": {"ppo.advantages": bool(overrides.get("play.reward"))},
        "play.position": {"copies": True},
    }
    return {key: tie for cause in ties if cause in overrides for key, tie in ties[cause].items()}


def value_text(value: Any) -> str:
    """A setting's value, much as an override gives it. Different values read differently."""
    if isinstance(value, str):
        try:
            json.loads(value)
        except (ValueError, RecursionError):
            return value
    if isinstance(value, list):
        return f"[{','.join(map(value_text, value))}]"
    return json.dumps(value, ensure_ascii=False)


def is_within(key: str, section: str) -> bool:
    return f"{key}.".startswith(f"{section}.")


def config_to_yaml(config: Config) -> str:
    """The text from which `load_config` gives this config again."""
    return to_yaml(config.model_dump(mode="json", exclude=None if config.copies else {"copies"}))


class _Settings:
    """Values by dotted key, and where each was written."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self._source, self._has_lines = "", False

    def read_text(self, text: str, path: str) -> None:
        self._source, self._has_lines = path, True
        root = compose(text, self._source)
        if root is None:
            raise ShkobbaError(f'{path} is empty. A config has lines such as "steps: 1e6".')
        if not isinstance(root, yaml.MappingNode):
            raise ShkobbaError(f'{path} must have lines of the form "key: value".')
        uses = count_uses(root, self._source)
        for key, node, place in self._entries(root):
            # A key such as `common: &common` may be there only to hold what others refer to.
            is_ours = get_close_matches(key.lower(), [*_KEYS, *SECTIONS], 1, 0.7)
            if uses[node] == 1 or is_ours or _free_form_of(key):
                self._read(key, node, place)

    def read_override(self, override: str) -> None:
        key, equals, text = (part.strip() for part in override.partition("="))
        self._source = place = f'the override "{override}"'
        if not equals:
            raise ShkobbaError(f"{place} must have the form key=value.")
        is_plain = not text.startswith(("[", "{", '"', "'")) and text not in ("", "null", "~")
        node = yaml.ScalarNode("", text) if is_plain else compose(text or "null", place)
        assert node is not None
        count_uses(node, place)
        self._read(key, node, place)

    def put_in(self, nested: dict[str, Any]) -> None:
        """Set the values in a nested mapping: whole mappings first, then single entries in them."""
        for key in sorted(self.values, key=lambda key: key.count(".")):
            *outer, name = key.split(".")
            mapping = nested
            for part in outer:
                if mapping.get(part) is None:
                    mapping[part] = {}
                if not isinstance(mapping := mapping[part], dict):
                    raise ShkobbaError(f'{self.places[key]}: "{part}" has no keys inside it.')
            mapping[name] = self.values[key]

    def _entries(self, mapping: yaml.Node) -> Iterator[tuple[str, yaml.Node, str]]:
        for key, node, line in entries(mapping, self._source):
            yield key, node, f"{self._source}, line {line}" if self._has_lines else self._source

    def _note_place(self, key: str, place: str) -> None:
        if key in self.places:
            raise ShkobbaError(f'{place}: "{key}" is given twice; first at {self.places[key]}.')
        self.places[key] = place

    def _read(self, key: str, node: yaml.Node, place: str) -> None:
        self._note_place(key, place)
        is_mapping = isinstance(node, yaml.MappingNode)
        if key in SECTIONS or key in _FREE_FORM:
            if not is_mapping and not is_null(node):
                example = next((each for each in _KEYS if each.startswith(f"{key}.")), None)
                example = example or f"{key}.width"
                raise ShkobbaError(f'{place}: "{key}" is a section, with keys such as "{example}".')
            if key in _FREE_FORM:
                self.values[key] = self._free_value(key, node, place) or {}
            elif is_mapping:
                for name, inner, inner_place in self._entries(node):
                    self._read(f"{key}.{name}", inner, inner_place)
        elif _free_form_of(key):
            self.values[key] = self._free_value(key, node, place)
        elif key not in _KEYS:
            raise ShkobbaError(f'{place}: unknown key "{key}". Did you mean "{_nearest(key)}"?')
        elif isinstance(node, yaml.SequenceNode):
            self.values[key] = [_text_of(item, key, place) for item in node.value]
        else:
            self.values[key] = _text_of(node, key, place)

    def _free_value(self, key: str, node: Any, place: str) -> Any:
        """A value that has no type in the schema to go by."""
        if isinstance(node, yaml.SequenceNode):
            return [
                self._free_value(f"{key}.{n}", item, place) for n, item in enumerate(node.value)
            ]
        if isinstance(node, yaml.MappingNode):
            mapping = {}
            for name, inner, inner_place in self._entries(node):
                self._note_place(f"{key}.{name}", inner_place)
                mapping[name] = self._free_value(f"{key}.{name}", inner, inner_place)
            return mapping
        if is_null(node):
            return None
        try:
            return node.value if node.style else value_meant(node.value)
        except ShkobbaError as error:
            raise ShkobbaError(f'{place}: "{key}": {error}') from None


def _free_form_of(key: str) -> str | None:
    """The free-form setting that a key lies inside, if any."""
    inside = (each for each in _FREE_FORM if key.startswith(f"{each}.") and all(key.split(".")))
    return next(inside, None)


def _text_of(node: yaml.Node, key: str, place: str) -> str | None:
    if not isinstance(node, yaml.ScalarNode):
        raise ShkobbaError(f'{place}: "{key}" takes a plain value or a list of them.')
    return None if is_null(node) else node.value.strip()


def _nearest(key: str) -> str:
    """The same name in another section is likelier than a misspelling."""
    name = key.rpartition(".")[2].lower()
    namesakes = [known for known in _KEYS if known.rpartition(".")[2] == name]
    return get_close_matches(key.lower(), namesakes or [*_KEYS, *sorted(SECTIONS)], 1, 0)[0]


def _explain(
    error: ErrorDetails, path: Path, values: dict[str, Any], places: dict[str, str]
) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return f"{path}: {message}."
    parts = [str(part) for part in error["loc"]]
    key = ".".join(parts[:2]) if parts[0] in SECTIONS else parts[0]
    subject, written = f'{places.get(key, path)}: "{key}"', values.get(key)

    items = re.split(r"\s*[,;\s]\s*", written) if isinstance(written, str) else []
    if len(items) > 1 and _is_list(_KEYS[key]):
        return f"{subject} is a list, which goes in brackets: [{','.join(items)}]."
    if isinstance(error.get("ctx", {}).get("error"), ShkobbaError):
        return f"{subject}: {message}"
    if error["type"] == "string_pattern_mismatch":
        message = "should be an import path such as my_module:name"
    elif error["type"] != "value_error":
        message = message.partition(", unable to")[0].partition(" ")[2]
    given = "nothing" if error["input"] is None else brief(error["input"])
    return f"{subject} {message}, not {given}."
