"""The whole policy as one module, from the facts of views to moves, and that module as ONNX."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from shkobba_agents.export.facts import RECENT_MOVES, Facts, GraphOutputs, facts_of
from shkobba_agents.export.tensor_observations import observations_of, own_side_first
from shkobba_agents.features.tensor_cards import ALIKE, cards_of, floats, legal_actions
from shkobba_agents.features.v0.tensor_moves import move_features
from shkobba_agents.models.network import Network
from shkobba_agents.payoffs import MARGIN_SHARE, MARGINS, ROUND_ONLY, TEN_DIAMONDS
from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, KEEP_ACTION, THROW_ACTION
from shkobba_env.engine.cards import DECK_SIZE, cards_in
from shkobba_env.engine.records import VIEW
from shkobba_env.errors import ShkobbaError
from shkobba_env.rules import MAX_TARGET

OPSET = 18

_CARD_ACTIONS = sorted(
    range(KEEP_ACTION), key=lambda action: (ACTION_CARD[action], cards_in(ACTION_TAKEN[action]))
)
_ENGINE_ORDER = torch.tensor([*_CARD_ACTIONS, KEEP_ACTION, THROW_ACTION])
"""The actions as the engine lists them, lowest card first. That is how ties are broken."""

_CARDS, _POINTS, _MARGINS = floats(range(DECK_SIZE)), floats(range(len(MARGINS))), floats(MARGINS)
_ALIKE_BELOW = ALIKE.triu(1)
_OWN_TEN_DIAMONDS = _POINTS[:, None] == TEN_DIAMONDS
_TEN_DIAMONDS = _OWN_TEN_DIAMONDS | _OWN_TEN_DIAMONDS.T


class Policy(nn.Module):
    """Maps `Facts` to a `GraphOutputs`, with the network for each view's number of players."""

    chances: Tensor
    point_values: Tensor
    for_match: Tensor

    def __init__(self, networks: Mapping[int, Network]) -> None:
        super().__init__()
        pair = networks[2], networks[4]
        self.networks = nn.ModuleList(dict.fromkeys(pair))
        odds = [network.odds() for network in pair]
        self.register_buffer("chances", floats([each.chances[0] for each in odds]).flatten())
        self.register_buffer(
            "point_values", floats([each.point_values[0] for each in odds]).flatten()
        )
        self.register_buffer("for_match", torch.tensor([n.spec.goal == "match" for n in pair]))

    def forward(self, *inputs: Tensor) -> GraphOutputs[Tensor]:
        facts = Facts(*(fact.float() for fact in inputs))
        players, target, options = torch.split(facts.rules, [1, 1, 3], dim=1)
        four = players[:, 0] > 2
        for_match = self.for_match.index_select(0, four.long())
        target_told = torch.where(for_match[:, None], target, float(ROUND_ONLY))
        rules_told = torch.cat([players, target_told, options], dim=1)
        observations = observations_of(facts._replace(rules=rules_told))

        # From here on there is a row for each legal action, so the rest cost nothing.
        masks = legal_actions(observations).index_select(1, _ENGINE_ORDER)
        views, slots = masks.nonzero().unbind(1)
        actions = _ENGINE_ORDER.index_select(0, slots)
        reading = self._read(observations, four).index_select(0, views)
        features = move_features(observations.index_select(0, views), reading, actions)
        logits, values = self._score(features, four.index_select(0, views))
        cards, taken = _exact_cards(facts, views, actions)

        by_slot = torch.full_like(masks, -torch.inf, dtype=torch.float32)
        by_slot = by_slot.index_put((views, slots), logits)
        rows = masks.flatten().int().cumsum(0, dtype=torch.int32).view_as(masks) - 1
        best = rows.gather(1, by_slot.argmax(1, keepdim=True))[:, 0]

        payoffs, before, point_value = self._match_payoffs(facts, four)
        return GraphOutputs(
            card=cards.index_select(0, best),
            taken=taken.index_select(0, best),
            chance=(before + values.index_select(0, best) * point_value).clamp(0, 1),
            legal_view=views.int(),
            legal_card=cards,
            legal_taken=taken,
            legal_probability=by_slot.softmax(1)[views, slots],
            legal_value=values,
            payoffs=torch.where(for_match[:, None, None], payoffs, _MARGINS),
            odds=torch.stack([before, point_value], dim=1),
        )

    def _read(self, observations: Tensor, four: Tensor) -> Tensor:
        readings = [network.read(observations) for network in self.networks]  # type: ignore[operator]
        return readings[-1].where(four[:, None, None], readings[0])

    def _score(self, features: Tensor, four: Tensor) -> tuple[Tensor, Tensor]:
        """Both networks score every row: a branch would shut some runtimes out."""
        (logits, values), *others = (network(features) for network in self.networks)
        for four_logits, four_values in others:
            logits, values = four_logits.where(four, logits), four_values.where(four, values)
        return logits, values

    def _match_payoffs(self, facts: Facts[Tensor], four: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The twin of `payoffs.py`, for the moving side: payoffs, its chance, a point's worth."""
        first = facts.starter.fmod(2)
        needs = (facts.rules[:, 1:2] - own_side_first(facts.scores, first[:, None])).clamp(min=1)
        own, other = needs[:, :1, None], needs[:, 1:, None]  # The starting side's come first.

        def look_up(table: Tensor, starter_needs: Tensor, other_needs: Tensor) -> Tensor:
            rows = four.float()[:, None, None] * (MAX_TARGET + 1) + starter_needs
            return table[(rows * (MAX_TARGET + 1) + other_needs).long()]

        before = look_up(self.chances, own, other)
        point_value = look_up(self.point_values, own, other)
        own, other = own - _POINTS[:, None], other - _POINTS
        after = 1 - look_up(self.chances, other.clamp(min=1), own.clamp(min=1))
        after = torch.where(
            (own.minimum(other) <= 0) & (own != other), (own < other).float(), after
        )
        after = torch.where(_TEN_DIAMONDS, _OWN_TEN_DIAMONDS.float(), after)
        payoffs = (after - before) / point_value + MARGIN_SHARE * _MARGINS

        starts = (facts.turn.fmod(2) == first)[:, None, None]
        return (
            payoffs.where(starts, -payoffs.transpose(1, 2)),
            before.where(starts, 1 - before)[:, 0, 0],
            point_value[:, 0, 0],
        )


def _exact_cards(facts: Facts[Tensor], views: Tensor, actions: Tensor) -> tuple[Tensor, Tensor]:
    """Of cards that score alike the lowest are used, but a shown cut card is played first."""
    shown_cut = facts.rules[:, 3:4] * (facts.cut_card[:, None] == _CARDS)
    hand = (facts.hand * (1 + shown_cut)).index_select(0, views)
    table = facts.table.index_select(0, views)
    played, taken = cards_of(actions)
    card = (played @ ALIKE * hand).argmax(1)
    card = torch.where(actions < KEEP_ACTION, card, actions + (DECK_SIZE - KEEP_ACTION))
    return card.int(), (table * (table @ _ALIKE_BELOW < taken @ ALIKE)).int()


def to_onnx(policy: Policy) -> onnx.ModelProto:
    example = tuple(map(torch.from_numpy, facts_of(np.zeros(3, dtype=VIEW))))
    views, moves = torch.export.Dim("views"), torch.export.Dim("moves")
    shapes = tuple(
        {0: views, 1: moves} if fact.shape[1:2] == (RECENT_MOVES,) else {0: views}
        for fact in example
    )
    try:
        with _quietly():
            program = torch.onnx.export(
                policy.eval(),
                example,
                input_names=Facts._fields,
                output_names=GraphOutputs._fields,
                dynamic_shapes=(shapes,),
                opset_version=OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise ShkobbaError(f"torch cannot convert this network to ONNX: {cause}") from error
    assert program is not None
    model = program.model_proto
    _strip(model.graph)
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of libraries that it could use and of its own internals."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)


def _strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes, which outweigh the weights and name this computer's folders."""
    del graph.value_info[:]
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        part.ClearField("metadata_props")
    for output in graph.output:
        if output.name.startswith("legal_"):
            output.type.tensor_type.shape.dim[0].dim_param = "legal"
