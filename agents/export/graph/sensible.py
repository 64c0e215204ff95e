"""The twin of `wrappers/sensible.py` and `prizes.py` inside the graph.

Every tensor here has one entry for each legal action, unless it says otherwise.
"""

from collections import defaultdict
from itertools import permutations
from typing import NamedTuple

import torch
from torch import Tensor

from shkobba_agents.export.graph.cards import DIAMOND, HAYYA, VALUE, Parts, cards_of, parts_of
from shkobba_agents.export.graph.models import Prepared
from shkobba_agents.export.graph.observations import own_side_first, scores_seen
from shkobba_agents.loading.exports.facts import Facts
from shkobba_agents.payoffs import MARGIN_SHARE, ROUND_ONLY
from shkobba_agents.wrappers.sensible import CLEARLY_BETTER, DECIDED, RISK
from shkobba_env.encoding.actions import ACTION_CARD, ACTION_TAKEN, NUM_ACTIONS
from shkobba_env.engine.cards import DECK_SIZE, VALUES, cards_in
from shkobba_env.engine.scoring import TEN_DIAMONDS_POINTS

_COUNTED = torch.stack([torch.ones(DECK_SIZE), DIAMOND, HAYYA, VALUE.eq(7), VALUE.eq(6)], dim=1)
_NO_ACTION = NUM_ACTIONS


