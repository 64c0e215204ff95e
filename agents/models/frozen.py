"""The per-move network for play: the twin of `network.py` that needs no torch and cannot learn."""

from collections.abc import Mapping
from itertools import pairwise
from math import prod

import numpy as np

from shkobba_agents.candidates import Candidates
from shkobba_agents.features import feature_set
from shkobba_agents.features.reading import READING, read_hands
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.model import Model
from shkobba_agents.models.perceptron import Perceptron
from shkobba_agents.payoffs import MatchOdds
from shkobba_env.encoding.observations import OBSERVATION_SIZE
from shkobba_env.engine.records import Floats, Records
from shkobba_env.outcomes import OUTCOMES

_TURNS_AT_ONCE = 512
"""Larger batches go in pieces whose features stay in the processor's cache."""


def tensor_shapes(spec: NetworkSpec) -> dict[str, tuple[int, ...]]:
    """The tensors that the built-in network has, by the names that torch gives them."""
    widths = {"body": (feature_set(spec.features).inputs(spec.players), *spec.hidden, 2)}
    if spec.reader:
        widths["reader"] = (OBSERVATION_SIZE, *spec.reader, prod(READING))
    shapes: dict[str, tuple[int, ...]] = {"outcomes": OUTCOMES}
    for part, sizes in widths.items():
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            name = f"{part}.{2 * layer}"  # The ReLUs have the odd numbers.
            shapes |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return shapes


class FrozenNetwork(Model):
    """Made from a copy of the tensors that `tensor_shapes` lists."""

    def __init__(self, spec: NetworkSpec, tensors: Mapping[str, Floats]) -> None:
        def perceptron(part: str, hidden: tuple[int, ...]) -> Perceptron:
            names = (f"{part}.{2 * layer}" for layer in range(len(hidden) + 1))
            return Perceptron([(tensors[f"{n}.weight"], tensors[f"{n}.bias"]) for n in names])

        self.spec, self.goal = spec, spec.goal
        self.tensors = {name: np.array(tensor) for name, tensor in tensors.items()}
        self.outcomes = self.tensors["outcomes"]
        self._body = perceptron("body", spec.hidden)
        self._reader = perceptron("reader", spec.reader) if spec.reader else None

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        logits, values = np.empty((2, len(candidates.moves)), dtype=np.float32)
        for start in range(0, len(states), _TURNS_AT_ONCE):
            some = states[start : start + _TURNS_AT_ONCE]
            starts = candidates.starts[start : start + len(some) + 1]
            rows = slice(starts[0], starts[-1])
            moves = Candidates(starts - starts[0], candidates.moves[rows])
            logits[rows], values[rows] = self.score(self.encode(some, moves))
        return self.spec.judgement(logits, values)

    def encode(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> Inputs:
        """Each move's features. Only what the moving seat may know is read from the states."""
        reading = read_hands(states, self._reader)
        features = feature_set(self.spec.features).compute(states, reading, candidates)
        return Inputs(candidates, {}, {"features": features})

    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        """The logits and the values of the moves that have these features."""
        features = inputs.by_move["features"]
        scores, margin = self._body(features), feature_set(self.spec.features).index("margin")
        return scores[:, 0], scores[:, 1] + features[:, margin]

    def guess_hands(self, states: Records) -> Floats:
        return feature_set(self.spec.features).guess(states, read_hands(states, self._reader))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes)
