"""The per-move network: one small function that scores every legal move on its own."""

from math import prod
from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict, Field
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates, take
from shkobba_agents.external.user_code import imported
from shkobba_agents.features.v0.hands import READING, is_readable, observations_to_move
from shkobba_agents.features.v0.moves import (
    FEATURES,
    NUM_FEATURES,
    NUM_TWO_PLAYER_FEATURES,
    feature_index,
    write_features,
)
from shkobba_agents.models.layers import in_bfloat16, perceptron
from shkobba_agents.payoffs import OUTCOMES, Goal, MatchOdds
from shkobba_env.encoding.observations import OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.records import Floats, Ints, Records

_ROWS_AT_ONCE = 1024
"""Larger batches are scored in pieces that stay in the CPU's cache."""

_MARGIN = feature_index("margin")

_MOST_LOG_FACTOR = 8.0

Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Field(max_length=32)]


class NetworkSpec(BaseModel):
    """All that it takes to rebuild a network, besides its weights."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    hidden: Widths
    reader: Widths = ()  # the layers that read the other hands, if there are any
    players: Literal[2, 4] = 2
    goal: Goal = "round"
    body: str | None = None  # the import path of a researcher's own module


class Network(nn.Module):
    """Maps the features of moves `(rows, NUM_FEATURES)` to their logits and values `(rows,)`.

    A value is the payoff that the moving side expects after the move. `outcomes` counts how the
    network's own rounds end, which gives the odds that it plays the match by.

    The features rest on a guess at the other hands. A `reader` corrects that guess first.
    """

    outcomes: Tensor
    low_precision = False
    """Whether to multiply in bfloat16, as training may. It is not stored."""

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__()
        self.spec = spec
        self.inputs = NUM_TWO_PLAYER_FEATURES if spec.players == 2 else NUM_FEATURES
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
        return logits, features[:, _MARGIN] + corrections

    def read(self, observations: Tensor) -> Tensor:
        """`(turns, *READING)`: how much likelier than guessed each seat is to hold each value.

        A seat that has played no card of this deal has given nothing away.
        """
        played = torch.unflatten(observations[:, OBSERVATION_SLICES["played"]], 1, READING)
        if self.reader is None:
            return torch.ones_like(played)
        log_factors = self._run(self.reader, observations).view_as(played)
        has_played = played.amax(2, keepdim=True) > 0
        return (has_played * log_factors.clamp(-_MOST_LOG_FACTOR, _MOST_LOG_FACTOR)).exp()

    @torch.inference_mode()
    def features(self, states: Records, candidates: Candidates) -> Floats:
        """`(rows, NUM_FEATURES)`. Only what the moving seat may know is read from the states."""
        reading = np.ones((len(states), *READING), dtype=np.float32)
        if self.reader is not None:
            readable = np.flatnonzero(is_readable(states))
            for start in range(0, len(readable), _ROWS_AT_ONCE):
                turns = readable[start : start + _ROWS_AT_ONCE]
                observations = torch.from_numpy(observations_to_move(take(states, turns)))
                reading[turns] = self.read(observations.to(self.outcomes.device)).cpu().numpy()
        return features_of(states, reading, candidates)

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
        return self.score(self.features(states, candidates))

    def odds(self) -> MatchOdds:
        return MatchOdds(self.outcomes.cpu().numpy())

    def _run(self, layers: nn.Module, rows: Tensor) -> Tensor:
        return in_bfloat16(layers, rows) if self.low_precision else layers(rows)


def features_of(states: Records, reading: Floats, candidates: Candidates) -> Floats:
    features = np.empty((len(candidates.moves), NUM_FEATURES), dtype=np.float32)
    _write_all(states, reading, *candidates, features.reshape(-1).view(FEATURES))
    return features


@kernel
def _write_all(
    states: Records, reading: Floats, starts: Ints, moves: Ints, features: Records
) -> None:
    for turn in range(len(states)):
        start, stop = starts[turn], starts[turn + 1]
        write_features(states[turn], reading[turn], moves[start:stop], features[start:stop])
