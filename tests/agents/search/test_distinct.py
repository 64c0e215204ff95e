import numpy as np
import pytest
from random_play import EVERY_OPTION
from sample_turns import games_in_play, seeds, views_of

from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.features.reading import observations_to_move
from shkobba_agents.models.model import Model
from shkobba_agents.search.beliefs import sample_worlds
from shkobba_agents.search.distinct import distinct_turns, judge_distinct
from shkobba_env.rules import OPTIONS, Rules


class Checksum(Model):
    """Its logits depend on all of an observation. It counts the turns that it is asked about."""

    asked = 0

    def judge(self, states, candidates, histories=None):
        self.asked += len(states)
        weights = np.random.default_rng(0).random(385)
        sums = (observations_to_move(states) @ weights).astype(np.float32)
        return sums[candidates.turns], candidates.moves.astype(np.float32)


def test_a_turn_is_judged_once_for_all_its_worlds_and_no_two_are_confused():
    views = views_of(
        [game for rules in EVERY_OPTION for game in games_in_play(rules, 12, range(2, 26, 2))]
    )
    behind = views.copy()
    behind["state"]["scores"][:, 1] = 1
    worlds = sample_worlds(views, seeds(len(views)), 5).states
    states, model = join([worlds, states_of(behind)]), Checksum()
    candidates, logits, values = judge_distinct(model, states, None)
    assert model.asked == 2 * len(views) < len(worlds)
    assert candidates.moves.tolist() == list_candidates(states).moves.tolist()
    assert np.array([logits, values]) == pytest.approx(np.array(model.judge(states, candidates)))


def test_turns_that_differ_in_any_one_rule_are_distinct():
    states = states_of(views_of(games_in_play(Rules(), 1, [5]))).repeat(1 + len(OPTIONS))
    for row, option in enumerate(OPTIONS):
        states["rules"][option.name][row] = next(v for v in option.values if v != option.default)
    assert len(distinct_turns(states)[0]) == len(states)
