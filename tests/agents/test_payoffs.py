from itertools import product

import numpy as np
import pytest
from positions_by_hand import game_with

from shkobba_agents.candidates import states_of
from shkobba_agents.payoffs import MARGIN_SHARE, MatchOdds, payoff_tables
from shkobba_env import Rules
from shkobba_env.outcomes import MARGINS, OUTCOMES, TEN_DIAMONDS


def odds_of(counts):
    outcomes = np.zeros(OUTCOMES)
    for points, share in counts.items():
        outcomes[points] = 1e9 * share
    return MatchOdds(outcomes)


def test_winning_chances_match_a_case_worked_out_on_paper():
    chances = odds_of({(1, 0): 0.6, (0, 1): 0.4}).chances[
        0
    ]  # The starter wins a point 60% of the time.
    assert chances[1, 1] == pytest.approx(0.6)
    assert chances[2, 1] == pytest.approx(0.6 * 0.4)  # It must win, and then win as the follower.
    assert chances[1, 2] == pytest.approx(0.6 + 0.4 * 0.4)


def test_a_tie_at_the_target_plays_on():
    chances = odds_of({(1, 0): 0.5, (1, 1): 0.5}).chances[0]
    assert chances[1, 1] == pytest.approx(2 / 3)  # p = 1/2 + (1 - p) / 2


def table_at(scores, turn=0):
    states = states_of(game_with("1h 2h 3h", turn=turn, scores=scores).records)
    odds = odds_of({(3, 1): 0.3, (1, 3): 0.3, (2, 2): 0.2, (4, 0): 0.1, (0, 4): 0.1})
    return payoff_tables(states, odds)[0]


@pytest.mark.parametrize("turn", [0, 1])
def test_the_point_that_ends_the_match_outweighs_the_margin(turn):
    assert table_at((9, 2), turn)[2, 5] > table_at((9, 2), turn)[1, 3]
    assert table_at((2, 9), turn)[2, 1] > table_at((2, 9), turn)[5, 2]


def test_ten_diamonds_win_from_any_score():
    table = table_at((0, 10))
    assert table[TEN_DIAMONDS, 0] > table[10, 0]
    assert table[TEN_DIAMONDS, 0] == pytest.approx(table[11, 0], abs=0.02)


def test_without_odds_a_round_pays_its_margin():
    states = states_of(game_with("1h 2h 3h", scores=(10, 3)).records)
    assert (payoff_tables(states, None)[0] == MARGINS).all()
    assert (MARGINS[3, 1], MARGINS[0, TEN_DIAMONDS]) == (2, -10)


def test_winning_by_two_matches_a_case_worked_out_on_paper():
    chances = odds_of({(1, 0): 0.6, (0, 1): 0.4}).chances[1]
    # From level, two rounds give either side both points, 0.6 · 0.4 each, or are level again.
    assert chances[1, 1] == chances[2, 2] == pytest.approx(0.5)
    assert chances[1, 2] == pytest.approx(0.6 + 0.4 * 0.5)
    assert chances[2, 1] == pytest.approx(0.6 * 0.5)


@pytest.mark.parametrize("scores", [(10, 10), (11, 10), (25, 24), (24, 25), (9, 10)])
def test_under_win_by_two_a_table_pays_most_for_exactly_the_rounds_that_win(scores):
    states = states_of(game_with("1h 2h 3h", scores=scores, rules=Rules(win_by=2)).records)
    odds = odds_of({(3, 1): 0.3, (1, 3): 0.3, (2, 2): 0.2, (2, 1): 0.1, (1, 2): 0.1})
    table = payoff_tables(states, odds)[0] - MARGIN_SHARE * MARGINS
    for own, other in product(range(5), repeat=2):
        wins = scores[0] + own >= max(11, scores[1] + other + 2)
        assert (table[own, other] == pytest.approx(table[TEN_DIAMONDS, 0], abs=1e-4)) == wins
