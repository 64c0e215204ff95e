"""The per-move network: one small function that scores every legal move on its own."""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.features import (
    FEATURES,
    NUM_FEATURES,
    NUM_TWO_PLAYER_FEATURES,
    feature_index,
    write_features,
)
from shkobba_agents.own_code import imported
from shkobba_agents.payoffs import OUTCOMES, Goal, MatchOdds
from shkobba_env.compiler import kernel
from shkobba_env.records import Floats, Ints, Records

_ROWS_AT_ONCE = 1024
"""Larger batches are scored in pieces that stay in the CPU's cache."""

_MARGIN = feature_index("margin")


class NetworkSpec(BaseModel):
    """All that it takes to rebuild a network, besides its weights."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Field(max_length=32)]
    players: Literal[2, 4] = 2
    goal: Goal = "round"
    body: str | None = None  # the import path of a researcher's own module


class Network(nn.Module):
    """Maps the features of moves `(rows, NUM_FEATURES)` to their logits and values `(rows,)`.

    A value is the payoff that the moving side expects after the move. `outcomes` counts how the
    network's own rounds end, which gives the odds that it plays the match by.
    """

    outcomes: Tensor

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__()
        self.spec = spec
        self.inputs = NUM_TWO_PLAYER_FEATURES if spec.players == 2 else NUM_FEATURES
        build = imported(spec.body, "network body") if spec.body else _perceptron
        with torch.random.fork_rng(devices=[]):  # Leaves torch's global generator as it was.
            torch.default_generator.manual_seed(seed)
            self.body = build(self.inputs, spec.hidden)
        self.register_buffer("outcomes", torch.zeros(OUTCOMES))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits, corrections = self.body(features[:, : self.inputs]).unbind(dim=1)
        return logits, features[:, _MARGIN] + corrections

    @torch.inference_mode()
    def score(self, features: Floats) -> tuple[Floats, Floats]:
        """`forward` for numpy arrays."""
        logits, values = np.empty((2, len(features)), dtype=np.float32)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            scores = self(torch.from_numpy(features[rows]).to(self.outcomes.device))
            logits[rows], values[rows] = (score.cpu().numpy() for score in scores)
        return logits, values

    def judge(self, states: Records, candidates: Candidates) -> tuple[Floats, Floats]:
        """The logit and the value of every candidate move."""
        return self.score(features_of(states, candidates))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes.cpu().numpy())


def features_of(states: Records, candidates: Candidates) -> Floats:
    """`(rows, NUM_FEATURES)`. Only what the moving seat may know is read from the states."""
    features = np.empty((len(candidates.moves), NUM_FEATURES), dtype=np.float32)
    _write_all(states, candidates.starts, candidates.moves, features.reshape(-1).view(FEATURES))
    return features


@kernel
def _write_all(states: Records, starts: Ints, moves: Ints, features: Records) -> None:
    for turn in range(len(states)):
        start, stop = starts[turn], starts[turn + 1]
        write_features(states[turn], moves[start:stop], features[start:stop])


def _perceptron(inputs: int, hidden: tuple[int, ...]) -> nn.Module:
    sizes = (inputs, *hidden)
    layers: list[nn.Module] = []
    for before, after in pairwise(sizes):
        layer = nn.Linear(before, after)
        nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
        nn.init.zeros_(layer.bias)
        layers += [layer, nn.ReLU(inplace=True)]
    head = nn.Linear(sizes[-1], 2)
    nn.init.normal_(head.weight, std=0.01)
    nn.init.zeros_(head.bias)
    return nn.Sequential(*layers, head)
