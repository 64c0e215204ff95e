import json
from pathlib import Path

import numpy as np
import pytest
from positions_by_hand import game_with, view_with
from sample_turns import games_in_play, views_of

from shkobba_agents import load_agent, rate_moves
from shkobba_agents.candidates import states_of, take
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.last_deal import values_at_ends
from shkobba_env import Rules, ShkobbaError
from shkobba_env.endgame.positions import read_opening

POSITIONS = (Path(__file__).parents[2] / "data" / "endgames.jsonl").read_text().splitlines()


def test_the_deals_last_move_gets_its_exact_value():
    game = game_with("7h", "3s 4h 2c 5d", others="", deck_size=6, turn=1)
    rated = rate_moves(load_agent("hard:goal=round"), game.view(1))
    assert len(rated) == 2
    for move, _, value, *_ in rated:
        after = game_with("7h", "3s 4h 2c 5d", others="", deck_size=6, turn=1)
        after.play(move)
        assert value == pytest.approx(-values_at_ends(states_of(after.records), None)[0], abs=1e-5)


@pytest.mark.slow
def test_the_search_halves_the_loss_to_the_equilibrium():
    deals = [FifthDeal(read_opening(json.loads(POSITIONS[line]))) for line in (0, 2)]
    before, after = (
        sum(deal.loss(deal.strategy_of(load_agent(f"hard:goal=round,{more}"))) for deal in deals)
        for more in ("release=2", "")
    )
    assert after < 0.6 * before


def test_a_view_has_the_same_values_alone_and_in_a_batch():
    views, hard = views_of(games_in_play(Rules(), 24, range(25, 31))), load_agent("hard")
    alone = [hard.assess(take(views, np.array([row]))).values for row in range(len(views))]
    assert hard.assess(views).values == pytest.approx(np.concatenate(alone), abs=1e-5)


def test_a_table_too_crowded_to_search_is_left_to_the_network():
    view = view_with("9h 10h", "1h 1s 1c 2h 2s 2c 3h 3s 3c 4h", deck_size=6)
    assert rate_moves(load_agent("hard"), view) == rate_moves(load_agent("hard:endgame=0"), view)


def test_the_search_is_part_of_the_solver():
    views = views_of(games_in_play(Rules(), 24, range(25, 31)))
    values = [load_agent(f"hard:{s}").assess(views).values for s in ("solver=false", "endgame=0")]
    assert values[0].tolist() == values[1].tolist()
    with pytest.raises(ShkobbaError, match="needs solver=true"):
        load_agent("hard:solver=false,endgame=3")
