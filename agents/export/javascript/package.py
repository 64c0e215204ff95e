"""The text files of an export, which make its folder an npm package."""

import gzip
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import onnx

from shkobba_agents.export.folder import MARK
from shkobba_agents.export.graph.runtime import Metadata
from shkobba_agents.export.javascript.linking import SOURCES, link, literal
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.export.javascript.weights import has_twin, weights_of
from shkobba_agents.policy import PolicyAgent
from shkobba_env.rules import OPTIONS, Option

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts", "package.json")


def package_files(
    policies: Mapping[int, PolicyAgent], model: onnx.ModelProto, metadata: Metadata
) -> dict[str, bytes]:
    """Every file but the model, by its path."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    templates.globals |= {
        "options": OPTIONS,
        "metadata": metadata,
        "opset": next(each.version for each in model.opset_import if not each.domain),
        "version": version("shkobba"),
        "has_twin": has_twin(policies),
    }
    files = {name: templates.get_template(name).render() for name in _RENDERED}
    files["vectors.json"] = vectors_file(policies, f"Test vectors, {MARK}")

    heading = f"// A Shkobba bot, {MARK}.\n\n"
    data = {"settings": settings_of(metadata), "weights": "weights"}
    files["lib/weights.mjs"] = f"{heading}export default {weights_of(policies)};\n"
    imports = 'import weights from "./lib/weights.mjs";\n\n'
    files["index.mjs"] = heading + imports + link("index.mjs", data).as_module()
    files["bot.mjs"] = heading + link("bot.mjs", data).as_module()
    return {path: text.encode() for path, text in files.items()}


def settings_of(metadata: Metadata) -> str:
    """The data `export:settings`. A runtime cannot read a graph's metadata, so this repeats it."""
    settings = metadata.model_dump(include={"strengths", "sensible", "hard", "reads_history"})
    options = {option.name: _described(option) for option in OPTIONS}
    return literal({"SETTINGS": settings | {"goal": metadata.two_players.goal}, "OPTIONS": options})


def _described(option: Option) -> dict[str, Any]:
    values = option.values
    allowed = (
        {"range": [values[0], values[-1]]} if isinstance(values, range) else {"values": values}
    )
    return {"default": option.default, **allowed, "original": option.original}


def download_size(folder: Path) -> int | None:
    """The bytes of `createBot`'s modules, each gzipped. None if the export needs `loadBot`."""
    if (folder / "lib/weights.mjs").read_text("utf-8").endswith("null };\n"):
        return None
    modules = (folder / "index.mjs", *(folder / "lib").rglob("*.mjs"))
    return sum(len(gzip.compress(module.read_bytes(), 6)) for module in modules)
