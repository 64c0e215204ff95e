"""Reading a config from YAML and `key=value` overrides, with errors that say where."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from reprlib import repr as brief
from typing import Any, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import path_of
from shkobba_train.config.schema import (
    BUILT_IN_NETWORK_KEYS,
    CONFIG_VERSION,
    METHODS,
    Config,
    Options,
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

_SHIPPED = Path(str(files("shkobba_train.configs")))
_EARLIER = _SHIPPED / "2"
"""The shipped configs that have changed, as they were up to that version of the format."""


def _fields_of(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The dotted key and the type of every setting."""
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from _fields_of(field.annotation, f"{prefix}{name}.")
        else:
            yield prefix + name, field.annotation


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) is tuple or any(map(_is_list, get_args(annotation)))


_KEYS = dict(_fields_of(Config))
_SECTIONS = {key.rpartition(".")[0] for key in _KEYS} - {""}
_FREE_FORM = {key for key, annotation in _KEYS.items() if annotation == Options}
"""The settings that are mappings with keys of the user's own choosing."""


def shipped_configs(folder: Path = _SHIPPED) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def position_file(name: str) -> Path:
    return _SHIPPED / "endgame.json" if name == "shipped" else path_of(name)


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


def load_config(source: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Config:
    """Read a YAML file or a shipped config, and apply overrides such as `ppo.clip=0.1`."""
    path = find_config(source)
    written, overridden = _Settings(), _Settings()
    for override in overrides:
        overridden.read_override(override)
    if overridden.values.get("version") in ("1", "2") and path.parent == _SHIPPED:
        path = shipped_configs(_EARLIER).get(path.stem, path)
    written.read_file(path)

    for key in _outdated_by(overridden.values):
        written.values = {k: v for k, v in written.values.items() if not is_within(k, key)}
    nested: dict[str, Any] = {}
    written.put_in(nested)
    overridden.put_in(nested)
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        values, places = written.values | overridden.values, written.places | overridden.places
        raise ShkobbaError(_explain(error.errors()[0], path, values, places)) from None


def as_begun(path: Path, overrides: Sequence[str], runs: Iterable[Path]) -> list[str]:
    """The overrides for going on with some run folders, on the defaults that those began with."""
    written = _Settings()
    written.read_file(path)
    if "version" not in {*written.values, *(each.partition("=")[0].strip() for each in overrides)}:
        for run in runs:
            with suppress(ShkobbaError):
                if (version := load_config(run / CONFIG_FILE).version) < CONFIG_VERSION:
                    return [*overrides, f"version={version}"]
    return list(overrides)


def _outdated_by(overrides: dict[str, Any]) -> Iterator[str]:
    """The settings of a file that would defeat or contradict these overrides."""
    if "rules.target" in overrides:
        yield "play.targets"
    if "rules.players" in overrides:
        yield "play.solver" if overrides["rules.players"] == "4" else "league.as_partner"
    if overrides.get("method") in tuple(METHODS):
        yield "options"
    if overrides.get("network.model"):
        yield from BUILT_IN_NETWORK_KEYS


def is_within(key: str, section: str) -> bool:
    return f"{key}.".startswith(f"{section}.")


def config_to_yaml(config: Config) -> str:
    """The text from which `load_config` gives this config again."""
    return to_yaml(config.model_dump(mode="json"))


class _Settings:
    """Values by dotted key, and where each was written."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}
        self._source, self._has_lines = "", False

    def read_file(self, path: Path) -> None:
        self._source, self._has_lines = str(path), True
        root = compose(read_text(path), self._source)
        if root is None:
            raise ShkobbaError(f'{path} is empty. A config has lines such as "steps: 1e6".')
        if not isinstance(root, yaml.MappingNode):
            raise ShkobbaError(f'{path} must have lines of the form "key: value".')
        uses = count_uses(root, self._source)
        for key, node, place in self._entries(root):
            # A key such as `common: &common` may be there only to hold what others refer to.
            is_ours = get_close_matches(key.lower(), [*_KEYS, *_SECTIONS], 1, 0.7)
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
        if key in _SECTIONS or key in _FREE_FORM:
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
    return get_close_matches(key.lower(), namesakes or [*_KEYS, *sorted(_SECTIONS)], 1, 0)[0]


def _explain(
    error: ErrorDetails, path: Path, values: dict[str, Any], places: dict[str, str]
) -> str:
    message = error["msg"].removeprefix("Value error, ")
    if not error["loc"]:
        return f"{path}: {message}."
    parts = [str(part) for part in error["loc"]]
    key = ".".join(parts[:2]) if parts[0] in _SECTIONS else parts[0]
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
