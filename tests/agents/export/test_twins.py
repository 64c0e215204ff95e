"""The tensor twins of legality and of the features give what the compiled code gives."""

import numpy as np
import pytest
import torch
from positions_by_hand import view_with

from shkobba_agents import load_agent
from shkobba_agents.candidates import join, list_candidates, states_of
from shkobba_agents.export.graph.cards import actions_of, cards_of, legal_actions
from shkobba_agents.export.graph.features.position import Moves
from shkobba_agents.export.graph.models import TWINS
from shkobba_agents.export.samples import sample_views
from shkobba_agents.features import FEATURE_SETS, feature_set
from shkobba_agents.features.reading import READING
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_env import Rules
from shkobba_env.encoding.actions import KEEP_ACTION
from shkobba_env.encoding.observations import observe
from shkobba_env.formats.positions import read_view


@pytest.fixture(scope="module")
def views():
    """Random play leaves crowded tables, and greedy play the usual ones."""
    played = [sample_views(load_agent(name, seed=0), 2000) for name in ("random", "greedy")]
    crowded = view_with("10d 10h 9s", "1d 1h 1s 1c 2d 2h 2s 2c 3d 3h 3s 4d 4h 5d 5c 6h 7d")
    overtime = view_with("7d", "3s 4h", scores=(13, 13), shkobbas=(2, 5))
    by_two = [
        view_with("7d", "3s 4h", scores=scores, rules=Rules(win_by=2))
        for scores in ((9, 10), (10, 11), (14, 13), (3, 10))
    ]
    return join([*played, *map(read_view, [crowded, overtime, *by_two])])


def test_the_legal_actions_are_the_engines(views):
    observations, masks = observe(views)
    np.testing.assert_array_equal(legal_actions(torch.from_numpy(observations)), masks > 0)


def test_each_action_is_found_again_from_its_cards():
    actions = torch.arange(KEEP_ACTION)
    assert actions_of(*cards_of(actions)).equal(actions)


@pytest.mark.slow
@pytest.mark.parametrize("goal", ["match", "round"])
def test_the_features_are_the_compiled_ones(views, goal):
    features = feature_set(1)  # It has every block.

    def move_features(*inputs):
        return torch.cat([TWINS[name](Moves.of(*inputs)) for name in FEATURE_SETS[1]], dim=1)

    if goal == "round":  # The goal changes only a few features, so a part of the sample will do.
        views = views[::4].copy()
        views["state"]["rules"]["target"] = ROUND_ONLY
    states = states_of(views)
    candidates = list_candidates(states)
    observations = torch.from_numpy(observe(views)[0][candidates.turns])
    actions = torch.from_numpy(candidates.actions(np.arange(len(candidates.moves))))
    reading = np.random.default_rng(0).lognormal(size=(len(views), *READING)).astype(np.float32)

    win_by = torch.from_numpy(states["rules"]["win_by"][candidates.turns, None])
    inputs = observations, torch.from_numpy(reading[candidates.turns]), actions, win_by
    pieces = zip(*(each.split(64) for each in inputs), strict=True)  # These stay in the cache.
    twin = torch.cat([move_features(*piece, {"win_by": by}) for *piece, by in pieces])
    twin, compiled = (
        twin.numpy().view(features.layout),
        features.compute(states, reading, candidates).view(features.layout),
    )
    for name in features.layout.names:
        error = 1e-4 if name == "look" else 1e-5
        np.testing.assert_allclose(twin[name], compiled[name], atol=error, err_msg=name)
        assert np.ptp(compiled[name]) > 0 or goal == "round", f"the sample never varies {name}"
