"""Making an export: converting the networks, checking the result, and writing the folder."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx

from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.export.contents import Contents, contents_of
from shkobba_agents.export.graph.check import check_graph
from shkobba_agents.export.javascript import npm
from shkobba_agents.export.javascript.package import FILES, package_files
from shkobba_agents.export.samples import sample_views
from shkobba_agents.loading.exports.agent import NETWORK_FILES, Runtime
from shkobba_agents.loading.exports.metadata import (
    FORMAT_VERSION,
    Metadata,
    NetworkNotes,
    format_of,
)
from shkobba_agents.loading.exports.migrations import files_without_manifest
from shkobba_agents.loading.recipes import OneAgent
from shkobba_agents.models.on_observations.onnx_file import read_model
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_agents.paths import MODEL_FILE, WEIGHTS_FILE
from shkobba_env.encoding.observations import ENCODING_VERSION
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_env.outcomes import OUTCOMES
from shkobba_env.rules import OPTIONS, Rules, as_rules, changed_options
from shkobba_env.system.files import replace_files
from shkobba_env.system.folders import check_folder, replace_folder

CHECKED_POSITIONS = 2000

_EXAMPLES = 16
"""How many of those positions a conversion is made and tried with."""

_EDITABLE = ("README.md", npm.FILE)


def export_agent(
    agent: "OneAgent | Sequence[OneAgent]",
    folder: str | os.PathLike[str],
    *,
    rules: Rules | Mapping[str, Any] | None = None,
    name: str | None = None,
    package_version: str | None = None,
    progress: Callable[[str], object] = lambda _: None,
) -> list[str]:
    """Write an npm package that plays an agent at each level, with `policy.onnx` in it.

    The agent is a level, a trained run, an ONNX file or one from `policy_agent`; or a list of a run
    for two players and one for four. `rules` hold for any view that leaves them out. An earlier
    export in the folder is replaced, but only once the graph agrees with Python on positions from
    real games. `progress` is told, in words, of each stage as it begins.

    Returns remarks for the user, such as which part of a level the model cannot play.
    """
    sources = agent if isinstance(agent, list | tuple) else [agent]
    contents = contents_of(cast("Sequence[OneAgent]", sources), as_rules(rules))
    destination = Destination(path_of(folder), name, package_version)

    progress("Converting the network to ONNX")
    from shkobba_agents.export.graph.conversion import to_onnx  # Torch is slow to import.
    from shkobba_agents.export.graph.policy import Policy

    views = sample_views(GreedyAgent(0), CHECKED_POSITIONS)
    policy = Policy(contents.hard, contents.networks, contents.rules, views[:_EXAMPLES])
    model = to_onnx(policy, views[:_EXAMPLES])
    metadata = describe(model, contents)

    progress(f"Checking it on {CHECKED_POSITIONS:,} positions")
    runtime = Runtime(model, metadata, "the exported graph")
    check_graph(runtime.run, contents.hard, contents.networks, views)
    return contents.remarks + destination.write(contents, model)


def describe(model: onnx.ModelProto, contents: Contents) -> Metadata:
    """Give a graph its metadata."""
    two, four = (
        NetworkNotes(
            goal=contents.hard.goal or network.goal,
            outcomes=getattr(network, "outcomes", np.zeros(OUTCOMES)).tolist(),
        )
        for network in contents.networks.values()
    )
    model.producer_name, model.producer_version = "shkobba", version("shkobba")
    metadata = Metadata(
        versions={
            "export": FORMAT_VERSION,
            "encoding": ENCODING_VERSION,
            "shkobba": version("shkobba"),
        },
        rules={option.name: list(option.values) for option in OPTIONS},
        two_players=two,
        four_players=four,
        levels=contents.levels,
        usual=contents.usual,
        reads_history=any(network.reads_history for network in contents.networks.values()),
        house_rules=changed_options(contents.rules),
    )
    onnx.helper.set_model_props(model, metadata.entries())
    return metadata


class Destination:
    """An export's folder. It raises before any work is done, if an export may not go there."""

    def __init__(self, out: Path, name: str | None = None, version: str | None = None) -> None:
        self._out, self._writing = out, partial(attempt, f"write to {out}")
        with self._writing():
            nearest = next(place for place in (out, *out.absolute().parents) if place.exists())
            if not nearest.is_dir():
                raise ShkobbaError(f"cannot write to {out}: {nearest} is a file, not a folder.")
            if not os.access(nearest, os.W_OK | os.X_OK):
                raise ShkobbaError(f"cannot write to {out}: {nearest} is read-only.")
            if (out / WEIGHTS_FILE).exists():
                raise ShkobbaError(f"{out} is a run's folder. Give the export a folder of its own.")
            writer = _writer_of(out / MODEL_FILE)
            self._package = npm.package_for(out, name, version, writer)
            known = {MODEL_FILE: writer, npm.FILE: self._package.is_update}
            self._earlier = [*filter(known.get, known), *files_without_manifest(out)]
            check_folder(out, (*FILES, MODEL_FILE), editable=_EDITABLE, earlier=self._earlier)

    def write(self, contents: Contents, model: onnx.ModelProto) -> list[str]:
        """Write a checked graph and the package around it. Returns remarks on the files kept."""
        from shkobba_agents.export.graph.models import as_module

        files = package_files(contents, model, self._package) | {
            MODEL_FILE: model.SerializeToString()
        }
        for players, network in contents.built_in.items():
            files[NETWORK_FILES[players]] = weights_to_bytes(as_module(network))
        with self._writing():
            kept = replace_folder(self._out, files, editable=_EDITABLE, earlier=self._earlier)
            if npm.FILE in kept and self._package.is_update:
                kept.remove(npm.FILE)
                replace_files({self._out / npm.FILE: self._package.content})
        usual = "Your own {} was kept, in place of the new one."
        return [npm.KEPT if file == npm.FILE else usual.format(file) for file in kept]


def _writer_of(file: Path) -> str:
    """The version of Shkobba that exported a graph, if one did."""
    with suppress(ShkobbaError):
        if format_of(model := read_model(file)):
            return model.producer_version
    return ""
