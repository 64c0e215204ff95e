"""The worlds of a view, as `Game.from_view` and `BatchEnv.from_views` give them."""

import random
from collections import Counter

import numpy as np
import pytest
from positions_by_hand import view_with
from random_play import EVERY_OPTION, played, reshuffled, rules_id
from scipy.stats import chisquare

from shkobba_env import BatchEnv, Game, Rules, ShkobbaError, observe


def positions(batch):
    return [batch.game(row).position() for row in range(batch.num_games)]


@pytest.mark.parametrize("rules", EVERY_OPTION, ids=rules_id)
def test_a_world_is_a_sound_game_that_gives_the_same_view_whatever_was_hidden(rules):
    chance = random.Random(0)
    for moves in (0, 1, 3, 8, 34, 39):
        game = played(moves, rules, seed=moves)
        seat = chance.randrange(rules.players)
        world = Game.from_view(game.view(seat), seed=1)
        assert world.view(seat) == game.view(seat)
        assert (world.scores, world.winner) == (game.scores, game.winner)
        assert Game.from_position(world.position()).position() == world.position()
        if game.winner is None and (
            game.position()["cut"] is None or moves < 34 or rules.cut_shown
        ):
            other = Game.from_position(reshuffled(game.position(), seat, chance))
            assert Game.from_view(other.view(seat), seed=1).position() == world.position()


def test_a_world_depends_on_its_view_its_number_and_the_seed_alone():
    views = [played(5).view(0), played(9, Rules(players=4, win_by=2), seed=1).view(0)]
    both = positions(BatchEnv.from_views(views, worlds=3, seed=7))
    assert both[3:] == positions(BatchEnv.from_views(views[1:], worlds=5, seed=7))[:3]
    assert both[:3] == positions(BatchEnv.from_views(views[::-1], worlds=3, seed=7))[3:]
    assert both[3] == Game.from_view(views[1], seed=7).position()
    assert both[3] != Game.from_view(views[1], seed=8).position()
    assert len({tuple(position["deck"]) for position in both}) == 6
    assert [position["rules"] for position in both[2:4]] == [view["rules"] for view in views]


def test_a_view_and_its_record_have_the_same_worlds_and_observations():
    batch = BatchEnv(3, seed=0)
    step, generator = batch.reset(), np.random.default_rng(0)
    for _ in range(4):
        step = batch.step(step.random_actions(generator))
    plain = [batch.game(row).view(step.seat[row]) for row in range(3)]
    worlds = BatchEnv.from_views(batch.views(), worlds=2, seed=0)
    assert positions(worlds) == positions(BatchEnv.from_views(plain, worlds=2, seed=0))
    assert np.array_equal(worlds.current().observation, step.observation.repeat(2, axis=0))


def test_every_unseen_card_is_as_likely_in_every_hidden_place():
    view = view_with("2h 7d 10h", "3s 4h", deck_size=6)
    states = BatchEnv.from_views(view, worlds=3000, seed=0).records["state"]
    unseen = np.unique(states["deck"][:, 34:])
    in_hand = [(states["hands"][:, 1] >> int(card) & 1).sum() for card in unseen]
    in_deck = [np.bincount(place, minlength=40)[unseen] for place in states["deck"][:, 34:].T]
    assert len(unseen) == 9
    assert chisquare(in_hand).pvalue > 0.001
    assert chisquare(np.ravel(in_deck), ddof=5).pvalue > 0.001


def test_the_starter_of_a_world_knows_a_cut_card_that_the_view_did_not_show():
    game = Game(Rules(cut_shown=False), seed=0)
    at_cut = Game.from_view(game.view(1), seed=0).position()
    assert at_cut["cut"]["card"] == at_cut["deck"][0]

    game.play("keep")
    game.play(first := game.legal_moves()[0])
    worlds = BatchEnv.from_views(game.view(1), worlds=300, seed=0)
    places = Counter(
        [first.card, *each["hands"][0]].index(each["cut"]["card"]) for each in positions(worlds)
    )
    assert chisquare([places[place] for place in range(3)]).pvalue > 0.001
    assert observe(worlds.views())[1].any(axis=1).all()


@pytest.mark.parametrize(
    ("attempt", "reason"),
    [
        (lambda: BatchEnv.from_views([]), "at least one view"),
        (lambda: BatchEnv.from_views([Game().view(0)], worlds=0), "worlds must be"),
        (lambda: BatchEnv.from_views([Game().view(0)] * 2, worlds=2**22), "number of games"),
        (lambda: BatchEnv.from_views([played(1000).view(0)]), "has won in view 0"),
        (lambda: BatchEnv.from_views([Game().position()]), '"deck_size" are missing'),
        (lambda: Game.from_view([Game().view(0)] * 2), "expected one view"),
        (lambda: Game.from_view(Game().view(0), seed=-1), "a seed must be"),
    ],
)
def test_a_bad_argument_is_refused(attempt, reason):
    with pytest.raises(ShkobbaError, match=reason):
        attempt()
