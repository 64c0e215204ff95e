"""The text files of an export, which make its folder an npm package."""

import gzip
import json
import re
import string
from collections.abc import Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import onnx

from shkobba_agents.bot import Bot
from shkobba_agents.export.agent import graph_levels
from shkobba_agents.export.contents import Contents
from shkobba_agents.export.javascript.linking import SOURCES, link, literal
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS, Option

NAME = "shkobba-bot"
"""The package's name, unless another is given."""

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts")
_DOWNLOADED = ("index.mjs", "lib/weights.mjs")
FILES = (*_RENDERED, *_DOWNLOADED, "bot.mjs", "shkobba.js", "package.json", "vectors.json")

_DIGITS = np.array([*(string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/")])
_ZERO = len(_DIGITS) ** 2 // 2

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
        values, about = option.values, {"default": getattr(contents.rules, option.name)}
        about |= {} if option.original else {"standard": option.default}
        if isinstance(values, range):
            return about | {"range": [values[0], values[-1]]}
        return about | {"values": values}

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


def weights_of(contents: Contents) -> str:
    """The module `export:weights`: the networks that JavaScript can run, at 12 bits a weight."""
    networks = {n: _network(each, contents.hard.goal) for n, each in contents.built_in.items()}
    return json.dumps({"NETWORKS": networks or None}, separators=(",", ":"))


def _network(network: FrozenNetwork, goal: Goal | None) -> dict[str, Any]:
    spec, tensors = network.spec, network.tensors

    def layers(part: str, hidden: tuple[int, ...]) -> list[dict[str, Any]]:
        names = (f"{part}.{2 * layer}" for layer in range(len(hidden) + 1))
        return [_layer(tensors[f"{name}.weight"], tensors[f"{name}.bias"]) for name in names]

    return {
        "blocks": FEATURE_SETS[spec.features],
        "sees_match": PolicyAgent(network, goal=goal).sees_match,
        "outcomes": [_rounded(row) for row in network.outcomes],
        "body": layers("body", spec.hidden),
        "reader": layers("reader", spec.reader) if spec.reader else None,
    }


def _layer(weights: Floats, biases: Floats) -> dict[str, Any]:
    """The weights' high digits stand apart from their low ones, since only those compress."""
    scales = _rounded(np.maximum(np.abs(weights).max(axis=1), 1e-9) / (_ZERO - 1))
    high, low = np.divmod(np.rint(weights.T / scales).astype(int).ravel() + _ZERO, len(_DIGITS))
    return {
        "scales": scales,
        "biases": _rounded(biases),
        "high": "".join(_DIGITS[high]),
        "low": "".join(_DIGITS[low]),
    }


def _rounded(numbers: Floats) -> list[float]:
    return [float(f"{number:.6g}") for number in numbers]
