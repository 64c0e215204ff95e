"""Episodes that all begin at one position, with the hidden cards dealt anew."""

from collections import Counter

import numpy as np
import pytest
from random_play import played

import shkobba_env
from shkobba_env import BatchEnv, Game, Rules, ShkobbaError

FIFTH_DEAL = played(1 + 24, Rules(target=21)).position()


def public(position):
    hands, deck = position["hands"], position["deck"]
    return position | {"hands": list(map(len, hands)), "deck": sorted(sum(hands, deck))}


def positions(batch):
    return [batch.game(row).position() for row in range(batch.num_games)]


@pytest.mark.parametrize("compact", [False, True])
def test_each_episode_of_a_batch_begins_there_with_new_cards(compact):
    batch, generator = BatchEnv(8, position=FIFTH_DEAL, compact=compact), np.random.default_rng(0)
    step, openings = batch.reset(seed=0), positions(batch)
    for _ in range(2):
        for _ in range(12):
            step = batch.step(step.random_actions(generator))
        assert step.done.all()
        assert (step.reward == batch.copy().play_out()).all()
        assert step.reward.any()
        scale = shkobba_env.OBSERVATION_SCALE if compact else 1
        assert (step.observation * scale == shkobba_env.observe(batch.views())[0]).all()
        openings += positions(batch)
    assert all(public(each) == public(FIFTH_DEAL) for each in openings)
    assert len({str(each) for each in openings}) == 24


def test_every_hidden_card_is_as_likely_in_a_hand_and_the_real_ones_do_not_matter():
    batches = [
        BatchEnv(1200, position=position, seed=0)
        for position in (FIFTH_DEAL, FIFTH_DEAL | {"hands": FIFTH_DEAL["hands"][::-1]})
    ]
    assert (batches[0].reset().observation == batches[1].reset().observation).all()
    held = Counter(card for each in positions(batches[0]) for card in each["hands"][1])
    assert len(held) == 12
    assert 250 < min(held.values()) <= max(held.values()) < 350


@pytest.mark.parametrize("moves", [0, 1, 2, 9])
def test_pettingzoo_begins_at_any_position_and_leaves_a_kept_cut_card_in_its_hand(moves):
    position = played(moves, Rules(players=4)).position()
    env = shkobba_env.env(position=position, episode="round")
    seen = set()
    for seed in range(5):
        env.reset(seed)
        opening = Game.from_position(env.game.position()).position()  # which checks the cut
        assert public(opening) | {"cut": None} == public(position) | {"cut": None}
        seen.add(str(opening))
    assert len(seen) == 5


@pytest.mark.parametrize(
    ("settings", "reason"),
    [({"rules": Rules()}, "other rules"), ({"scores": "random"}, "its own scores")],
)
def test_settings_that_contradict_the_position_are_refused(settings, reason):
    with pytest.raises(ShkobbaError, match=reason):
        BatchEnv(2, position=FIFTH_DEAL, **settings)
