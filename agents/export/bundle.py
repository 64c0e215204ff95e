"""Making an export: which networks go in, and the files that come out."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import onnx

from shkobba_agents.baselines.heuristics import GreedyAgent
from shkobba_agents.export.check import check_graph
from shkobba_agents.export.folder import TEMPLATE, check_destination, write_folder
from shkobba_agents.export.graph import Policy, to_onnx
from shkobba_agents.export.runtime import (
    FORMAT_VERSION,
    MODEL_FILE,
    Handicap,
    Metadata,
    NetworkNotes,
    Runtime,
    Search,
)
from shkobba_agents.export.samples import sample_views
from shkobba_agents.levels import easy, hard, medium, weights_named
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import VERSIONS
from shkobba_agents.search.solver import WORLDS
from shkobba_agents.specs import NAMED_AGENTS
from shkobba_agents.stored import load_networks
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS

CHECKED_POSITIONS = 2000

_TRUST = ":trust=true"


def export(spec: str, out: Path) -> None:
    """Write the export of `hard`, a run folder or a weights file, once it has passed its check."""
    networks = networks_to_export(spec)
    check_destination(out)
    metadata = _describe(networks)
    model = to_onnx(Policy(networks))
    model.producer_name, model.producer_version = "shkobba", version("shkobba")
    onnx.helper.set_model_props(model, metadata.entries())
    onnx.checker.check_model(model)

    graph = model.SerializeToString()
    check_graph(Runtime(graph).run, networks, sample_views(GreedyAgent(0), CHECKED_POSITIONS))
    files = {file.name: file.read_bytes() for file in TEMPLATE.iterdir()}
    files["bot.mjs"] = _with_settings(files["bot.mjs"], metadata)
    write_folder(out, files | {MODEL_FILE: graph})


def networks_to_export(spec: str) -> dict[int, Network]:
    name = spec.strip().removesuffix(_TRUST)
    if reason := _why_not(name):
        raise ShkobbaError(f'"{spec}" cannot be exported: {reason}.')
    return load_networks(weights_named(name), trust=spec.strip().endswith(_TRUST))


def _why_not(name: str) -> str | None:
    path, word = Path(name).expanduser(), name.lower()
    what_can = "Name hard, a run folder or a weights file"
    if word == "hard":
        return None
    if word in ("easy", "medium"):
        return f'every export plays it already. Export hard, and ask bot.mjs for level "{word}"'
    if word == "expert":
        return "its search needs the compiled engine. Export hard, or serve it with `shkobba bot`"
    if not name or word in NAMED_AGENTS or name.startswith(("py:", "cmd:")):
        return f"it has no network. {what_can}"
    if path.suffix == ".onnx" or (path / MODEL_FILE).exists():
        return f"it is an export already. {what_can}"
    if "=" in name.rpartition(":")[2] and not path.exists():
        return "an export holds the network alone, so leave the settings out"
    return None


def _describe(networks: Mapping[int, Network]) -> Metadata:
    def notes(network: Network) -> NetworkNotes:
        spec = network.spec
        return NetworkNotes(hidden=spec.hidden, goal=spec.goal, outcomes=network.outcomes.tolist())

    return Metadata(
        versions={
            "export": FORMAT_VERSION,
            "encoding": VERSIONS["encoding"],
            "features": networks[2].spec.features,
            "shkobba": version("shkobba"),
        },
        rules={option.name: list(option.values) for option in OPTIONS if option.original},
        two_players=notes(networks[2]),
        four_players=notes(networks[4]),
        easy=Handicap(**easy.keywords),
        medium=Handicap(**medium.keywords),
        hard=Search(worlds=WORLDS if hard.keywords["solver"] is True else 0),
    )


def _with_settings(module: bytes, metadata: Metadata) -> bytes:
    """JavaScript runtimes cannot read a model's metadata, so the numbers go into the module."""
    settings = json.dumps(metadata.model_dump(include={"easy", "medium", "hard"}), indent=2)
    return module.replace(b"SETTINGS = {}", f"SETTINGS = {settings}".encode())
