"""The quick search of the last deal is bound to the solver that plays on the engine's records."""

from itertools import combinations

import numpy as np
import pytest
from random_play import EVERY_OPTION, rules_id
from sample_turns import games_in_play, views_of

from shkobba_agents.candidates import states_of, take
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_agents.payoffs import MatchOdds
from shkobba_agents.search.solver import Solver
from shkobba_env.engine.cards import ALL_CARDS, DIAMONDS, cards_in
from shkobba_env.outcomes import OUTCOMES


def openings_of_the_last_deal(rules):
    """Half have the other starter, and a third have all captured diamonds in one pile."""
    views = views_of(games_in_play(rules, 60, [30 + rules.cut]))
    state = views["state"]
    views["seat"][::2] = state["starter"][::2] = state["turn"][::2] = 1
    state["piles"][::3, 0] |= state["piles"][::3, 1] & DIAMONDS
    state["piles"][::3, 1] &= ~DIAMONDS
    state["scores"] = np.random.default_rng(0).integers(rules.target, size=(len(views), 2))
    state["hands"] = 0
    return take(views, np.flatnonzero(state["piles"][:, 0] & DIAMONDS != DIAMONDS))


@pytest.mark.parametrize("odds", [None, MatchOdds(np.zeros(OUTCOMES))], ids=["round", "match"])
@pytest.mark.parametrize("rules", [r for r in EVERY_OPTION if r.players == 2], ids=rules_id)
def test_its_value_is_the_mean_of_the_twenty_solved_deals(rules, odds):
    views = openings_of_the_last_deal(rules)
    ends = states_of(views)
    ends["in_hands"], ends["deck_size"] = 0, 6

    pools = ALL_CARDS ^ ends["table"] ^ ends["piles"].sum(axis=1)
    hands = [
        sum(1 << c for c in hand) for pool in pools for hand in combinations(cards_in(pool), 3)
    ]
    dealt = take(views, np.arange(len(views)).repeat(20))
    dealt["state"]["hands"][np.arange(len(dealt)), dealt["seat"]] = hands
    candidates, _, values = Solver(odds=odds).search(dealt, np.zeros(len(dealt), dtype=np.uint64))
    for_starter = values[candidates.best(values)].reshape(-1, 20).mean(axis=1)

    assert len(views) > 40
    wanted = for_starter * (1 - 2 * ends["starter"])
    assert values_at_ends(ends, odds) == pytest.approx(wanted, abs=1e-4)
