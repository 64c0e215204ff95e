"""An export or another ONNX file as an agent. It needs onnxruntime, but not torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.export.graph.facts import moves_of
from shkobba_agents.export.graph.runtime import Runtime, is_export
from shkobba_agents.models.on_observations.onnx_file import OnnxModel, read_model
from shkobba_agents.paths import MODEL_FILE
from shkobba_agents.search.solver import WORLDS, Solving
from shkobba_agents.settings import make_agent
from shkobba_agents.stored import stored_agent
from shkobba_agents.wrappers.dial import FULL_STRENGTH, Dial, Strength
from shkobba_agents.wrappers.handicaps import Casual
from shkobba_agents.wrappers.split import SplitAgent, with_solver
from shkobba_env.engine.records import Floats, Records, Seeds
from shkobba_env.errors import ShkobbaError

_VIEWS_AT_ONCE = 64
"""Larger batches run in pieces that stay in the CPU's cache."""


class GraphAgent(SearchAgent):
    """Plays the move to which an export's graph gives the highest probability."""

    def __init__(self, runtime: Runtime, seed: int | None = None) -> None:
        super().__init__(seed)
        self._runtime = runtime

    def search(self, views: Records, seeds: Seeds) -> Assessment:
        candidates = list_candidates(states_of(views))
        probabilities, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        for start in range(0, len(views), _VIEWS_AT_ONCE):
            stop = min(start + _VIEWS_AT_ONCE, len(views))
            outputs = self._runtime.run(views[start:stop])
            rows = slice(candidates.starts[start], candidates.starts[stop])
            listed = moves_of(outputs.legal_card, outputs.legal_taken)
            if not np.array_equal(listed, candidates.moves[rows]):
                raise ShkobbaError(f"{self._runtime.name} lists other moves than the legal ones.")
            probabilities[rows], values[rows] = outputs.legal_probability, outputs.legal_value
        return Assessment(candidates, probabilities, values)

    def guess(self, views: Records) -> Floats:
        """The graph's guess at the other hands, for the solver."""
        return self._runtime.run(views).hand_factors


def onnx_agent(path: Path, name: str, settings: Mapping[str, str], seed: int | None) -> Agent:
    """The agent for a spec that names an export, or an ONNX file from observations to logits."""
    file = path / MODEL_FILE if path.is_dir() else path
    model = read_model(file)
    if is_export(model):
        return make_agent(exported_agent, name, settings, seed, Runtime(model, str(file)))
    return make_agent(stored_agent, name, settings, seed, OnnxModel(model, str(file)))


def exported_agent(
    runtime: Runtime,
    seed: int | None = None,
    *,
    level: Literal["easy", "medium", "hard"] = "hard",
    strength: Strength | None = None,
    solver: Solving | None = None,
) -> Agent:
    """The agent for an export. It plays as `bot.mjs` does at that level or strength."""
    notes = runtime.metadata
    graph = GraphAgent(runtime)
    if strength is not None and level != "hard":
        raise ShkobbaError(f"{runtime.name}: give a level or a strength, not both.")
    handicap = None if notes.strengths else {"easy": notes.easy, "medium": notes.medium}.get(level)
    agent: Agent = Casual(graph, handicap.forgets, handicap.slack) if handicap else graph
    if solver is None:
        solver = not handicap and (notes.hard.worlds > 0 or "exact")
    if solver:
        worlds, guess = notes.hard.worlds or WORLDS, graph.guess if notes.hard.guesses else None
        agent = SplitAgent(
            with_solver(agent, solver, notes.two_players.odds(), notes.sensible),
            with_solver(agent, solver, notes.four_players.odds(), notes.sensible, worlds, guess),
            _has_four_players,
        )
    if strength is None:
        strength = notes.strengths.get(level, FULL_STRENGTH)
    if strength != FULL_STRENGTH:
        agent = Dial(agent, strength)
    agent.reseed(seed)
    return agent


def _has_four_players(views: Records) -> NDArray[np.bool_]:
    return views["state"]["rules"]["players"] == 4
