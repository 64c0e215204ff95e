import runpy
import sys

import pytest
from tiny_runs import overrides

from shkobba_app.bench import profiling
from shkobba_app.bench import training as bench_training


@pytest.mark.slow
def test_the_profile_finds_every_part(monkeypatch, capsys):
    monkeypatch.setattr(profiling, "_MOST_UPDATES", 1)
    monkeypatch.setattr(sys, "argv", ["profiling", "quickstart", *overrides({"play.rounds": 64})])
    runpy.run_module("shkobba_train.profiling", run_name="__main__")
    lines = (line.rsplit(maxsplit=1) for line in capsys.readouterr().out.splitlines())
    figures = {label: float(figure) for label, figure in lines}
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
