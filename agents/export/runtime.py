"""Running a `policy.onnx` with onnxruntime, and the metadata by which it describes itself."""

import json
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from pydantic import BaseModel, field_validator

from shkobba_agents.export.facts import Facts, GraphOutputs, facts_of
from shkobba_agents.paths import MODEL_FILE as MODEL_FILE
from shkobba_agents.payoffs import OUTCOMES, Goal, MatchOdds
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError

FORMAT_VERSION = 1
"""Of the graph's inputs and outputs. The encoding and the features are inside it."""


class Handicap(BaseModel, extra="forbid"):
    forgets: float
    slack: float


class Search(BaseModel):
    worlds: int  # for the last deal of four players; with 0, the network plays it


class NetworkNotes(BaseModel):
    hidden: tuple[int, ...]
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
    easy: Handicap
    medium: Handicap
    hard: Search

    def entries(self) -> dict[str, str]:
        return {key: json.dumps(value) for key, value in self.model_dump().items()}


class Runtime:
    """One model on one thread. It is loaded from bytes, so it can refer to no other file."""

    def __init__(self, model: bytes, name: str = MODEL_FILE) -> None:
        self._model, self.name = model, name
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        except Exception:  # onnxruntime's errors have no other base class.
            raise ShkobbaError(f"{name} is cut short or is not an ONNX model.") from None
        self.metadata = self._read_metadata()

    def run(self, views: Records) -> GraphOutputs[NDArray[Any]]:
        return self.run_facts(facts_of(views))

    def run_facts(self, facts: Facts[NDArray[np.int32]]) -> GraphOutputs[NDArray[Any]]:
        outputs: Any = self._session.run(GraphOutputs._fields, facts._asdict())
        return GraphOutputs(*outputs)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self.name)

    def _read_metadata(self) -> Metadata:
        entries = self._session.get_modelmeta().custom_metadata_map
        foreign = ShkobbaError(f"{self.name} is an ONNX model, but not one of Shkobba's exports.")
        try:
            version = json.loads(entries["versions"])["export"]
            if version <= FORMAT_VERSION:
                return Metadata(**{key: json.loads(entries[key]) for key in Metadata.model_fields})
        except (KeyError, TypeError, ValueError, RecursionError):
            raise foreign from None
        raise ShkobbaError(
            f"{self.name} has export version {version}, and this Shkobba reads up to "
            f"{FORMAT_VERSION}. Upgrade Shkobba."
        )
