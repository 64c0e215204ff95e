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
from shkobba_agents.export.graph.facts import Facts
from shkobba_agents.export.graph.features.hands import passed_factors
from shkobba_agents.export.graph.features.lookahead import lookahead_features
from shkobba_agents.export.graph.features.position import position_features
from shkobba_agents.export.graph.observations import histories_of
from shkobba_agents.features import FEATURE_SETS
from shkobba_agents.features.reading import READING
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

TWINS = {"position": position_features, "lookahead": lookahead_features}
"""The blocks of features that a graph can compute."""


class Turns(NamedTuple):
    """What the graph has worked out for a batch of views by the time that it asks a model."""

    facts: Facts[Tensor]
    rules: Parts  # each (views, 1)
    observations: Tensor  # (views, OBSERVATION_SIZE)
    views: Tensor  # (legal,): the view of each legal action
    actions: Tensor  # (legal,)


def judge_for(models: Sequence[Model], examples: Records) -> nn.Module:
    """The twin of one model, or of the networks for two and for four players.

    A user's code is converted here, by running it on the `examples`, which are view records.
    """
    if len(models) == 1 and isinstance(models[0], OnnxModel | FunctionModel | ModuleNetwork):
        return ObservationJudge(_as_onnx(models[0], examples))
    return MoveJudge([_as_network(model, examples) for model in models])


class MoveJudge(nn.Module):
    """Per-move networks, each on its own version of the features."""

    def __init__(self, networks: Sequence[Network]) -> None:
        super().__init__()
        self.networks: Any = nn.ModuleList(networks)
        self._blocks = [FEATURE_SETS[network.spec.features] for network in networks]

    def forward(self, turns: Turns) -> tuple[Tensor, Tensor]:
        """Every network scores every row, because a branch would shut some runtimes out."""
        rules = {name: each.index_select(0, turns.views) for name, each in turns.rules.items()}
        readings = [_read(network, turns.observations) for network in self.networks]
        reading = _by_players(readings, turns.rules["players"][..., None])
        inputs = [each.index_select(0, turns.views) for each in (turns.observations, reading)]
        names = dict.fromkeys(name for blocks in self._blocks for name in blocks)
        columns = {name: TWINS[name](*inputs, turns.actions, rules) for name in names}
        scores = [
            network(torch.cat([columns[name] for name in blocks], dim=1))
            for network, blocks in zip(self.networks, self._blocks, strict=True)
        ]
        logits, values = zip(*scores, strict=True)
        players = rules["players"][:, 0]
        return _by_players(logits, players), _by_players(values, players)

    def guess_hands(self, turns: Turns) -> Tensor:
        """The last network's, since only the solver for four players needs a guess."""
        reading = _read(self.networks[-1], turns.observations)
        return reading * passed_factors(parts_of(turns.observations))


def _read(network: Network, observations: Tensor) -> Tensor:
    return _no_reading(observations) if network.reader is None else network.read(observations)


def _no_reading(observations: Tensor) -> Tensor:
    """As `network.read` gives without a reader, but the tracer takes that one's size as fixed."""
    return torch.ones_like(observations[:, : prod(READING)]).reshape(-1, *READING)


def _by_players(results: Sequence[Tensor], players: Tensor) -> Tensor:
    return results[0] if len(results) == 1 else torch.where(players > 2, results[1], results[0])


class ObservationJudge(nn.Module):
    """A model on observations, as `ObservationModel` asks it."""

    def __init__(self, model: OnnxModel) -> None:
        super().__init__()
        self._reads_history = model.reads_history
        inputs = ["observation", "history"][: 1 + model.reads_history]
        widths = dict(zip(model.outputs, (NUM_ACTIONS, 1), strict=False))
        self.model = Embedded(model.session.model, inputs, widths)

    def forward(self, turns: Turns) -> tuple[Tensor, Tensor]:
        seen = parts_of(turns.observations)
        for_the_round = turns.rules["target"] == ROUND_ONLY
        seen["target"] = torch.where(for_the_round, Rules.target / SCORE_SCALE, seen["target"])
        history = [histories_of(turns.facts)] if self._reads_history else []
        by_action, *by_turn = self.model(torch.cat(list(seen.values()), dim=1), *history)
        logits = by_action.flatten().index_select(0, turns.views * NUM_ACTIONS + turns.actions)
        if not by_turn:
            return logits, torch.full_like(logits, torch.nan)
        return logits, by_turn[0][:, 0].index_select(0, turns.views)

    def guess_hands(self, turns: Turns) -> Tensor:
        return _no_reading(turns.observations)


def _as_network(model: Model, examples: Records) -> Network:
    if isinstance(model, FrozenNetwork):
        network = Network(model.spec)
        network.load_state_dict({name: torch.tensor(each) for name, each in model.tensors.items()})
        return network
    if not isinstance(model, Network):
        raise ShkobbaError(f"a model of the class {type(model).__name__} cannot be exported.")
    if not model.spec.body:
        return model
    states = states_of(examples)
    features = model.features(states, list_candidates(states))[:, : model.inputs]
    name = f'the network body "{model.spec.body}"'
    body = convert_users_code(model.body, {"features": features}, ["scores"], name)
    network = deepcopy(model)
    network.body = _Body(Embedded(body, ["features"], {"scores": 2}))
    return network


class _Body(nn.Module):
    def __init__(self, embedded: Embedded) -> None:
        super().__init__()
        self.embedded = embedded

    def forward(self, features: Tensor) -> Tensor:
        return self.embedded(features)[0]


def _as_onnx(model: OnnxModel | FunctionModel | ModuleNetwork, examples: Records) -> OnnxModel:
    if isinstance(model, OnnxModel):
        return model
    function = FunctionModel(model.module) if isinstance(model, ModuleNetwork) else model
    inputs: dict[str, Any] = {"observation": observe_turns(states_of(examples))}
    if model.reads_history:
        inputs["history"] = encode_histories(examples["history"])
    outputs = OUTPUTS[: 1 if model.critic == "none" else 2]
    with function.evaluating():
        converted = convert_users_code(_Call(function), inputs, outputs, model.name)
    return OnnxModel(converted, f"the ONNX form of {model.name}")


class _Call(nn.Module):
    """A module or a function as a module that returns a tuple, which is what torch can convert."""

    def __init__(self, function: FunctionModel) -> None:
        super().__init__()
        self.policy = function.policy  # This registers the weights, if it is a module.
        self._call, self.training = function.call, False

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(output.float() for output in self._call(*inputs))
