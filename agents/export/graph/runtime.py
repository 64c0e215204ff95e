"""Running a `policy.onnx` with onnxruntime."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from shkobba_agents.export.graph.facts import Facts, GraphOutputs, Views, facts_of
from shkobba_agents.export.metadata import Metadata
from shkobba_agents.features.reading import READING
from shkobba_agents.models.on_observations.onnx_file import Session
from shkobba_agents.paths import MODEL_FILE
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import OPTIONS

_IGNORED_RULES = ("cut", "queen_is_eight")
"""A round without a cut is like one whose cut is unknown, and a graph's cards are numbers."""


class Runtime:
    """An export's graph. Error messages call it `name`.

    One of version 1 takes only the first five rules, and has no output `hand_factors`.
    """

    def __init__(self, model: onnx.ModelProto, name: str = MODEL_FILE) -> None:
        self.name = name
        self.metadata = Metadata.of(model, name)
        self._session = Session(model, name)
        self._outputs = GraphOutputs._fields[
            : -1 if self.metadata.versions["export"] == 1 else None
        ]

    def run(self, views: Views) -> GraphOutputs[NDArray[Any]]:
        facts = facts_of(views, whole_round=self.metadata.reads_history)
        known = len(self.metadata.rules)
        for option, column in zip(OPTIONS[known:], facts.rules.T[known:], strict=True):
            if option.name not in _IGNORED_RULES and (column != option.default).any():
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
