"""The twins of `Model.judge` inside the graph: a logit and a value for each legal action."""

from collections.abc import Sequence
from copy import deepcopy
from math import prod
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.export.graph.cards import Parts, parts_of
from shkobba_agents.export.graph.conversion import convert_users_code
from shkobba_agents.export.graph.embedding import Embedded
from shkobba_agents.export.graph.features.hands import passed_factors
from shkobba_agents.export.graph.features.lookahead import lookahead_features
from shkobba_agents.export.graph.features.position import Moves, position_features
from shkobba_agents.export.graph.observations import histories_of
from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.features.reading import READING
from shkobba_agents.loading.exports.facts import Facts
from shkobba_agents.models.frozen import FrozenNetwork
from shkobba_agents.models.model import Model
from shkobba_agents.models.network import Network
from shkobba_agents.models.on_observations.foreign import FunctionModel
from shkobba_agents.models.on_observations.model import observe_turns
from shkobba_agents.models.on_observations.module_network import ModuleNetwork
from shkobba_agents.models.on_observations.onnx_file import OUTPUTS, OnnxModel
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env.encoding.actions import NUM_ACTIONS
from shkobba_env.encoding.histories import encode_histories
from shkobba_env.encoding.observations import SCORE_SCALE
from shkobba_env.engine.records import Records
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import Rules

TWINS = {
    "position": position_features,
    "lookahead": lookahead_features,
}
"""The blocks of features that a graph can compute."""


class Prepared(NamedTuple):
    """What the graph has worked out for a batch of views by the time that it asks a model."""

    facts: Facts[Tensor]
    rules: Parts  # each (views, 1)
    observations: Tensor  # (views, OBSERVATION_SIZE)
    views: Tensor  # (legal,): the view of each legal action
    actions: Tensor  # (legal,)


class Models(nn.Module):
    """The twin of one model, or of those for two and for four players.

    A user's code is converted here, by running it on the `examples`, which are view records.
    """

    def __init__(self, models: Sequence[Model], examples: Records) -> None:
        super().__init__()
        self.twins: Any = nn.ModuleList(
            OnObservations(_as_onnx(model, examples))
            if isinstance(model, OnnxModel | FunctionModel | ModuleNetwork)
            else OnFeatures(_as_network(model, examples))
            for model in models
        )

    def forward(self, batch: Prepared) -> tuple[Tensor, Tensor]:
        """Every model scores every row, because a branch would shut some runtimes out."""
        rules = {name: each.index_select(0, batch.views) for name, each in batch.rules.items()}
        readings = [twin.read(batch.observations) for twin in self.twins]
        reading = _by_players(readings, batch.rules["players"][..., None])
        seen, reading = (
            each.index_select(0, batch.views) for each in (batch.observations, reading)
        )
        moves = Moves.of(seen, reading, batch.actions, rules)
        names = dict.fromkeys(name for twin in self.twins for name in twin.blocks)
        blocks = {name: TWINS[name](moves) for name in names}
        logits, values = zip(*(twin(batch, blocks) for twin in self.twins), strict=True)
        players = rules["players"][:, 0]
        return _by_players(logits, players), _by_players(values, players)

    def guess_hands(self, batch: Prepared) -> Tensor:
        """The last model's, since only the solver for four players needs a guess."""
        reading = self.twins[-1].read(batch.observations)
        return (
            reading * passed_factors(parts_of(batch.observations))
            if self.twins[-1].blocks
            else reading
        )


def _by_players(results: Sequence[Tensor], players: Tensor) -> Tensor:
    return results[0] if len(results) == 1 else torch.where(players > 2, results[1], results[0])


class OnFeatures(nn.Module):
    """A per-move network, on its own blocks of features."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.blocks = network, FEATURE_SETS[network.spec.features]
        self.read = _no_reading if network.reader is None else network.read

    def forward(self, _: Prepared, blocks: Parts) -> tuple[Tensor, Tensor]:
        return self.network(torch.cat([blocks[name] for name in self.blocks], dim=1))


def _no_reading(observations: Tensor) -> Tensor:
    return torch.ones_like(observations[:, : prod(READING)]).reshape(-1, *READING)


class OnObservations(nn.Module):
    """A model on observations, as `ObservationModel` asks it."""

    blocks = ()
    read = staticmethod(_no_reading)

    def __init__(self, model: OnnxModel) -> None:
        super().__init__()
        self._reads_history = model.reads_history
        inputs = ["observation", "history"][: 1 + model.reads_history]
        widths = dict(zip(model.outputs, (NUM_ACTIONS, 1), strict=False))
        self.model = Embedded(model.session.model, inputs, widths)

    def forward(self, batch: Prepared, _: Parts) -> tuple[Tensor, Tensor]:
        seen = parts_of(batch.observations)
        for_the_round = batch.rules["target"] == ROUND_ONLY
        seen["target"] = torch.where(for_the_round, Rules.target / SCORE_SCALE, seen["target"])
        history = [histories_of(batch.facts)] if self._reads_history else []
        outputs = self.model(torch.cat(list(seen.values()), dim=1), *history)
        logits = outputs[batch.views, batch.actions]
        if "value" not in self.model.widths:
            return logits, torch.full_like(logits, torch.nan)
        return logits, outputs[:, NUM_ACTIONS].index_select(0, batch.views)


def as_module(frozen: FrozenNetwork) -> Network:
    network = Network(frozen.spec)
    network.load_state_dict({name: torch.tensor(each) for name, each in frozen.tensors.items()})
    return network


def _as_network(model: Model, examples: Records) -> Network:
    if isinstance(model, FrozenNetwork):
        return as_module(model)
    if not isinstance(model, Network):
        raise ShkobbaError(f"a model of the class {type(model).__name__} cannot be exported.")
    if not model.spec.body:
        return model
    states = states_of(examples)
    features = model.features(states, list_candidates(states))[:, : model.inputs]
    name = f'the network body "{model.spec.body}"'
    body = convert_users_code(model.body, {"features": features}, ["scores"], name)
    network = deepcopy(model)
    network.body = Embedded(body, ["features"], {"scores": 2})
    return network


def _as_onnx(model: OnnxModel | FunctionModel | ModuleNetwork, examples: Records) -> OnnxModel:
    if isinstance(model, OnnxModel):
        return model
    function = FunctionModel(model.module) if isinstance(model, ModuleNetwork) else model
    inputs: dict[str, Any] = {"observation": observe_turns(states_of(examples))}
    if model.reads_history:
        inputs["history"] = encode_histories(examples["history"])
    outputs = OUTPUTS[: 1 if model.critic == "none" else 2]
    with function.evaluating():
        converted = convert_users_code(_AsModule(function), inputs, outputs, model.name)
    return OnnxModel(converted, f"the ONNX form of {model.name}")


class _AsModule(nn.Module):
    """A module or a function as a module that returns a tuple, which is what torch can convert."""

    def __init__(self, function: FunctionModel) -> None:
        super().__init__()
        self.policy = function.policy  # This registers the weights, if it is a module.
        self._call, self.training = function.call, False

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.float() for output in self._call(*inputs))
