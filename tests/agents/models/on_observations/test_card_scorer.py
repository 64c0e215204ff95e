import numpy as np
import pytest
import torch
from sample_turns import games_in_play, views_of

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.models.description import OWN_MODELS, NetworkSpec
from shkobba_agents.models.weights import build_network
from shkobba_env import Rules, action_of, observe


def scorer(**options):
    network = build_network(NetworkSpec(model=OWN_MODELS[0], options=options))
    generator = torch.Generator().manual_seed(0)
    for parameter in network.parameters():
        parameter.data.normal_(0, 0.1, generator=generator)
    return network


@pytest.mark.parametrize("players", [2, 4])
def test_scoring_the_legal_actions_alone_gives_what_scoring_all_does(players):
    network, views = scorer(hidden=[8]), views_of(games_in_play(Rules(players), 40))
    states = states_of(views)
    candidates = list_candidates(states)
    logits, values = network.judge(states, candidates)
    with torch.no_grad():
        by_action, by_turn = network.module(torch.from_numpy(observe(views)[0]))
    actions = candidates.actions(np.arange(len(logits)))
    assert logits == pytest.approx(by_action[candidates.turns, actions].numpy(), abs=1e-4)
    assert values == pytest.approx(by_turn[candidates.turns].numpy(), abs=1e-4)
    assert logits.std() > 0.01


@pytest.mark.parametrize(("move", "change"), [("7d", 7), ("7d:3s+4h", -7), ("keep", 0)])
def test_an_action_is_described_by_what_it_does_to_the_table(move, change):
    assert scorer().module.sum_changes[action_of(move)] == change


def test_the_defaults_stay_those_that_stored_weights_rely_on():
    shapes = {name: each.shape for name, each in scorer().module.state_dict().items()}
    weights = [shapes[f"{name}.weight"] for name in ("trunk.0", "trunk.2", "cards", "head.0")]
    assert weights == [(128, 265), (64, 128), (64, 62), (32, 64)]
