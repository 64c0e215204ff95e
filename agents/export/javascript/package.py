"""The text files of an export, which make its folder an npm package."""

import gzip
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import jinja2
import onnx

from shkobba_agents.export.folder import MARK
from shkobba_agents.export.graph.runtime import Metadata
from shkobba_agents.export.javascript.joining import joined_by_folder, standing_alone
from shkobba_agents.export.javascript.modules import TEMPLATE, modules_for
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.export.javascript.weights import NO_WEIGHTS, has_twin, weights_module
from shkobba_agents.policy import PolicyAgent
from shkobba_env.rules import OPTIONS

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts", "package.json")


def package_files(
    policies: Mapping[int, PolicyAgent], model: onnx.ModelProto, metadata: Metadata
) -> dict[str, bytes]:
    """Every file but the model, by its path."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATE),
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

    modules = modules_for(metadata) | {"lib/weights.mjs": weights_module(policies)}
    for path, source in joined_by_folder("index.mjs", modules).items():
        files[path] = f"// Part of a Shkobba bot, {MARK}.\n\n{source}"
    heading = f"// A Shkobba bot, {MARK}. It imports nothing.\n\n"
    files["bot.mjs"] = heading + standing_alone("bot.mjs", modules)
    return {path: text.encode() for path, text in files.items()}


def download_size(folder: Path) -> int | None:
    """The bytes of `createBot`'s modules, each gzipped. None if the export needs `loadBot`."""
    if (folder / "lib/weights.mjs").read_text("utf-8").endswith(NO_WEIGHTS):
        return None
    modules = (folder / "index.mjs", *(folder / "lib").rglob("*.mjs"))
    return sum(len(gzip.compress(module.read_bytes(), 6)) for module in modules)
