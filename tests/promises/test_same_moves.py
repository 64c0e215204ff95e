"""A release's weights, exports and `hard` make the moves that they made."""

import pytest
from promises.recording import moves_of
from promises.releases import played

from shkobba_agents import load_agent
from shkobba_env import Game, Rules


def pinned(spec, number):
    """A level's plain name moves on to the latest release."""
    if not spec.startswith("hard"):
        return spec
    return f"{spec}{',' if ':' in spec else ':'}release={number}"


@pytest.mark.parametrize(("number", "spec"), list(played("moves")))
def test_the_same_views_get_the_same_moves(number, spec, recorded, released_views):
    then = recorded("played")["moves"][spec].split()
    now = moves_of(pinned(spec, number), released_views).split()
    assert len(then) == len(now) > 300
    assert sum(a != b for a, b in zip(then, now, strict=True)) <= 2  # A CPU may round a tie.


@pytest.mark.parametrize(("number", "match"), list(played("matches")))
def test_hard_plays_a_whole_match_move_for_move(number, match):
    agent = load_agent(pinned(match["spec"], number), seed=match["seed"])
    game = Game(Rules(**match["rules"]), seed=match["seed"])
    for move in match["moves"].split():
        assert str(agent.choose(game.view(game.turn))) == move
        game.play(move)
    assert game.winner is not None
