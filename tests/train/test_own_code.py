"""A researcher's own model, body and method."""

import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from sample_turns import games_in_play, views_of
from tiny_runs import LEAGUE, final_state, stopped_at, tiny

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.importing.user_code import forget_imported_code
from shkobba_agents.models.description import OWN_MODELS
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_env import OBSERVATION_SLICES, Rules, ShkobbaError
from shkobba_train import train
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import first_network

MINE, EXAMPLES = Path(__file__).with_name("own_models.py"), Path(__file__).parents[2] / "examples"
REINFORCE = f"{EXAMPLES / 'own_method.py'}:Reinforce"
SHORT = {"steps": 1500, "evaluation.every": 10**9, "evaluation.rounds": 4}


def with_model(model, changes=None):
    path = model if ":" in model else f"{MINE}:{model}"
    return tiny(SHORT | {"network.hidden": "null", "network.model": path} | (changes or {}))


def trainer_for(config):
    return Trainer(config, first_network(config), ProcessGroup())


@pytest.mark.parametrize(
    "changes",
    [
        LEAGUE | {"network.reader": "null", "league.past_every": 500, "play.solver": True},
        {"ppo.advantages": "playouts", "rules.players": 4, "play.goal": "match"},
        pytest.param({"method": "search", "workers": 2}, marks=pytest.mark.slow),
        {"method": REINFORCE},
        {"network.model": "null", "network.body": f"{MINE}:shared_body", "network.hidden": 4},
    ],
    ids=["league", "playouts", "search", "own method", "body"],
)
def test_a_model_with_awkward_layers_resumes_bit_for_bit(changes, tmp_path):
    config, generator = with_model("Awkward", changes), torch.get_rng_state()
    train(config, tmp_path / "whole")
    assert torch.equal(torch.get_rng_state(), generator)
    with torch.random.fork_rng([]):
        torch.rand(1)  # Nothing may depend on the caller's generator.
        assert stopped_at(1, config, tmp_path / "broken").steps < config.steps
        train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")


def test_a_model_plays_in_eval_mode_learns_in_train_mode_and_gets_the_history():
    trainer = trainer_for(with_model("Spy", {"ppo.advantages": "playouts"}))
    calls = trainer.learner.network.module.calls
    calls.clear()
    trainer.update()
    assert {call[:2] for call in calls} == {(False, False), (True, True)}
    for *_, observation, history in calls:
        at_cut = observation[:, OBSERVATION_SLICES["at_cut"]].sum(1)
        in_deck = 40 * observation[:, OBSERVATION_SLICES["deck_size"]].sum(1)
        in_hands = 3 * observation[:, OBSERVATION_SLICES["hand_sizes"]].sum(1)
        played = ((1 - at_cut) * (36 - in_deck - in_hands)).round().long()
        assert history.dtype == torch.int64
        assert torch.equal((history > 0).sum(1), played)


def test_a_model_is_given_nothing_of_the_hidden_cards():
    """Playouts hand it states in which all the hands are filled in."""
    network, games = first_network(with_model("Spy")), games_in_play(Rules(4), 50)
    for records in (np.concatenate([game.records for game in games]), views_of(games)):
        states = states_of(records)
        network.judge(states, list_candidates(states), records["history"].copy())
    whole, seen = (call[2:] for call in network.module.calls[-2:])
    torch.testing.assert_close(whole, seen, rtol=0, atol=0)


def test_a_large_batch_reaches_a_model_in_pieces(monkeypatch):
    network, views = first_network(with_model("Spy")), views_of(games_in_play(Rules(), 20))
    states = states_of(views)
    turns = states, list_candidates(states), views["history"].copy()
    whole = network.judge(*turns)
    monkeypatch.setattr("shkobba_agents.models.trainable._TURNS_AT_ONCE", 6)
    np.testing.assert_allclose(network.judge(*turns), whole, atol=1e-5)
    assert [len(call[2]) for call in network.module.calls[-4:]] == [6, 6, 6, 2]


