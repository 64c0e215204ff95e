"""Running a `policy.onnx` with onnxruntime, and the metadata by which it describes itself."""

import json
import operator
from typing import Annotated, Any

import numpy as np
import onnx
from numpy.typing import NDArray
from pydantic import BaseModel, Field, field_validator

from shkobba_agents.export.graph.facts import Facts, GraphOutputs, facts_of
from shkobba_agents.features.reading import READING
from shkobba_agents.models.on_observations.onnx_file import Session
from shkobba_agents.paths import MODEL_FILE
from shkobba_agents.payoffs import OUTCOMES, Goal, MatchOdds
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS

FORMAT_VERSION = 2
"""Of the graph's inputs, outputs and metadata. The encoding and the features are inside the graph.

In version 1 the input `rules` has exactly five columns, there is no output `hand_factors`, and
every model has a value for each move.
"""

_NO_CONCERN_OF_A_GRAPH = ("cut", "queen_is_eight")
"""A round without a cut is like one whose cut is unknown, and a graph's cards are numbers."""


class Handicap(BaseModel, extra="forbid"):
    """The settings of `Casual` that make a lower level of the first release."""

    forgets: float
    slack: float


class Search(BaseModel):
    worlds: int  # for the last deal of four players; with 0, the network plays it
    guesses: bool = False  # whether the output `hand_factors` weighs those worlds


class NetworkNotes(BaseModel):
    """What a solver outside the graph needs to play for the same goal as the network."""

    hidden: tuple[int, ...]  # of a per-move network; empty for any other model
    goal: Goal
    outcomes: list[list[float]]

    @field_validator("outcomes")
    @classmethod
    def _fit_a_payoff_table(cls, outcomes: list[list[float]]) -> list[list[float]]:
        if np.shape(outcomes) != OUTCOMES:
            raise ValueError("wrong shape")
        return outcomes

    def odds(self) -> MatchOdds | None:
        return MatchOdds(np.array(self.outcomes)) if self.goal == "match" else None


class Metadata(BaseModel):
    """Each field is one metadata entry of the model, as JSON."""

    versions: dict[str, int | str]
    rules: dict[str, list[int | bool]]  # the values that each may have, in the order of the input
    two_players: NetworkNotes
    four_players: NetworkNotes
    strengths: dict[str, Annotated[float, Field(ge=0, le=100)]] = {}  # of the levels, on the dial
    easy: Handicap | None = None  # Without strengths, these make the lower levels.
    medium: Handicap | None = None
    sensible: bool = False  # whether the graph plays as `Sensible`, and so its solver should
    hard: Search
    reads_history: bool = False  # whether it wants all the round's moves, not just this deal's

    def entries(self) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in self.model_dump().items()}


class Runtime:
    """An export's graph, of this format or an earlier one. Error messages call it `name`."""

    def __init__(self, model: onnx.ModelProto, name: str = MODEL_FILE) -> None:
        self.name = name
        self.metadata = _read_metadata(model, name)
        self._session = Session(model, name)
        self._outputs = GraphOutputs._fields[: -1 if _format_of(model) == 1 else None]

    def run(self, views: Records) -> GraphOutputs[NDArray[Any]]:
        facts = facts_of(views, whole_round=self.metadata.reads_history)
        known = len(self.metadata.rules)
        for option, column in zip(OPTIONS[known:], facts.rules.T[known:], strict=True):
            if option.name not in _NO_CONCERN_OF_A_GRAPH and (column != option.default).any():
                raise ShkobbaError(
                    f'{self.name} was exported before Shkobba had the rule "{option.name}", and '
                    "cannot play by it. Export its network again, with `shkobba export`."
                )
        return self.run_facts(facts._replace(rules=facts.rules[:, :known].copy()))

    def run_facts(self, facts: Facts[NDArray[np.int32]]) -> GraphOutputs[NDArray[Any]]:
        outputs = self._session.run(facts._asdict(), self._outputs)
        if len(outputs) < len(GraphOutputs._fields):
            outputs = [*outputs, np.ones((len(facts.turn), *READING), dtype=np.float32)]
        return GraphOutputs(*outputs)


def is_export(model: onnx.ModelProto) -> bool:
    """Whether `shkobba export` wrote this model, in any release."""
    return _format_of(model) is not None


def _format_of(model: onnx.ModelProto) -> int | None:
    entries = {entry.key: entry.value for entry in model.metadata_props}
    try:
        return operator.index(json.loads(entries["versions"])["export"])
    except (KeyError, TypeError, ValueError, RecursionError):
        return None


def _read_metadata(model: onnx.ModelProto, name: str) -> Metadata:
    if (version := _format_of(model) or 0) > FORMAT_VERSION:
        raise ShkobbaError(
            f"{name} has export version {version}, and this Shkobba reads up to "
            f"{FORMAT_VERSION}. Upgrade Shkobba."
        )
    ours = (entry for entry in model.metadata_props if entry.key in Metadata.model_fields)
    try:
        metadata = Metadata(**{entry.key: json.loads(entry.value) for entry in ours})
    except (ValueError, RecursionError):
        raise ShkobbaError(f"{name} is an ONNX model, but not one of Shkobba's exports.") from None
    if unknown := metadata.rules.keys() - {option.name for option in OPTIONS}:
        raise ShkobbaError(f'{name} knows the newer rule "{min(unknown)}". Upgrade Shkobba.')
    return metadata
