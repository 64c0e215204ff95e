"""The per-move network: one small function that scores every legal move on its own."""

from math import prod

import numpy as np
import torch
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.features import feature_set
from shkobba_agents.features.reading import MOST_LOG_FACTOR, READING, read_hands
from shkobba_agents.importing.user_code import imported
from shkobba_agents.models.description import NetworkSpec as NetworkSpec
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.inputs import Inputs, KeptInputs
from shkobba_agents.models.layers import in_bfloat16, perceptron
from shkobba_agents.models.model import Model
from shkobba_agents.models.trainable import Trainable, blamed, seeded
from shkobba_env.encoding.observations import OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.engine.records import Floats, Records

_ROWS_AT_ONCE = 1024
"""Larger batches are scored in pieces that stay in the CPU's cache."""


class Network(Trainable):
    """Maps the features of moves `(rows, features)` to their logits and values `(rows,)`.

    A value is the payoff that the moving side expects after the move. The features rest on a guess
    at the other hands, which a `reader` corrects first, if there is one.
    """

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__(spec)
        self.inputs = feature_set(spec.features).inputs(spec.players)
        self._margin = feature_set(spec.features).index("margin")
        with seeded(seed):
            self.body = (
                _own_body(spec.body, self.inputs, spec.hidden)
                if spec.body
                else perceptron(self.inputs, spec.hidden)
            )
            self.reader = (
                perceptron(OBSERVATION_SIZE, spec.reader, prod(READING)) if spec.reader else None
            )
        self.eval()

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits, corrections = self._run(self.body, features[:, : self.inputs]).unbind(dim=1)
        return logits, features[:, self._margin] + corrections

    def read(self, observations: Tensor) -> Tensor:
        """`(turns, *READING)`: how much likelier than guessed each seat is to hold each value.

        A seat that has played no card of this deal has given nothing away.
        """
        played = torch.unflatten(observations[:, OBSERVATION_SLICES["played"]], 1, READING)
        if self.reader is None:
            return torch.ones_like(played)
        log_factors = self._run(self.reader, observations).view_as(played)
        has_played = played.amax(2, keepdim=True) > 0
        return (has_played * log_factors.clamp(-MOST_LOG_FACTOR, MOST_LOG_FACTOR)).exp()

    def features(self, states: Records, candidates: Candidates) -> Floats:
        """`(rows, features)`. Only what the moving seat may know is read from the states."""
        return feature_set(self.spec.features).compute(states, self._reading(states), candidates)

    def guess_hands(self, states: Records) -> Floats:
        return feature_set(self.spec.features).guess(states, self._reading(states))

    def encode(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> Inputs:
        return Inputs(candidates, {}, {"features": self.features(states, candidates)})

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        return self(self.tensor(inputs.by_move["features"]).float())

    @torch.inference_mode()
    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        features = inputs.by_move["features"]
        logits, values = np.empty((2, len(features)), dtype=np.float32)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores = self(self.tensor(features[rows]))
            logits[rows], values[rows] = (score.cpu().numpy() for score in scores)
        return logits, values

    def frozen(self, kept: KeptInputs | None = None) -> Model:
        if self.spec.body:  # Only the built-in layers have a twin in compiled code.
            return super().frozen(kept)
        tensors = {name: each.cpu().numpy() for name, each in self.state_dict().items()}
        if kept is None:
            return FrozenNetwork(self.spec, tensors)
        return _KeepingFeatures(self.spec, tensors, kept)

    def _reading(self, states: Records) -> Floats:
        return read_hands(states, None if self.reader is None else self._read_arrays)

    @torch.inference_mode()
    def _read_arrays(self, observations: Floats) -> Floats:
        assert self.reader is not None
        return self._run(self.reader, self.tensor(observations)).cpu().numpy()

    def _run(self, layers: nn.Module, rows: Tensor) -> Tensor:
        return in_bfloat16(layers, rows) if self.low_precision else layers(rows)


def _own_body(import_path: str, inputs: int, hidden: tuple[int, ...]) -> nn.Module:
    build = imported(import_path, "network body")
    with blamed(f'the body "{import_path}"', "could not be built from (inputs, hidden)"):
        return build(inputs, hidden)


class _KeepingFeatures(FrozenNetwork):
    """The frozen twin, which also keeps the columns that it reads of each batch's features."""

    def __init__(self, spec: NetworkSpec, tensors: dict[str, Floats], kept: KeptInputs) -> None:
        super().__init__(spec, tensors)
        self._kept, self._inputs = kept, feature_set(spec.features).inputs(spec.players)

    def features(self, states: Records, candidates: Candidates) -> Floats:
        features = super().features(states, candidates)
        self._kept.append(Inputs(candidates, {}, {"features": features[:, : self._inputs]}))
        return features
