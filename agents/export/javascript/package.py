"""The text files of an export, which make its folder an npm package."""

import gzip
import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import onnx

from shkobba_agents.bot import Bot
from shkobba_agents.export.agent import graph_levels
from shkobba_agents.export.contents import Contents
from shkobba_agents.export.javascript.linking import SOURCES, link, literal
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.export.javascript.weights import weights_of
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS, Option

NAME = "shkobba-bot"
"""The package's name, unless another is given."""

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts")
_DOWNLOADED = ("index.mjs", "lib/weights.mjs")
FILES = (*_RENDERED, *_DOWNLOADED, "bot.mjs", "shkobba.js", "package.json", "vectors.json")

_HEADING = "// A Shkobba bot, written by `shkobba export`.\n\n"


def check_name(name: str) -> None:
    word = r"[a-z0-9][a-z0-9._-]*"
    if len(name) > 214 or not re.fullmatch(f"(@{word}/)?{word}", name):
        raise ShkobbaError(
            f"{name!r} cannot name an npm package. Use lower-case letters, digits and hyphens, as "
            "in our-bot or @our-studio/bot."
        )


def package_files(contents: Contents, model: onnx.ModelProto, name: str) -> dict[str, bytes]:
    """Each of FILES, by its path."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    opset = next(each.version for each in model.opset_import if not each.domain)
    templates.globals |= {"options": OPTIONS, "contents": contents, "name": name, "opset": opset}
    files = {file: templates.get_template(file).render() for file in _RENDERED}
    files["package.json"] = json.dumps(_manifest(name), indent=2) + "\n"
    files["vectors.json"] = vectors_file(contents)

    weights, settings = weights_of(contents), settings_of(contents, contents.levels)
    entry = link("index.mjs", {"settings": settings, "weights": "weights"})
    script = link("script.mjs", {"settings": settings, "weights": weights})
    on_graph = link("bot.mjs", {"settings": settings_of(contents, graph_levels(contents.levels))})
    modules = {
        "lib/weights.mjs": f"export default {weights};\n",
        "index.mjs": f'import weights from "./lib/weights.mjs";\n\n{entry.as_module()}',
        "shkobba.js": script.as_script("Shkobba"),
        "bot.mjs": on_graph.as_module(),
    }
    files |= {path: _HEADING + text for path, text in modules.items()}
    return {path: text.encode() for path, text in files.items()}


def settings_of(contents: Contents, levels: Mapping[str, Bot]) -> str:
    """The module `export:settings`. A runtime cannot read a graph's metadata, so it is repeated."""

    def described(option: Option) -> dict[str, Any]:
        values, default = option.values, getattr(contents.rules, option.name)
        if isinstance(values, range):
            return {"default": default, "range": [values[0], values[-1]]}
        return {"default": default, "values": values}

    networks = contents.networks
    return literal(
        {
            "BOTS": {name: asdict(bot) for name, bot in levels.items()},
            "GOALS": {n: contents.hard.goal or network.goal for n, network in networks.items()},
            "READS_HISTORY": any(network.reads_history for network in networks.values()),
            "OPTIONS": {option.name: described(option) for option in OPTIONS},
        }
    )


def _manifest(name: str) -> dict[str, Any]:
    """Tools that do not read `exports`, such as older versions of Jest and Metro, take `main`."""
    return {
        "name": name,
        "version": version("shkobba"),
        "description": "A Shkobba bot, written by `shkobba export`",
        "main": "./shkobba.js",
        "types": "./index.d.mts",
        "exports": {
            ".": {"types": "./index.d.mts", "require": "./shkobba.js", "default": "./index.mjs"},
            "./*": "./*",
        },
        "sideEffects": False,
    }


def download_size(folder: Path) -> int:
    """The bytes of `createBot`'s modules, each gzipped."""
    return sum(len(gzip.compress((folder / name).read_bytes(), 6)) for name in _DOWNLOADED)
