"""Weights get the features that they were trained on, whatever the latest version is."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from positions_by_hand import view_with
from sample_turns import games_in_play, views_of

from shkobba_agents import features, load_agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.features import feature_set, position
from shkobba_agents.features.reading import read_hands
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.network import Network
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_agents.paths import RELEASED_WEIGHTS, level_files
from shkobba_env import Rules, ShkobbaError
from shkobba_env.formats.positions import read_view


def write_doubled_gains(states, reading, starts, moves, rows):
    position.BLOCK.write(states, reading, starts, moves, rows)
    rows["gains"] *= 2


OLD_WEIGHTS = level_files(RELEASED_WEIGHTS[1])[2]
DOUBLED = SimpleNamespace(BLOCK=position.BLOCK._replace(write=write_doubled_gains))


@pytest.fixture(scope="module")
def views():
    return views_of(games_in_play(Rules(), 30))


def values(spec, views):
    return load_agent(spec).assess(views).values


def test_old_weights_keep_their_features_when_a_new_version_comes(views, tmp_path, monkeypatch):
    before = values(OLD_WEIGHTS, views)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "shkobba_agents.features.doubled", DOUBLED)
        patch.setitem(features.FEATURE_SETS, 2, ("doubled",))
        patch.setattr(features, "FEATURES_VERSION", 2)
        old = load_network(OLD_WEIGHTS)
        new = Network(NetworkSpec(**old.spec.model_dump(exclude={"features"})))
        new.load_state_dict(old.state_dict())
        for name, network in (("old", old), ("new", new)):
            (tmp_path / name).write_bytes(weights_to_bytes(network))

        assert (old.spec.features, new.spec.features) == (0, 2)
        assert values(OLD_WEIGHTS, views).tolist() == before.tolist()
        assert values(tmp_path / "old", views).tolist() == before.tolist()
        assert np.abs(values(tmp_path / "new", views) - before).max() > 0.05
    features.feature_set.cache_clear()
    with pytest.raises(ShkobbaError, match=r"features version 2.*Upgrade"):
        load_agent(tmp_path / "new")


def computed(views):
    states = states_of(views)
    return feature_set(0).compute(states, read_hands(states, None), list_candidates(states))


def test_under_win_by_two_a_lead_of_one_past_the_target_is_no_win():
    def near(scores, **rules):
        view = read_view(view_with("2c", "9h", scores=scores, rules=Rules(**rules)))
        return computed(view).view(feature_set(0).layout)["near"].tolist()

    assert near((12, 11), win_by=2) == near((30, 29), win_by=2) == near((9, 8))
    assert near((10, 3), win_by=2) == near((10, 3))
