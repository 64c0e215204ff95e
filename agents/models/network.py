"""The per-move network: one small function that scores every legal move on its own."""

from math import prod

import numpy as np
import torch
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.external.user_code import imported
from shkobba_agents.features import feature_set
from shkobba_agents.features.reading import MOST_LOG_FACTOR, READING, read_hands
from shkobba_agents.models.description import NetworkSpec as NetworkSpec
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.layers import in_bfloat16, perceptron
from shkobba_agents.models.model import Model
from shkobba_agents.payoffs import OUTCOMES, MatchOdds
from shkobba_env.encoding.observations import OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.engine.records import Floats, Records

_ROWS_AT_ONCE = 1024
"""Larger batches are scored in pieces that stay in the CPU's cache."""


class Network(nn.Module, Model):
    """Maps the features of moves `(rows, features)` to their logits and values `(rows,)`.

    A value is the payoff that the moving side expects after the move. `outcomes` counts how the
    network's own rounds end, which gives the odds that it plays the match by.

    The features rest on a guess at the other hands. A `reader` corrects that guess first.
    """

    outcomes: Tensor
    low_precision = False
    """Whether to multiply in bfloat16, as training may. It is not stored."""

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__()
        self.spec, self.goal = spec, spec.goal
        self.inputs = feature_set(spec.features).inputs(spec.players)
        self._margin = feature_set(spec.features).index("margin")
        build = imported(spec.body, "network body") if spec.body else perceptron
        with torch.random.fork_rng(devices=[]):  # Leaves torch's global generator as it was.
            torch.default_generator.manual_seed(seed)
            self.body = build(self.inputs, spec.hidden)
            self.reader = (
                perceptron(OBSERVATION_SIZE, spec.reader, prod(READING)) if spec.reader else None
            )
        self.register_buffer("outcomes", torch.zeros(OUTCOMES))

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

    @torch.inference_mode()
    def features(self, states: Records, candidates: Candidates) -> Floats:
        """`(rows, features)`. Only what the moving seat may know is read from the states."""
        reading = read_hands(states, None if self.reader is None else self._read_arrays)
        return feature_set(self.spec.features).compute(states, reading, candidates)

    @torch.inference_mode()
    def score(self, features: Floats) -> tuple[Floats, Floats]:
        """`forward` for numpy arrays."""
        logits, values = np.empty((2, len(features)), dtype=np.float32)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores = self(torch.from_numpy(features[rows]).to(self.outcomes.device))
            logits[rows], values[rows] = (score.cpu().numpy() for score in scores)
        return logits, values

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        return self.score(self.features(states, candidates))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes.cpu().numpy())

    def frozen(self) -> Model:
        """A model that plays as this network does now: a quicker copy, if the layers are ours."""
        if self.spec.body:
            return self
        tensors = {name: each.cpu().numpy() for name, each in self.state_dict().items()}
        return FrozenNetwork(self.spec, tensors)

    def _read_arrays(self, observations: Floats) -> Floats:
        assert self.reader is not None
        return (
            self._run(self.reader, torch.from_numpy(observations).to(self.outcomes.device))
            .cpu()
            .numpy()
        )

    def _run(self, layers: nn.Module, rows: Tensor) -> Tensor:
        return in_bfloat16(layers, rows) if self.low_precision else layers(rows)
