"""The rounds that training deals, under each rule option."""

import numpy as np
import pytest
from tiny_runs import tiny

from shkobba_env.episodes import Episode
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.trainer import Trainer
from shkobba_train.updates.dealing import deal_episodes
from shkobba_train.updates.starting import first_network


def match_scores(win_by):
    config = tiny({"play.goal": "match", "rules.win_by": win_by})
    states = deal_episodes(
        config, Episode.of("round", config.rules.build()), 3000, np.random.default_rng(0)
    )["state"]
    return {tuple(scores) for scores in states["scores"][states["rules"]["target"] == 11].tolist()}


def test_a_round_starts_below_the_target():
    scores = match_scores(win_by=1)
    assert {(0, 0), (10, 10), (10, 6)} <= scores
    assert max(map(max, scores)) == 10


def test_to_win_by_two_a_round_also_starts_from_close_scores_past_the_target():
    scores = match_scores(win_by=2)
    assert {(0, 0), (10, 6), (11, 10), (10, 11), (11, 11), (12, 13)} <= scores
    assert all(abs(one - other) < 2 for one, other in scores if max(one, other) >= 11)


@pytest.mark.parametrize("method", [{"ppo.advantages": "playouts"}, {"method": "search"}])
def test_an_update_plays_under_the_newer_options_and_counts_no_cut(method):
    rules = {"cut": False, "win_by": 2, "queen_is_eight": True, "ten_diamonds_wins": False}
    changes = {f"rules.{name}": value for name, value in rules.items()}
    config = tiny(changes | method | {"play.goal": "match"})
    trainer = Trainer(config, first_network(config), ProcessGroup())
    assert np.isfinite(list(trainer.update().values())).all()
    assert trainer.steps == 36 * config.play.rounds
