"""The text files of an export, which make its folder an npm package."""

import gzip
import json
import string
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import onnx

from shkobba_agents.bot import Bot
from shkobba_agents.export.contents import Contents
from shkobba_agents.export.javascript.linking import SOURCES, link, literal
from shkobba_agents.export.javascript.npm import Package
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.loading.exports.agent import graph_levels, on_graph
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.payoffs import Goal
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Floats
from shkobba_env.rules import OPTIONS

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts", "shkobba.d.ts")
_DOWNLOADED = ("index.mjs", "lib/weights.mjs")
FILES = (*_RENDERED, *_DOWNLOADED, "bot.mjs", "shkobba.js", "package.json", "vectors.json")

_DIGITS = np.array([*(string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/")])
_ZERO = len(_DIGITS) ** 2 // 2

_HEADING = "// A Shkobba bot, written by `shkobba export`.\n\n"


def package_files(contents: Contents, model: onnx.ModelProto, package: Package) -> dict[str, bytes]:
    """Each of FILES, by its path."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SOURCES / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    opset = next(each.version for each in model.opset_import if not each.domain)
    templates.globals |= {
        "options": OPTIONS,
        "contents": contents,
        "name": package.name,
        "opset": opset,
    }
    files = {file: templates.get_template(file).render() for file in _RENDERED}
    files["vectors.json"] = vectors_file(contents)

    weights, settings = weights_of(contents), settings_of(contents, package)
    entry = link("index.mjs", {"settings": settings, "weights": "weights"})
    script = link("script.mjs", {"settings": settings, "weights": weights})
    graph = replace(contents, usual=on_graph(contents.usual), levels=graph_levels(contents.levels))
    loader = link("bot.mjs", {"settings": settings_of(graph, package)})
    modules = {
        "lib/weights.mjs": f"export default {weights};\n",
        "index.mjs": f'import weights from "./lib/weights.mjs";\n\n{entry.as_module()}',
        "shkobba.js": script.as_script("Shkobba"),
        "bot.mjs": loader.as_module(),
    }
    files |= {path: _HEADING + text for path, text in modules.items()}
    return {path: text.encode() for path, text in files.items()} | {"package.json": package.content}


def settings_of(contents: Contents, package: Package) -> str:
    """The module `export:settings`. A runtime cannot read a graph's metadata, so it is repeated."""

    def allowed(values: Sequence[int]) -> dict[str, Any]:
        is_range = isinstance(values, range)
        return {"range": [values[0], values[-1]]} if is_range else {"values": values}

    def settings(bot: Bot) -> dict[str, Any]:
        return asdict(bot) | {"usual_worlds": bot.budget.count}

    networks = contents.networks
    return literal(
        {
            "ABOUT": {"name": package.name, "version": package.version, "digest": contents.digest},
            "USUAL": settings(contents.usual),
            "BOTS": {name: settings(bot) for name, bot in contents.levels.items()},
            "GOALS": {n: contents.hard.goal or network.goal for n, network in networks.items()},
            "READS_HISTORY": any(network.reads_history for network in networks.values()),
            "OPTIONS": {option.name: allowed(option.values) for option in OPTIONS},
            "HOUSE_RULES": contents.rules.to_dict(),
        }
    )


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
