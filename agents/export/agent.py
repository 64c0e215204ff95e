"""An export as an agent. It needs onnxruntime, but not torch."""

from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent, SearchAgent
from shkobba_agents.candidates import Assessment, list_candidates, states_of
from shkobba_agents.export.facts import moves_of
from shkobba_agents.export.runtime import MODEL_FILE, Runtime
from shkobba_agents.search.solver import Solving
from shkobba_agents.wrappers.handicaps import Casual
from shkobba_agents.wrappers.split import SplitAgent, with_solver
from shkobba_env.engine.records import Records, Seeds
from shkobba_env.errors import ShkobbaError, attempt

_VIEWS_AT_ONCE = 64
"""Larger batches run in pieces that stay in the CPU's cache."""


class GraphAgent(SearchAgent):
    """Plays the graph's likeliest move."""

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


def exported_agent(
    path: Path,
    seed: int | None = None,
    *,
    level: Literal["easy", "medium", "hard"] = "hard",
    solver: Solving | None = None,
) -> Agent:
    """The agent for an export's folder or its model. It plays as that level of `bot.mjs` does."""
    file = path / MODEL_FILE if path.is_dir() else path
    with attempt(f"read {file}"):
        runtime = Runtime(file.read_bytes(), str(file))
    notes = runtime.metadata

    graph = GraphAgent(runtime)
    agent: Agent = graph
    if level != "hard":
        handicap = notes.easy if level == "easy" else notes.medium
        agent = Casual(graph, handicap.forgets, handicap.slack)
    if solver is None:
        solver = level == "hard" and (notes.hard.worlds > 0 or "exact")
    if solver:
        agent = SplitAgent(
            with_solver(agent, solver, notes.two_players.odds()),
            with_solver(agent, solver, notes.four_players.odds()),
            _has_four_players,
        )
    agent.reseed(seed)
    return agent


def _has_four_players(views: Records) -> NDArray[np.bool_]:
    return views["state"]["rules"]["players"] == 4
