"""The text files of an export, which make its folder an npm package."""

from collections.abc import Mapping
from importlib.metadata import version

import jinja2
import onnx

from shkobba_agents.export.folder import MARK
from shkobba_agents.export.graph.runtime import Metadata
from shkobba_agents.export.javascript.modules import (
    TEMPLATE,
    imported_by,
    modules_for,
    standing_alone,
)
from shkobba_agents.export.javascript.vectors import vectors_file
from shkobba_agents.export.javascript.weights import has_twin, weights_module
from shkobba_agents.policy import PolicyAgent
from shkobba_env.engine.records import Records
from shkobba_env.rules import OPTIONS

_RENDERED = ("README.md", "bot.d.mts", "index.d.mts", "package.json")


def package_files(
    policies: Mapping[int, PolicyAgent], model: onnx.ModelProto, metadata: Metadata, views: Records
) -> dict[str, bytes]:
    """Every file but the model, by its path. The test vectors are some of these view records."""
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
    files["vectors.json"] = vectors_file(policies, views, f"Test vectors, {MARK}")

    modules = modules_for(metadata) | {"lib/weights.mjs": weights_module(policies)}
    for path in imported_by("index.mjs", modules):
        files[path] = f"// Part of a Shkobba bot, {MARK}.\n//\n{modules[path]}"
    heading = f"// A Shkobba bot, {MARK}. It imports nothing.\n\n"
    files["bot.mjs"] = heading + standing_alone("bot.mjs", modules)
    return {path: text.encode() for path, text in files.items()}