def test_the_example_model_trains_and_plays_with_the_solver_only_when_trusted(tmp_path):
    model = f"{EXAMPLES / 'own_model.py'}:Attentive"
    train(with_model(model, {"network.options": "{width: 8, dropout: 0.1}"}), tmp_path)
    assert load_network(tmp_path, trust=model).module.value.in_features == 8
    with pytest.raises(ShkobbaError, match="trust=true"):
        load_agent(tmp_path)
    views = views_of(games_in_play(Rules(), 60))
    alone, solving = (load_agent(f"{tmp_path}:trust=true{more}") for more in ("", ",solver=true"))
    differs = alone.act(views) != solving.act(views)
    assert differs.any()
    assert not views["state"]["deck_size"][differs].any()


def test_init_gives_a_model_its_options_and_weights_and_refuses_another_kind(tmp_path):
    earlier = first_network(with_model(OWN_MODELS[0], {"network.options.hidden": "[8]", "seed": 1}))
    (path := tmp_path / "earlier.safetensors").write_bytes(weights_to_bytes(earlier))
    later = first_network(tiny({"network.hidden": "null", "init": path}))
    torch.testing.assert_close(later.state_dict(), earlier.state_dict())
    for config, message in [
        (tiny({"init": path}), "has a network with model: shkobba_agents"),
        (with_model("Plain", {"init": "hard"}), "has a network with hidden"),
        (with_model(OWN_MODELS[0], {"init": path, "network.options.hidden": "[9]"}), "do not fit"),
    ]:
        with pytest.raises(ShkobbaError, match=message):
            first_network(config)


def faulty(fault):
    return "Faulty", {"network.options.fault": fault}


