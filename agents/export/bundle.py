"""Making an export: converting the networks, checking the result, and writing the folder."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.export.agent import NETWORK_FILES, Runtime
from shkobba_agents.export.contents import Contents, Source, contents_of
from shkobba_agents.export.graph.check import check_graph
from shkobba_agents.export.javascript.package import FILES, NAME, check_name, package_files
from shkobba_agents.export.metadata import FORMAT_VERSION, Metadata, NetworkNotes, format_of
from shkobba_agents.export.migrations import files_without_manifest
from shkobba_agents.export.samples import sample_views
from shkobba_agents.models.on_observations.onnx_file import read_model
from shkobba_agents.models.weights import weights_to_bytes
from shkobba_agents.paths import MODEL_FILE, WEIGHTS_FILE
from shkobba_agents.payoffs import OUTCOMES
from shkobba_env.encoding.observations import ENCODING_VERSION
from shkobba_env.errors import ShkobbaError, attempt
from shkobba_env.inputs import path_of
from shkobba_env.rules import OPTIONS, Rules, as_rules
from shkobba_env.system.files import check_folder, replace_folder

CHECKED_POSITIONS = 2000

_EXAMPLES = 16
"""How many of those positions a conversion is made and tried with."""

_EDITABLE = ("README.md", "package.json")


def export_agent(
    agent: Source | Sequence[Source],
    folder: str | os.PathLike[str],
    *,
    rules: Rules | Mapping[str, Any] | None = None,
    name: str = NAME,
    progress: Callable[[str], object] = lambda _: None,
) -> list[str]:
    """Write an npm package that plays an agent at each level, with `policy.onnx` in it.

    The agent is `hard`, a trained run, an ONNX file or one from `policy_agent`; or a list of a run
    for two players and one for four. `rules` hold for any view that leaves them out. An earlier
    export in the folder is replaced, but only once the graph agrees with Python on positions from
    real games. `progress` is told, in words, of each stage as it begins.

    Returns remarks for the user, such as which part of a level the model cannot play.
    """
    check_name(name)
    contents = contents_of(agent if isinstance(agent, list | tuple) else [agent], as_rules(rules))  # type: ignore[list-item]
    check_destination(out := path_of(folder))

    progress("Converting the network to ONNX")
    from shkobba_agents.export.graph.conversion import to_onnx  # Torch is slow to import.
    from shkobba_agents.export.graph.policy import Policy

    views = sample_views(GreedyAgent(0), CHECKED_POSITIONS)
    policy = Policy(contents.hard, contents.networks, contents.rules, views[:_EXAMPLES])
    model = to_onnx(policy, views[:_EXAMPLES])
    describe(model, contents)

    progress(f"Checking it on {CHECKED_POSITIONS:,} positions")
    check_graph(Runtime(model, "the exported graph").run, contents.hard, contents.networks, views)
    kept = write_export(out, contents, model, name)
    return contents.remarks + [
        f"Your own {file} was kept, in place of the new one." for file in kept
    ]


def describe(model: onnx.ModelProto, contents: Contents) -> None:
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
        reads_history=any(network.reads_history for network in contents.networks.values()),
        house_rules=dict(sorted(contents.rules.to_dict().items() - Rules().to_dict().items())),
    )
    onnx.helper.set_model_props(model, metadata.entries())


def write_export(
    out: Path, contents: Contents, model: onnx.ModelProto, name: str = NAME
) -> list[str]:
    """Write a checked graph and the package around it. Returns the edited files that were kept."""
    from shkobba_agents.export.graph.models import as_module

    files = package_files(contents, model, name) | {MODEL_FILE: model.SerializeToString()}
    for players, network in contents.built_in.items():
        files[NETWORK_FILES[players]] = weights_to_bytes(as_module(network))
    with attempt(f"write to {out}"):
        return replace_folder(out, files, editable=_EDITABLE, earlier=_earlier_files(out))


def check_destination(out: Path) -> None:
    """Raise, before any work is done, if an export may not go here."""
    with attempt(f"write to {out}"):
        nearest = next(place for place in (out, *out.absolute().parents) if place.exists())
        if not nearest.is_dir():
            raise ShkobbaError(f"cannot write to {out}: {nearest} is a file, not a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise ShkobbaError(f"cannot write to {out}: {nearest} is read-only.")
        if (out / WEIGHTS_FILE).exists():
            raise ShkobbaError(f"{out} is a run's folder. Give the export a folder of its own.")
        check_folder(out, (*FILES, MODEL_FILE), editable=_EDITABLE, earlier=_earlier_files(out))


def _earlier_files(out: Path) -> list[str]:
    with suppress(ShkobbaError):
        if format_of(read_model(out / MODEL_FILE)):
            return [MODEL_FILE, *files_without_manifest(out)]
    return files_without_manifest(out)