def _diamond_twins() -> Tensor:
    """`(NUM_ACTIONS, most)`: the actions that win the same but for one more diamond, padded."""
    by_values = defaultdict(list)
    for action, (card, taken) in enumerate(zip(ACTION_CARD, ACTION_TAKEN, strict=True)):
        if taken:
            won = [card, *cards_in(taken)]
            diamonds = {each for each in won if each % 4 == 0}
            by_values[tuple(each // 4 for each in won)].append((action, diamonds))
    twins: list[list[int]] = [[] for _ in range(NUM_ACTIONS)]
    for alike in by_values.values():
        for (action, fewer), (twin, more) in permutations(alike, 2):
            if fewer < more and len(more - fewer) == 1:
                twins[action].append(twin)
    most = max(map(len, twins))
    return torch.tensor([each + [_NO_ACTION] * (most - len(each)) for each in twins])


_TWINS = _diamond_twins()


class Legal(NamedTuple):
    """The legal actions of a batch, and the view of each."""

    views: Tensor
    actions: Tensor
    nothing: Tensor  # (views, NUM_ACTIONS + 1), all minus infinity

    @classmethod
    def of(cls, batch: Prepared) -> "Legal":
        column = torch.full_like(batch.rules["target"], -torch.inf)
        return cls(batch.views, batch.actions, column.expand(-1, NUM_ACTIONS + 1))

    def by_action(self, values: Tensor) -> Tensor:
        return self.nothing.index_put((self.views, self.actions), values)

    def highest(self, values: Tensor) -> Tensor:
        """The highest value among the same view's actions."""
        return self.of_views(self.by_action(values).amax(1))

    def of_views(self, values: Tensor) -> Tensor:
        return values.index_select(0, self.views)


def also_for_the_round(batch: Prepared) -> Prepared:
    """Each view and each action twice in a row: as it is, and with the match hidden.

    One larger batch costs a runtime less than a second pass, and a branch would shut some out.
    """

    def pairs(first: Tensor, second: Tensor) -> Tensor:
        return torch.stack([first, second], dim=1).flatten(0, 1)

    hidden = batch.rules | {"target": torch.full_like(batch.rules["target"], ROUND_ONLY)}
    seen = parts_of(batch.observations) | scores_seen(batch.facts, hidden)
    return Prepared(
        Facts(*(pairs(fact, fact) for fact in batch.facts)),
        {name: pairs(each, hidden[name]) for name, each in batch.rules.items()},
        pairs(batch.observations, torch.cat(list(seen.values()), dim=1)),
        pairs(2 * batch.views, 2 * batch.views + 1),
        pairs(batch.actions, batch.actions),
    )


def sensible_scores(
    facts: Facts[Tensor],
    rules: Parts,
    legal: Legal,
    scores: tuple[Tensor, Tensor],
    stakes: tuple[Tensor, Tensor, Tensor],
) -> tuple[Tensor, Tensor]:
    """The logits, minus infinity for a move that is ruled out, and the values.

    `scores` are the network's logits and values, of the actions of `also_for_the_round`.
    `stakes` are by view: whether that goal is the match, and `MatchOdds.stakes`.
    """
    (logits, round_logits), (own_values, round_values) = (
        each.reshape(-1, 2).unbind(1) for each in scores
    )
    for_match, before, point_value = map(legal.of_views, stakes)
    prizes, reaches_target, outright = _prizes(facts, rules, legal)

    chances = (before + own_values * point_value).clamp(0, 1)
    best = legal.highest(chances)
    decided = for_match & ((best >= DECIDED) | (best <= 1 - DECIDED))
    safe = chances >= best - RISK
    winning = for_match & safe & reaches_target
    allowed = winning | ((legal.highest(winning.float()) == 0) & (safe | ~decided))
    allowed = outright | ((legal.highest(outright.float()) == 0) & allowed)

    points = torch.where(decided, round_values, own_values)
    offered = points.where(allowed, -torch.inf)
    behind = (points - legal.highest(offered)).clamp(max=0)
    chances = torch.where(decided & allowed, best, chances)
    values = (chances - before) / point_value + decided * MARGIN_SHARE * behind

    kept = allowed & (points > _best_prize_passed(legal, prizes, offered) + CLEARLY_BETTER)
    logits = torch.where(decided, round_logits, logits)
    won = torch.where(for_match, (1 - before) / point_value, float(TEN_DIAMONDS_POINTS))
    return logits.where(kept, -torch.inf), won.where(outright, values.where(for_match, own_values))


def _best_prize_passed(legal: Legal, prizes: Tensor, values: Tensor) -> Tensor:
    """The highest value of the moves that outshine each."""
    twins = legal.views[:, None] * (NUM_ACTIONS + 1) + _TWINS.index_select(0, legal.actions)
    best = legal.by_action(values).flatten()[twins].amax(1)
    for points in (1, 2):
        richer = legal.highest(values.where(prizes >= points, -torch.inf))
        best = best.maximum(richer.where(prizes < points, -torch.inf))
    return best


def _prizes(facts: Facts[Tensor], rules: Parts, legal: Legal) -> tuple[Tensor, Tensor, Tensor]:
    """The twins of `prize_points`, `reaches_target` and `wins_outright`."""
    played, taken = cards_of(legal.actions)
    size = taken.sum(1)
    won = (taken + played * (size[:, None] > 0)) @ _COUNTED

    side, on_table = facts.turn.fmod(2)[:, None], facts.table.sum(1)
    piles = own_side_first(facts.piles, side[..., None]) @ _COUNTED
    is_last_card = on_table + piles[..., 0].sum(1) == DECK_SIZE - 1
    can_sweep = (on_table > 0) & ((rules["last_card_shkobba"][:, 0] > 0) | ~is_last_card)
    shkobba = (size == legal.of_views(on_table.where(can_sweep, -1.0))).float()

    own, other = own_side_first(facts.scores + facts.shkobbas, side).unbind(1)
    own_sure, other_sure = _sure_points(piles).unbind(1)
    needed = rules["target"][:, 0].maximum(other + other_sure + rules["win_by"][:, 0]) - own
    pile = legal.of_views(piles[:, 0]) + won
    after = _sure_points(pile) + shkobba
    reaches = legal.of_views(own_sure < needed) & (legal.of_views(needed) <= after)
    outright = legal.of_views(rules["ten_diamonds_wins"][:, 0] > 0) & (pile[:, 1] == VALUES)
    return shkobba + won[:, 2], reaches, outright


def _sure_points(counts: Tensor) -> Tensor:
    cards, diamonds, hayya, sevens, sixes = counts.unbind(-1)
    barmila = (sevens > 2) | ((sevens == 2) & (sixes > 2))
    return (cards > DECK_SIZE // 2).float() + (diamonds > VALUES // 2).float() + hayya + barmila
