"""The per-move network: one small function that scores every legal move on its own."""

from math import prod

import torch
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.features import feature_set
from shkobba_agents.features.reading import MOST_LOG_FACTOR, READING, read_hands
from shkobba_agents.importing.user_code import imported
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.layers import in_bfloat16, perceptron
from shkobba_agents.models.trainable import Trainable, blamed, seeded
from shkobba_env.encoding.observations import OBSERVATION_SIZE, OBSERVATION_SLICES
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError


class Network(Trainable):
    """Maps the features of moves `(rows, features)` to their logits and values `(rows,)`.

    A value is the payoff that the moving side expects after the move. The features rest on a guess
    at the other hands, which a `reader` corrects first, if there is one.
    """

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__(spec)
        self.inputs = feature_set(spec.features).inputs(spec.players)
        self._margin = feature_set(spec.features).index("margin")
        # It is imported before the seeding, which a `manual_seed` in its file would undo.
        build = imported(spec.body, "network body") if spec.body else perceptron
        with seeded(seed):
            with blamed(f'the body "{spec.body}"', "could not be built from (inputs, hidden)"):
                self.body: nn.Module = build(self.inputs, spec.hidden)
            self.reader = (
                perceptron(OBSERVATION_SIZE, spec.reader, prod(READING)) if spec.reader else None
            )
            self.finish_building()
            if spec.body:
                self._try_body()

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

    def frozen(self) -> FrozenNetwork | Trainable:
        if self.spec.body:  # Only the built-in layers have a twin in compiled code.
            return self
        tensors = {name: each.cpu().numpy() for name, each in self.state_dict().items()}
        return FrozenNetwork(self.spec, tensors)

    def _reading(self, states: Records) -> Floats:
        return read_hands(states, None if self.reader is None else self._read_arrays)

    @torch.no_grad()
    def _read_arrays(self, observations: Floats) -> Floats:
        assert self.reader is not None
        return self._run(self.reader, self.tensor(observations)).cpu().numpy()

    def _run(self, layers: nn.Module, rows: Tensor) -> Tensor:
        return in_bfloat16(layers, rows) if self.low_precision else layers(rows)

    def _try_body(self) -> None:
        """This first call also makes whatever the body builds on demand."""
        with torch.no_grad(), blamed('"network.body"', "failed"):
            outputs = self.body(torch.zeros(3, self.inputs))
        given = tuple(outputs.shape) if isinstance(outputs, Tensor) else type(outputs).__name__
        if given != (3, 2):
            raise ShkobbaError(
                '"network.body" must give a logit and a value for each row: for 3 rows, the shape '
                f"(3, 2), not {given}."
            )
        if not outputs.isfinite().all():
            raise ShkobbaError('"network.body" gave a number that is not finite.')
