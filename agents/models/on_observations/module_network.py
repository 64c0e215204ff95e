"""A torch module on the environments' observations, as a network that training can improve."""

import inspect
from difflib import get_close_matches
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from shkobba_agents.candidates import Candidates
from shkobba_agents.importing.user_code import imported
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.inputs import Inputs
from shkobba_agents.models.on_observations.model import (
    check_finite,
    check_shapes,
    observe_turns,
    trial_turns,
)
from shkobba_agents.models.trainable import Trainable, blamed, seeded
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.engine.records import Floats, Records
from shkobba_env.errors import ShkobbaError

_TRIAL_TURNS = 5


class ModuleNetwork(Trainable):
    """Wraps the module that `spec.model` names, built with `spec.options`.

    The module maps observations `(turns, OBSERVATION_SIZE)` to logits `(turns, NUM_ACTIONS)` and
    values `(turns,)`. Its `forward` also gets `history`, `(turns, 36)`, if it has such a parameter.
    If it has a method `score_actions(observation, turns, actions)`, that is called instead, for
    the logits `(rows,)` of the legal actions alone, and the values.
    """

    critic = "turns"

    def __init__(self, spec: NetworkSpec, seed: int = 0) -> None:
        super().__init__(spec)
        assert spec.model is not None
        self.name = f'the model "{spec.model}"'
        # It is imported before the seeding, which a `manual_seed` in its file would undo.
        build = imported(spec.model, "model")
        with seeded(seed):
            self.module = self._built(build, spec.options)
            self.reads_history = "history" in inspect.signature(self.module.forward).parameters
            self.finish_building()
            with torch.no_grad():  # This makes whatever the module builds on demand.
                self(*self._tensors(self.encode(*trial_turns(_TRIAL_TURNS)))[:2])

    def forward(self, observation: Tensor, history: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """The module's logits for all the actions and its values, with their shapes checked."""
        turns = len(observation)
        return self._call(self.module, (observation,), history, (turns, NUM_ACTIONS))

    def encode(
        self, states: Records, candidates: Candidates, histories: Records | None = None
    ) -> Inputs:
        by_turn: dict[str, Any] = {"observations": observe_turns(states)}
        if self.reads_history:
            assert histories is not None
            by_turn["histories"] = encode_histories(histories).astype(np.int16)
        actions = candidates.actions(np.arange(len(candidates.moves)))
        return Inputs(candidates, by_turn, {"actions": actions})

    def outputs(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        observation, history, turns, actions = self._tensors(inputs)
        if score_actions := getattr(self.module, "score_actions", None):
            arguments = observation, turns, actions
            logits, values = self._call(score_actions, arguments, history, (len(actions),))
        else:
            by_action, values = self(observation, history)
            logits = by_action[turns, actions]
        return logits, values.index_select(0, turns)

    def score(self, inputs: Inputs) -> tuple[Floats, Floats]:
        logits, values = super().score(inputs)
        check_finite(self.name, logits, values)
        return logits, values

    def check(self) -> None:
        """Try the module on some turns, and raise if it could not be trained, saved or exported."""
        inputs = self.encode(*trial_turns(_TRIAL_TURNS))
        observation, history, turns, actions = self._tensors(inputs)
        with torch.no_grad():
            by_action, by_turn = self(observation, history)
        scores = torch.from_numpy(np.stack(self.score(inputs)))
        in_full = torch.stack([by_action[turns, actions], by_turn[turns]])
        if hasattr(self.module, "score_actions") and not scores.allclose(in_full, 1e-3, 1e-4):
            raise ShkobbaError(
                f"{self.name} must give the same from score_actions as from forward."
            )

        learnt = {each.dtype for each in self.parameters() if each.requires_grad}
        if learnt != {torch.float32}:
            found = ", ".join(sorted(map(str, learnt))) or "none"
            raise ShkobbaError(f"{self.name} must have float32 parameters to train, not {found}.")
        if not all(isinstance(each, Tensor) for each in self.state_dict().values()):
            raise ShkobbaError(f"{self.name} must have only tensors in its state_dict.")
        if not self.outputs(inputs)[0].requires_grad:
            raise ShkobbaError(f"the logits of {self.name} do not depend on its parameters.")

    def _tensors(self, inputs: Inputs) -> tuple[Tensor, Tensor | None, Tensor, Tensor]:
        """The observations and histories, then each candidate's turn and action."""
        histories = inputs.by_turn.get("histories")
        return (
            self.tensor(inputs.by_turn["observations"]).float(),
            None if histories is None else self.tensor(histories).long(),
            self.tensor(inputs.candidates.turns),
            self.tensor(inputs.by_move["actions"]),
        )

    def _call(
        self,
        function: Any,
        arguments: tuple[Tensor, ...],
        history: Tensor | None,
        logits_shape: tuple[int, ...],
    ) -> tuple[Tensor, Tensor]:
        with blamed(self.name, "failed"):
            result = function(*arguments, **({"history": history} if self.reads_history else {}))
        is_pair = isinstance(result, tuple | list) and len(result) == 2
        if not is_pair or not all(isinstance(each, Tensor) for each in result):
            raise ShkobbaError(
                f"{self.name} must return two tensors, the logits and the value, "
                f"not a {type(result).__name__}."
            )
        (logits, values), turns = result, len(arguments[0])
        check_shapes(self.name, logits, values, turns, logits_shape)
        return logits.float(), values.reshape(turns).float()

    def _built(self, build: Any, options: dict[str, Any]) -> nn.Module:
        if isinstance(build, nn.Module) or not callable(build):
            raise ShkobbaError(
                f"{self.name} must be a class or a function that makes a torch.nn.Module."
            )
        self._check_option_names(build, options)
        with blamed(self.name, 'could not be built with its "network.options"'):
            module = build(**options)
        if not isinstance(module, nn.Module):
            raise ShkobbaError(
                f"{self.name} made a {type(module).__name__}, not a torch.nn.Module."
            )
        return module

    def _check_option_names(self, build: Any, options: dict[str, Any]) -> None:
        with blamed(self.name, "could not be built"):
            parameters = inspect.signature(build).parameters
        if any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
            return
        for key in options:
            if key not in parameters:
                nearest = get_close_matches(key, parameters, n=1, cutoff=0)
                hint = f'Did you mean "{nearest[0]}"?' if nearest else "It takes no options."
                raise ShkobbaError(f'{self.name} does not take "network.options.{key}". {hint}')
