"""A release's weights, exports and `hard` make the moves that they made."""

import pytest
from promises.recording import moves_of
from promises.releases import played

from shkobba_agents import load_agent
from shkobba_agents.loading.migrations import as_in_release
from shkobba_env import Game, Rules


@pytest.mark.parametrize(("number", "spec"), list(played("moves")))
def test_the_same_views_get_the_same_moves(number, spec, recorded, released_views):
    then = recorded("played")["moves"][spec].split()
    now = moves_of(as_in_release(spec, number), released_views).split()
    assert len(then) == len(now) > 300
    assert sum(a != b for a, b in zip(then, now, strict=True)) <= 2  # A CPU may round a tie.


@pytest.mark.parametrize(("number", "match"), list(played("matches")))
def test_hard_plays_a_whole_match_move_for_move(number, match, release):
    agent = load_agent(as_in_release(match["spec"], number), seed=match["seed"])
    game = Game(Rules(**match["rules"]), seed=match["seed"])
    for move in match["moves"].split():
        assert str(agent.choose(game.view(game.turn))) == move
        game.play(move)
    assert game.winner is not None
