"""Reading a config from YAML and `key=value` overrides, with errors that say where."""

import codecs
import os
from collections.abc import Sequence
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from reprlib import repr as brief
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from shkobba_env.errors import ShkobbaError, attempt
from shkobba_train.config.schema import Config

MAX_CONFIG_BYTES = 64 * 1024
CONFIG_FILE = "config.yaml"
"""Its name in a run folder."""

_KEYS = list(Config().flattened())
_SECTIONS = {key.partition(".")[0] for key in _KEYS if "." in key}
_NULL = "tag:yaml.org,2002:null"


def shipped_configs() -> dict[str, Path]:
    folder = Path(str(files("shkobba_train.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(source: str | os.PathLike[str]) -> Path:
    """The file for a path, a run folder or a shipped config's name."""
    path, shipped = Path(source).expanduser(), shipped_configs()
    if os.path.isfile(path):  # noqa: PTH113
        return path
    if os.fspath(source) in shipped:
        return shipped[os.fspath(source)]
    if os.path.isfile(path / CONFIG_FILE):  # noqa: PTH113
        return path / CONFIG_FILE
    nearest = get_close_matches(path.stem, shipped, n=1)
    hint = f'Did you mean "{nearest[0]}"?' if nearest else f"Those are: {', '.join(shipped)}."
    raise ShkobbaError(f'"{source}" is neither a config file nor a shipped config\'s name. {hint}')


def load_config(source: str | os.PathLike[str], overrides: Sequence[str] = ()) -> Config:
    """Read a YAML file or a shipped config, and apply overrides such as `ppo.clip=0.1`."""
    path = find_config(source)
    settings = _Settings()
    settings.read_file(path)
    overridden = _Settings()
    for override in overrides:
        overridden.read_override(override)
    values, places = settings.values | overridden.values, settings.places | overridden.places

    nested: dict[str, Any] = {}
    for key, value in values.items():
        section, dot, name = key.partition(".")
        (nested.setdefault(section, {}) if dot else nested)[name or key] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        raise ShkobbaError(_explain(error.errors()[0], path, places)) from None


def config_to_yaml(config: Config) -> str:
    return yaml.safe_dump(config.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


class _Settings:
    """Values by dotted key, and where each was written.

    Scalars stay text until the config's types read them. YAML's own guesses would make `3e-4` a
    string, `010` an eight and `no` a flag.
    """

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self.places: dict[str, str] = {}

    def read_file(self, path: Path) -> None:
        root = _compose(_read_text(path), str(path))
        if root is None:
            raise ShkobbaError(f'{path} is empty. A config has lines such as "steps: 1e6".')
        if not isinstance(root, yaml.MappingNode):
            raise ShkobbaError(f'{path} must have lines of the form "key: value".')
        self._read_mapping(root, "", str(path), lines=True)

    def read_override(self, override: str) -> None:
        key, equals, text = (part.strip() for part in override.partition("="))
        place = f'the override "{override}"'
        if not equals:
            raise ShkobbaError(f"{place} must have the form key=value.")
        is_plain = not text.startswith(("[", "{", '"', "'")) and text not in ("", "null", "~")
        node = yaml.ScalarNode("", text) if is_plain else _compose(text or "null", place)
        self._read(key, node, place, place, lines=False)

    def _read_mapping(self, node: yaml.Node, prefix: str, source: str, lines: bool) -> None:
        for name, value in node.value:
            place = f"{source}, line {name.start_mark.line + 1}" if lines else source
            if not isinstance(name, yaml.ScalarNode):
                raise ShkobbaError(f"{place}: a key must be a name.")
            self._read(prefix + name.value.strip(), value, place, source, lines)

    def _read(self, key: str, node: Any, place: str, source: str, lines: bool) -> None:
        if key in self.places:
            raise ShkobbaError(f'{place}: "{key}" is given twice; first at {self.places[key]}.')
        self.places[key] = place
        if key in _SECTIONS:
            if isinstance(node, yaml.MappingNode):
                self._read_mapping(node, f"{key}.", source, lines)
            elif node.tag != _NULL:
                example = next(known for known in _KEYS if known.startswith(f"{key}."))
                raise ShkobbaError(f'{place}: "{key}" is a section, with keys such as "{example}".')
        elif key not in _KEYS:
            raise ShkobbaError(f'{place}: unknown key "{key}". Did you mean "{_nearest(key)}"?')
        elif isinstance(node, yaml.SequenceNode):
            self.values[key] = [_scalar(item, key, place) for item in node.value]
        else:
            self.values[key] = _scalar(node, key, place)


def _scalar(node: yaml.Node, key: str, place: str) -> str | None:
    if not isinstance(node, yaml.ScalarNode):
        raise ShkobbaError(f'{place}: "{key}" takes a plain value or a list of them.')
    return None if node.tag == _NULL else node.value.strip()


def _nearest(key: str) -> str:
    """The same name in another section is likelier than a misspelling."""
    name = key.rpartition(".")[2].lower()
    namesakes = [known for known in _KEYS if known.rpartition(".")[2] == name]
    return get_close_matches(key.lower(), namesakes or [*_KEYS, *sorted(_SECTIONS)], 1, 0)[0]


def _read_text(path: Path) -> str:
    with attempt(f"read {path}"), path.open("rb") as file:
        data = file.read(MAX_CONFIG_BYTES + 1)
    if len(data) > MAX_CONFIG_BYTES:
        raise ShkobbaError(f"{path} is too large for a config: the limit is 64 KiB.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # Older Windows editors.
    return text.replace("\N{NO-BREAK SPACE}", " ").expandtabs(2)


def _compose(text: str, source: str) -> yaml.Node | None:
    try:
        return yaml.compose(text, Loader=yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ShkobbaError(f"{source}{line}: this is not valid YAML: {error.problem}.") from None
    except (yaml.YAMLError, RecursionError):
        raise ShkobbaError(f"{source} is not YAML text, or is nested too deeply.") from None


def _explain(error: ErrorDetails, path: Path, places: dict[str, str]) -> str:
    if not error["loc"]:
        return f"{path}: {error['msg'].removeprefix('Value error, ')}."
    parts = [str(part) for part in error["loc"]]
    key = ".".join(parts[:2]) if parts[0] in _SECTIONS else parts[0]
    if error["type"] == "string_pattern_mismatch":
        wanted = "should be an import path such as my_module:name"
    elif error["type"] == "value_error":
        wanted = error["msg"].removeprefix("Value error, ")
    else:
        wanted = error["msg"].partition(", unable to")[0].partition(" ")[2]
    given = "nothing" if error["input"] is None else brief(error["input"])
    return f'{places.get(key, path)}: "{key}" {wanted}, not {given}.'
