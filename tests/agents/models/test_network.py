import numpy as np
import pytest
import torch
from sample_turns import games_in_play, views_of

from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.features import feature_set
from shkobba_agents.models.description import NetworkSpec
from shkobba_agents.models.layers import in_bfloat16, perceptron
from shkobba_agents.models.network import Network
from shkobba_env import Rules
from shkobba_env.encoding.observations import observe


def with_a_wild_reader(players):
    network = Network(NetworkSpec(hidden=(8,), reader=(8,), players=players, features=0))
    network.reader[-1].weight.data *= 100
    return network


@pytest.mark.parametrize("players", [2, 4])
def test_the_reader_is_skipped_only_where_it_would_change_nothing(players):
    network, views = with_a_wild_reader(players), views_of(games_in_play(Rules(players), 200))
    states = states_of(views)
    candidates = list_candidates(states)
    reading = network.read(torch.from_numpy(observe(views)[0])).detach().numpy()
    features = network.features(states, candidates)
    assert features == pytest.approx(feature_set(0).compute(states, reading, candidates), abs=1e-4)
    assert (
        np.abs(features - feature_set(0).compute(states, np.ones_like(reading), candidates)).max()
        > 0.1
    )


@pytest.mark.parametrize("players", [2, 4])
def test_the_features_of_a_whole_state_are_those_of_its_view(players):
    """Playouts hand the network states in which all the hands are filled in."""
    network, games = with_a_wild_reader(players), games_in_play(Rules(players), 100)
    whole = states_of(np.concatenate([game.records for game in games]))
    candidates = list_candidates(whole)
    seen = network.features(states_of(views_of(games)), candidates)
    np.testing.assert_array_equal(network.features(whole, candidates), seen)


@pytest.mark.parametrize("rows", [1, 128, 300])
def test_bfloat16_gives_nearly_the_same_outputs_and_gradients(rows):
    layers = perceptron(6, (32,))
    inputs = torch.randn(rows, 6, generator=torch.Generator().manual_seed(0))
    exact, rounded = layers(inputs), in_bfloat16(layers, inputs)
    torch.testing.assert_close(rounded, exact, rtol=0.02, atol=0.005)
    gradients = (torch.autograd.grad(each.mean(), layers[-1].weight) for each in (rounded, exact))
    torch.testing.assert_close(*gradients, rtol=0.02, atol=0.005)
