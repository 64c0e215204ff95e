"""Models that take the environments' own observations, and score every action at once."""

from abc import abstractmethod
from typing import Any

import numpy as np

from shkobba_agents.candidates import Candidates
from shkobba_agents.features.reading import observations_to_move
from shkobba_agents.models.model import Critic, Model
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.encoding.observations import OBSERVATION_SLICES, SCORE_SCALE
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

_TURNS_AT_ONCE = 1024


class ObservationModel(Model):
    """A subclass implements `run`. This picks the legal moves' logits out, and checks them."""

    critic: Critic = "turns"
    name = "the model"
    """What error messages call it."""

    @abstractmethod
    def run(self, observations: Floats, histories: Ints | None) -> tuple[Any, Any]:
        """The logits `(turns, NUM_ACTIONS)` and the values `(turns,)`, or None for the values."""

    def judge(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> tuple[Floats, Floats]:
        actions, turns = candidates.actions(np.arange(len(candidates.moves))), candidates.turns
        logits, values = np.full((2, len(actions)), np.nan, dtype=np.float32)
        for start in range(0, len(states), _TURNS_AT_ONCE):
            stop = min(start + _TURNS_AT_ONCE, len(states))
            moves = None if histories is None else encode_histories(histories[start:stop])
            by_action, by_turn = self.run(observe_turns(states[start:stop]), moves)
            self.check_shapes(by_action, by_turn, stop - start)
            rows = slice(candidates.starts[start], candidates.starts[stop])
            logits[rows] = by_action[turns[rows] - start, actions[rows]]
            if by_turn is not None:
                values[rows] = by_turn.reshape(-1)[turns[rows] - start]
        if not np.isfinite(logits).all():
            raise ShkobbaError(f"{self.name} gave a legal action a logit that is not finite.")
        if self.critic != "none" and not np.isfinite(values).all():
            raise ShkobbaError(f"{self.name} gave a value that is not a finite number.")
        return logits, values

    def check_shapes(self, logits: Any, values: Any, turns: int) -> None:
        """Raise unless these arrays or tensors are the outputs for so many turns."""
        if (shape := tuple(logits.shape)) != (turns, NUM_ACTIONS):
            raise ShkobbaError(
                f"{self.name} must give a logit for every action: for {turns} observations, "
                f"the shape ({turns}, {NUM_ACTIONS}), not {shape}."
            )
        if values is not None and (shape := tuple(values.shape)) not in ((turns,), (turns, 1)):
            raise ShkobbaError(
                f"{self.name} must give one value for each observation: for {turns} of them, "
                f"the shape ({turns},), not {shape}."
            )


def observe_turns(states: Records) -> Floats:
    """The observations of the seats to move, `(turns, OBSERVATION_SIZE)`.

    A round that is played for its margin looks as it does in an environment of single rounds: like
    the first of a match to the default target.
    """
    observations = observations_to_move(states)
    for_the_round = states["rules"]["target"] == ROUND_ONLY
    observations[for_the_round, OBSERVATION_SLICES["target"]] = Rules.target / SCORE_SCALE
    return observations
