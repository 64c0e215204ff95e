import pytest
from tiny_runs import tiny

from benchmarks import profiling
from benchmarks import training as bench_training


@pytest.mark.slow
def test_the_profile_finds_every_part():
    figures = profiling.measure(tiny({"play.rounds": 64}), updates=1)
    for part in (*profiling._FUNCTIONS, "matrix products", "other tensor operations"):
        assert figures[f"{part}, %"] > 0
    assert figures["peak, GFLOPS"] > 0
    assert figures["products, GFLOPS"] > 0


@pytest.mark.slow
def test_the_peer_of_the_observations_row_has_our_hidden_layers(monkeypatch):
    from sb3_contrib import MaskablePPO

    from shkobba_agents.models.on_observations.card_scorer import CardScorer

    policies = []
    monkeypatch.setattr(MaskablePPO, "learn", lambda model, *_, **__: policies.append(model.policy))
    bench_training.maskable_ppo_with_our_layers(0, environments=1)
    widths = [
        [layer.out_features for layer in network.modules() if hasattr(layer, "out_features")]
        for network in (policies[-1], CardScorer().trunk)
    ]
    assert widths[0] == [*widths[1][:-1], 1096, 1]
