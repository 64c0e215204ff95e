"""The whole policy as one torch module, from the facts of views to moves and their payoffs."""

from dataclasses import astuple

import torch
from torch import Tensor, nn

from shkobba_agents.bot import Bot, Networks
from shkobba_agents.export.graph.cards import ALIKE, Parts, cards_of, floats, legal_actions
from shkobba_agents.export.graph.models import Models, Prepared
from shkobba_agents.export.graph.observations import observations_of, own_side_first, rules_of
from shkobba_agents.export.graph.sensible import Legal, also_for_the_round, sensible_scores
from shkobba_agents.loading.exports.facts import Facts, GraphOutputs
from shkobba_agents.payoffs import MARGIN_SHARE, ROUND_ONLY
from shkobba_agents.policy import PolicyAgent
from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, KEEP_ACTION, THROW_ACTION
from shkobba_env.engine.cards import DECK_SIZE, cards_in
from shkobba_env.engine.records import Records
from shkobba_env.outcomes import MARGINS, TEN_DIAMONDS
from shkobba_env.rules import Rules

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
    """Maps `Facts` to `GraphOutputs`, as the bot would play without its solver.

    `rules` stand in for those that the input leaves off. `examples` are a few view records, on
    which a user's code is run to convert it.
    """

    def __init__(self, bot: Bot, networks: Networks, rules: Rules, examples: Records) -> None:
        super().__init__()
        pair = [PolicyAgent(networks[players], goal=bot.goal) for players in (2, 4)]
        self.models = Models(list(dict.fromkeys(agent.model for agent in pair)), examples)
        self._is_sensible = bot.sensible
        self.default_rules = floats(astuple(rules))
        odds = [agent.model.odds() for agent in pair]
        self._odds_shape = odds[0].chances.shape
        self.chances = floats([each.chances for each in odds]).flatten()
        self.point_values = floats([each.point_values for each in odds]).flatten()
        self.for_match = torch.tensor([agent.odds is not None for agent in pair])
        self.sees_match = torch.tensor([agent.sees_match for agent in pair])
        self.eval()

    def forward(self, *inputs: Tensor) -> GraphOutputs[Tensor]:
        facts = Facts(*(fact.float() for fact in inputs))
        rules = rules_of(facts, self.default_rules)
        agent = (rules["players"][:, 0] > 2).long()
        sees_match = self.sees_match.index_select(0, agent)[:, None]
        told = rules | {"target": torch.where(sees_match, rules["target"], float(ROUND_ONLY))}
        observations = observations_of(facts, told)

        # From here on there is a row for each legal action, so the illegal ones cost nothing.
        masks = legal_actions(observations).index_select(1, _ENGINE_ORDER)
        views, slots = masks.nonzero().unbind(1)
        actions = _ENGINE_ORDER.index_select(0, slots)
        payoffs, before, point_value = self._match_payoffs(facts, rules, agent)
        for_match = self.for_match.index_select(0, agent)
        batch = Prepared(facts, told, observations, views, actions)
        if self._is_sensible:
            scores = self.models(also_for_the_round(batch))
            stakes = for_match & sees_match[:, 0], before, point_value
            logits, values = sensible_scores(facts, rules, Legal.of(batch), scores, stakes)
        else:
            logits, values = self.models(batch)
        cards, taken = _exact_cards(facts, rules, views, actions)

        by_slot = torch.full_like(masks, -torch.inf, dtype=torch.float32)
        by_slot = by_slot.index_put((views, slots), logits)
        rows = masks.flatten().int().cumsum(0, dtype=torch.int32).view_as(masks) - 1
        best = rows.gather(1, by_slot.argmax(1, keepdim=True))[:, 0].long()

        value = values.index_select(0, best)
        gain = torch.where(value.isnan(), 0.0, value) * point_value
        return GraphOutputs(
            card=cards.index_select(0, best),
            taken=taken.index_select(0, best),
            chance=(before + gain).clamp(0, 1),
            legal_view=views.int(),
            legal_card=cards,
            legal_taken=taken,
            legal_probability=by_slot.softmax(1)[views, slots],
            legal_value=values,
            payoffs=torch.where(for_match[:, None, None], payoffs, _MARGINS),
            odds=torch.stack([before, point_value], dim=1),
            hand_factors=self.models.guess_hands(batch),
        )

    def _match_payoffs(
        self, facts: Facts[Tensor], rules: Parts, agent: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The twin of `payoffs.py`, from the moving side's point of view.

        It gives the payoff tables `(views, 24, 24)`, the chance of winning the match before this
        round `(views,)`, and how much of that chance one point is worth `(views,)`.
        """
        first, win_by = facts.starter.fmod(2), rules["win_by"][..., None]
        needs = rules["target"] - own_side_first(facts.scores, first[:, None])
        own, other = _lowered(needs[:, :1, None], needs[:, 1:, None])  # The starting side's first.
        tables, size, _ = self._odds_shape
        which = agent.float()[:, None, None] * tables + win_by - 1

        def look_up(table: Tensor, starter_needs: Tensor, other_needs: Tensor) -> Tensor:
            row, column = starter_needs.clamp(max=size - 1), other_needs.clamp(max=size - 1)
            return table[((which * size + row) * size + column).long()]

        before = look_up(self.chances, own, other)
        point_value = look_up(self.point_values, own, other)
        own, other = own - _POINTS[:, None], other - _POINTS
        after = 1 - look_up(self.chances, *_lowered(other, own))
        decided = (own.minimum(other) <= 0) & ((own - other).abs() >= win_by)
        after = torch.where(decided, (own < other).float(), after)
        after = torch.where(_TEN_DIAMONDS, _OWN_TEN_DIAMONDS.float(), after)
        payoffs = (after - before) / point_value + MARGIN_SHARE * _MARGINS

        starts = (facts.turn.fmod(2) == first)[:, None, None]
        return (
            payoffs.where(starts, -payoffs.transpose(1, 2)),
            before.where(starts, 1 - before)[:, 0, 0],
            point_value[:, 0, 0],
        )


def _lowered(own: Tensor, other: Tensor) -> tuple[Tensor, Tensor]:
    """The points that two sides need, as the tables of `MatchOdds` are indexed by them."""
    shift = (1 - own.minimum(other)).relu()
    return own + shift, other + shift


def _exact_cards(
    facts: Facts[Tensor], rules: Parts, views: Tensor, actions: Tensor
) -> tuple[Tensor, Tensor]:
    """The card that each action plays, `(legal,)`, and the set that it takes, `(legal, 40)`.

    Of cards that score alike the lowest are used, but a shown cut card is played first.
    """
    shown_cut = rules["cut_shown"] * (facts.cut_card[:, None] == _CARDS)
    hand = (facts.hand * (1 + shown_cut)).index_select(0, views)
    table = facts.table.index_select(0, views)
    played, taken = cards_of(actions)
    card = (played @ ALIKE * hand).argmax(1)
    card = torch.where(actions < KEEP_ACTION, card, actions + (DECK_SIZE - KEEP_ACTION))
    return card.int(), (table * (table @ _ALIKE_BELOW < taken @ ALIKE)).int()
