"""Making an export: converting an agent's models, checking the result, and writing the files."""

import os
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.export.folder import check_destination, write_folder
from shkobba_agents.export.graph.check import check_graph
from shkobba_agents.export.graph.runtime import (
    FORMAT_VERSION,
    Handicap,
    Metadata,
    NetworkNotes,
    Runtime,
)
from shkobba_agents.export.javascript.package import package_files
from shkobba_agents.export.samples import sample_views
from shkobba_agents.export.sources import Exportable, Source, exportable
from shkobba_agents.levels import RELEASES
from shkobba_agents.paths import MODEL_FILE
from shkobba_agents.payoffs import OUTCOMES
from shkobba_agents.policy import PolicyAgent
from shkobba_agents.wrappers.dial import STRENGTHS
from shkobba_agents.wrappers.sensible import Sensible
from shkobba_env.encoding.observations import ENCODING_VERSION
from shkobba_env.inputs import path_of
from shkobba_env.rules import OPTIONS

CHECKED_POSITIONS = 2000

_EXAMPLES = 16
"""How many of those positions a conversion is made and tried with."""


def export_agent(
    agent: Source,
    folder: str | os.PathLike[str],
    *,
    progress: Callable[[str], object] = lambda _: None,
) -> None:
    """Write an npm package, with `policy.onnx` in it, for an agent or its spec.

    The agent is `hard`, a trained run, an ONNX file or one from `policy_agent`. Nothing is written
    unless the graph agrees with it on positions from real games. An earlier export in the folder
    is replaced. `progress` is told, in words, of each stage as it begins.
    """
    source, out = exportable(agent), path_of(folder)
    check_destination(out)

    progress("Converting the network to ONNX")
    from shkobba_agents.export.graph.conversion import to_onnx  # Only now is torch worth its wait.
    from shkobba_agents.export.graph.policy import Policy

    views = sample_views(GreedyAgent(0), CHECKED_POSITIONS)
    model = to_onnx(Policy(source.policies, views[:_EXAMPLES]), views[:_EXAMPLES])
    model.producer_name, model.producer_version = "shkobba", version("shkobba")
    onnx.helper.set_model_props(model, _describe(source).entries())

    progress(f"Checking it on {CHECKED_POSITIONS:,} positions")
    check_graph(Runtime(model, "the exported graph").run, source.policies, views)
    write_export(out, source, model)


def write_export(out: Path, source: Exportable, model: onnx.ModelProto) -> None:
    """Write a checked graph, and the package around it."""
    files = package_files(source.policies, model, _describe(source))
    write_folder(out, files | {MODEL_FILE: model.SerializeToString()})


def _describe(source: Exportable) -> Metadata:
    def notes(policy: PolicyAgent) -> NetworkNotes:
        spec = getattr(policy.model, "spec", None)
        return NetworkNotes(
            hidden=spec.hidden if spec and not spec.model else (),
            goal="round" if policy.odds is None else "match",
            outcomes=getattr(policy.model, "outcomes", np.zeros(OUTCOMES)).tolist(),
        )

    policies = source.policies
    model: Any = policies[2].model
    per_move = model.critic == "moves"
    features = {"features": model.spec.features} if per_move else {}
    handicaps: Any = {name: Handicap(**RELEASES[1].settings[name]) for name in ("easy", "medium")}
    return Metadata(
        versions={"export": FORMAT_VERSION, "encoding": ENCODING_VERSION, **features}
        | {"shkobba": version("shkobba")},
        rules={option.name: list(option.values) for option in OPTIONS},
        two_players=notes(policies[2]),
        four_players=notes(policies[4]),
        strengths=STRENGTHS,
        **(handicaps if per_move else {}),  # Apps may read them, as the first release had them.
        sensible=isinstance(policies[2], Sensible),
        hard=source.solving,
        reads_history=model.reads_history,
    )