@pytest.mark.parametrize(
    ("model", "changes", "message"),
    [
        (*faulty("no value"), "must return two tensors"),
        (*faulty("few logits"), r"the shape \(5, 1096\), not \(5, 40\)"),
        (*faulty("many values"), r"the shape \(5,\), not \(5, 1096\)"),
        (*faulty("nan logits"), "a logit that is not finite"),
        (*faulty("infinite value"), "a value that is not a finite number"),
        (*faulty("detached"), "do not depend on its parameters"),
        (*faulty("double"), "float32 parameters"),
        (*faulty("raises"), "failed. RuntimeError: mat1 and mat2"),
        ("InPlace", {}, "the backward pass of .*InPlace failed. RuntimeError"),
        ("TwoFaced", {}, "the same from score_actions as from forward"),
        ("Faulty", {}, "could not be built.*missing 1 required.*fault"),
        ("Plain", {"network.options.widht": 8}, 'Did you mean "width"'),
        ("Plain", {"network.options.width": "wide"}, "could not be built.*TypeError"),
        (OWN_MODELS[0], {"network.options.hidden": "[1e6]"}, "hidden: .*less than or equal"),
        ("Missing", {}, "cannot import the model"),
        ("not_a_module", {}, "not a torch.nn.Module"),
        ("Plain", {"network.hidden": "[8]"}, '"network.hidden" is for the built-in network'),
        ("Plain", {"network.reader": "[8]"}, '"network.reader" is for the built-in network'),
        ("Plain", {"network.body": "a:b"}, '"network.body" is for the built-in network'),
        ("Plain", {"precision": "bfloat16"}, '"precision" cannot be bfloat16'),
        ("Plain", {"network.model": "null", "network.options.a": 1}, "needs a network.model"),
        ("Plain", {"options.width": 8}, '"options" is for a method of your own'),
        ("Plain", {"method": "ppoo"}, "should be ppo, search, imitation or an import path"),
        ("Plain", {"method": f"{MINE}:Plain"}, "must be a subclass of shkobba_train.Method"),
        ("Plain", {"method": f"{MINE}:Unfinished"}, "must define learn"),
        ("Plain", {"method": REINFORCE, "options.entrpy": 1}, 'Did you mean "options.entropy"'),
        ("Plain", {"method": REINFORCE, "options.entropy": "x"}, '"options.entropy".*valid number'),
        ("Plain", {"league.opponents": "past:sampel=true"}, 'no setting "sampel"'),
        ("Plain", {"evaluation.settings": "level=herd"}, "level=herd is wrong"),
    ],
)
def test_a_mistake_is_explained_before_a_folder_is_made(model, changes, message, tmp_path):
    with pytest.raises(ShkobbaError, match=message):
        train(with_model(model, changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_method_gets_its_own_settings_and_the_common_ones():
    options = {"options.minibatches": 3, "options.learning_rate": 0.25}
    trainer = trainer_for(tiny({"method": REINFORCE} | options))
    assert trainer.update()["charts/learning_rate"] == 0.25
    assert trainer.state_dict()["learner.adam.0.step"] == 3


def test_a_module_that_cannot_be_deep_copied_trains_and_resumes(tmp_path):
    changes = LEAGUE | {"network.reader": "null", "league.past_every": 500}
    train(config := with_model("Uncopyable", changes), tmp_path / "whole")
    stopped_at(1, config, tmp_path / "broken")
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")


def test_a_body_gets_only_real_rows_in_float32_and_its_frozen_part_stays_so(monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    trainer = trainer_for(tiny({"network.body": f"{MINE}:SpyingBody"}))
    body = trainer.learner.network.body
    body.given.clear()
    trainer.update()
    assert max(map(len, body.given)) > 128
    assert all(rows.dtype == torch.float32 and rows.any(1).all() for rows in body.given)
    assert [int(norm.num_batches_tracked) for norm in list(body)[:2]] == [2, 0]


def test_zero_grad_in_a_method_changes_nothing():
    ours, theirs = trainer_for(tiny()), trainer_for(tiny({"method": f"{MINE}:Zeroing"}))
    for trainer in (ours, theirs):
        trainer.update()
    torch.testing.assert_close(theirs.state_dict(), ours.state_dict())


SEEDING = """
import random, numpy, torch
torch.manual_seed(42), numpy.random.seed(42), random.seed(42)
def body(inputs, hidden):
    layer = torch.nn.Linear(inputs, 2)
    layer.bias.data = torch.tensor([numpy.random.rand(), random.random()])
    return layer
"""


def test_a_file_that_seeds_the_generators_leaves_the_first_weights_to_the_runs_seed(tmp_path):
    def first_weights(name, seed):
        (tmp_path / name).write_text(SEEDING)
        body = first_network(tiny({"network.body": f"{tmp_path / name}:body", "seed": seed})).body
        return torch.cat([body.weight[0, :1], body.bias])

    assert (first_weights("a.py", 0) != first_weights("b.py", 1)).all()
    assert (first_weights("a.py", 2) == first_weights("c.py", 2)).all()


@pytest.mark.parametrize("module", ["edited_reward.py", "edited_reward"])
def test_a_second_run_in_one_process_uses_the_code_as_it_is_now(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    Path("edited_reward.py").write_text("from edited_part import reward")
    config = tiny({"steps": 1, "play.reward": f"{module}:reward"})
    Path("edited_part.py").write_text("reward = lambda results: results['points'] * 1")
    train(config, "first")
    Path("edited_part.py").write_text("reward = lambda results: results['points'] [0]")
    with pytest.raises(ShkobbaError, match="must return an array"):
        train(config, "second")
    forget_imported_code(only_if_edited=False)


@pytest.mark.slow
def test_a_class_from_a_notebook_trains_with_two_workers(tmp_path, monkeypatch):
    cell = MINE.read_text().partition("class Awkward")[0]
    exec(cell, notebook := {"__name__": "__main__"})
    monkeypatch.setattr(sys.modules["__main__"], "Plain", notebook["Plain"], raising=False)
    assert train(with_model("__main__:Plain", {"workers": 2}), tmp_path).steps > 0


def test_a_methods_second_network_is_the_runs_agent_and_resumes_with_the_first(tmp_path):
    config = tiny({"method": f"{MINE}:TwoNetworks", "network.averaging": 0.5, "steps": 2000})
    train(config, tmp_path / "whole")
    stopped_at(1, config, tmp_path / "broken")
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")

    changes = {"method": f"{MINE}:TwoNetworks", "options.learning_rate": 0.05, "steps": 12_000}
    train(tiny(changes), tmp_path / "run")
    views = views_of(games_in_play(Rules(), 200))
    candidates, probabilities, _ = load_agent(tmp_path / "run").assess(views)
    assert (candidates.best(probabilities) == candidates.starts[:-1]).mean() > 0.9


def test_a_parameter_that_is_unfrozen_in_mid_run_is_refused_since_it_would_not_learn():
    trainer = trainer_for(with_model("Awkward"))
    trainer.learner.network.requires_grad_(True)
    with pytest.raises(ShkobbaError, match="was frozen when the run began"):
        trainer.update()
