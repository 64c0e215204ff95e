"""Where a playout stops, and whose word it takes there."""

import numpy as np
import pytest
from sample_turns import games_in_play

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.loading.stored import load_models
from shkobba_agents.paths import SHIPPED
from shkobba_agents.payoffs import payoff_tables
from shkobba_agents.search.playouts import play_out
from shkobba_env import Rules
from shkobba_env.stepping import play_moves


def test_a_short_playout_takes_the_critics_word_at_the_first_movers_next_choice():
    games = np.concatenate([game.records for game in games_in_play(Rules(4), 60, range(13, 17))])
    model, rows, start = load_models(SHIPPED)[4], np.arange(len(games)), states_of(games)
    line = []
    for _ in range(5):
        candidates = list_candidates(states_of(games))
        logits, values = model.judge(states_of(games), candidates)
        line.append((candidates.moves[candidates.best(logits)], values[candidates.best(logits)]))
        play_moves(games, rows, line[-1][0], whole_match=False)

    def played_out(short):
        payoffs = payoff_tables(start, None)
        values = play_out(model, start.copy(), line[0], payoffs, rows, short=short)
        return values * (1 - 2 * (start["turn"] & 1))

    has_choice = candidates.sizes > 1
    assert 0 < has_choice.sum() < len(games)
    assert played_out(True) == pytest.approx(np.where(has_choice, line[4][1], played_out(False)))
    assert np.abs(played_out(False) - line[4][1])[has_choice].min() > 0
