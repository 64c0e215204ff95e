"""Training makes an agent better."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from sample_turns import games_in_play, views_of
from tiny_runs import final_state, tiny

from shkobba_agents import load_agent
from shkobba_agents.candidates import list_candidates, states_of
from shkobba_agents.features import FEATURE_SETS, feature_set
from shkobba_agents.models.description import OWN_MODELS
from shkobba_agents.models.weights import load_network, weights_to_bytes
from shkobba_agents.policy import PolicyAgent
from shkobba_env import Rules, ShkobbaError
from shkobba_eval.duels import duel
from shkobba_train import load_config, train
from shkobba_train.config.exploit import exploit_config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.trainer import Trainer
from shkobba_train.updates.reader_loss import reading_loss
from shkobba_train.updates.starting import first_network

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = {"learning_rate": 0.02, "final_learning_rate": 0.005}
BRIEF = {"steps": 16_000, "play.rounds": 64, "ppo.minibatches": 8} | {
    f"{method}.{key}": value for method in ("ppo", "search") for key, value in QUICK.items()
}
SEARCH = {"method": "search", "steps": 9000, "search.batch": 128, "search.batches": 16}
ON_OBSERVATIONS = {"network.hidden": "null", "network.model": OWN_MODELS[0]}
MINE = Path(__file__).with_name("own_models.py")
BODY = f"{EXAMPLES / 'own_network.py'}:Residual"


def trained(config):
    """A trainer that has spent its budget, with no run folder and no evaluation."""
    trainer = Trainer(config, first_network(config), ProcessGroup())
    while trainer.steps < config.steps:
        trainer.update()
    return trainer


def margin(config, opponent="random", rounds=600):
    agent = PolicyAgent(trained(config).learner.average.frozen())
    return duel(agent, load_agent(opponent), rules=config.rules.build(), rounds=rounds).margin


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"rules.players": 4},
        {"ppo.advantages": "playouts", "play.goal": "match"},
        SEARCH | {"search.buffer": 3000},
        ON_OBSERVATIONS | {"ppo.learning_rate": 0.005},
        ON_OBSERVATIONS | SEARCH | {"search.buffer": 3000, "search.learning_rate": 0.005},
        {"network.body": BODY, "network.hidden": "[16, 16]"},
        {"method": f"{EXAMPLES / 'own_method.py'}:Reinforce", "options.learning_rate": 0.02},
    ],
    ids=["gae", "four", "playouts", "search", "model", "model by search", "body", "method"],
)
def test_a_second_of_training_beats_random_clearly(changes):
    assert margin(tiny(BRIEF | changes)).low > 0.9  # Each kind of CPU rounds its own way to this.


@pytest.mark.slow
def test_a_best_response_wins_more_than_self_play_does(tmp_path):
    """The opponent plays for the lowest gain, so a table may be left open for a later shkobba."""
    spendthrift = first_network(tiny({"network.hidden": "[1]", "network.features": 0}))
    for parameter in spendthrift.parameters():
        parameter.data.zero_()
    spendthrift.body[0].weight.data[0, feature_set(0).index("move")] = 1
    spendthrift.body[0].bias.data[0], spendthrift.body[2].weight.data[0, 0] = 10, -1
    (opponent := tmp_path / "spendthrift.safetensors").write_bytes(weights_to_bytes(spendthrift))

    budget = [f"{key}={value}" for key, value in (BRIEF | {"steps": 50_000}).items()]
    budget.append("network.hidden=[32]")
    response = margin(exploit_config(str(opponent), Rules(), budget), opponent, rounds=8000)
    self_play = margin(load_config("quickstart", budget), opponent, rounds=8000)
    assert response.low > self_play.high


@pytest.mark.parametrize("players", [2, 4])
def test_a_reader_learns_to_guess_the_other_hands_better(players):
    changes = {"network.reader": "[32]", "rules.players": players, "ppo.learning_rate": 0.005}
    league = {"league.share": 1, "league.opponents": "greedy", "steps": 35_000 * players}
    config, random = tiny(BRIEF | changes | league), np.random.default_rng(123)
    trainer = trained(config)
    fresh = trainer.method.arena.play(trainer.method.arena.deal(random, 300), random).experience
    turns = np.arange(len(fresh.games))
    with_reader = reading_loss(trainer.learner, fresh, turns)
    trainer.learner.network.reader = None
    assert with_reader < reading_loss(trainer.learner, fresh, turns) - 0.01


def test_a_new_run_has_the_best_features_and_an_earlier_one_keeps_its_own(tmp_path):
    assert first_network(tiny()).spec.features == max(FEATURE_SETS)
    train(tiny({"network.features": 0, "steps": 1}), tmp_path)
    assert first_network(tiny({"init": tmp_path})).spec.features == 0
    train(tiny({"steps": 1000}), tmp_path, resume=True)
    assert load_network(tmp_path).spec.features == load_config(tmp_path).network.features == 0


@pytest.mark.parametrize("players", [2, 4])
def test_weights_play_on_unchanged_when_they_are_given_newer_features(players):
    settings = {"init": "hard:release=1", "rules.players": players, "network.hidden": "null"}
    old, new = (first_network(tiny(settings | {"network.features": each})) for each in (0, 1))
    states = states_of(views_of(games_in_play(Rules(players), 40)))
    turns = states, list_candidates(states)
    assert new.inputs > old.inputs
    np.testing.assert_allclose(new.judge(*turns), old.judge(*turns), atol=1e-3)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_weights_are_float32_whatever_the_precision_of_training(precision, tmp_path):
    train(tiny({"precision": precision, "steps": 1}), tmp_path)
    tensors = load_file(tmp_path / "weights.safetensors")
    assert {tensor.dtype for tensor in tensors.values()} == {torch.float32}


def test_the_precision_that_auto_chose_is_recorded(tmp_path, monkeypatch):
    for steps, is_quick, recorded in ((1, True, "bfloat16"), (1000, False, "bfloat16+float32")):
        monkeypatch.setattr(torch.cpu, "get_capabilities", {"avx512_bf16": is_quick}.copy)
        train(tiny({"steps": steps}), tmp_path, resume=True)
        assert json.loads((tmp_path / "shkobba-run.json").read_text())["precision"] == recorded


def test_a_seed_decides_the_run(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(tiny({"seed": seed, "steps": 1500}), tmp_path / name)
    assert final_state(tmp_path / "a") == final_state(tmp_path / "b") != final_state(tmp_path / "c")


def test_the_published_weights_are_the_running_average(tmp_path):
    train(tiny({"network.averaging": 0.9}), tmp_path)
    state = final_state(tmp_path)
    published = load_file(tmp_path / "weights.safetensors")["network.body.0.weight"]
    assert state["network.body.0.weight"] == published.numpy().tobytes()
    assert state["network.body.0.weight"] != state["learner.live.body.0.weight"]


def test_search_training_goes_on_from_a_ppo_run(tmp_path):
    train(tiny({"steps": 1}), tmp_path / "ppo")
    config = tiny({"method": "search", "init": tmp_path / "ppo", "steps": 1})
    earlier = load_network(tmp_path / "ppo").state_dict()
    torch.testing.assert_close(first_network(config).state_dict(), earlier)
    assert train(config, tmp_path / "search").steps > 0


def test_two_player_weights_start_a_four_player_run_as_they_are(tmp_path):
    train(tiny({"steps": 1}), tmp_path / "two")
    still = {"ppo.learning_rate": 1e-30, "steps": 1}
    train(tiny({"rules.players": 4, "init": tmp_path / "two"} | still), tmp_path / "four")
    views = views_of(games_in_play(Rules(4), 30))
    two, four = (load_agent(tmp_path / name).assess(views).values for name in ("two", "four"))
    assert four == pytest.approx(two, abs=1e-5)


def test_init_of_another_shape_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(ShkobbaError, match='Make "network" the same'):
        train(tiny({"init": "hard"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_researchers_body_loads_only_when_trusted(tmp_path):
    train(tiny({"network.body": BODY, "steps": 1}), tmp_path)
    with pytest.raises(ShkobbaError, match="trust=true"):
        load_agent(tmp_path)
    with pytest.raises(ShkobbaError, match="would run that code"):
        first_network(tiny({"init": tmp_path}))
    assert len(load_agent(f"{tmp_path}:trust=true").act(views_of(games_in_play(Rules(), 3)))) == 3


def test_a_researchers_reward_decides_what_is_learnt():
    misere = {"play.reward": f"{EXAMPLES / 'own_reward.py'}:misere", "steps": 40_000}
    assert margin(tiny(BRIEF | misere)).high < -1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"play.reward": "no_such_module:f"}, "cannot import the reward"),
        ({"network.body": "no_such_file.py:Net"}, "cannot import the network body"),
        ({"network.body": f"{MINE}:Plain"}, "could not be built.*TypeError"),
        ({"network.body": f"{MINE}:headless_body"}, r"the shape \(3, 2\), not \(3, 16\)"),
        ({"play.reward": "builtins:len"}, r"must return an array of shape \(16, 2\)"),
        ({"league.opponents": "countr"}, '"league.opponents".*Did you mean "counter"'),
    ],
)
def test_a_mistake_in_what_a_config_names_is_explained(changes, message, tmp_path):
    with pytest.raises(ShkobbaError, match=message):
        train(tiny(changes), tmp_path / "run")


def test_a_bot_that_reads_plain_views_can_be_in_the_league(tmp_path):
    bot = f"py:{EXAMPLES / 'bot.py'}:Collector"
    league = {"league.share": 1, "league.opponents": bot, "league.in_playouts": True}
    play = {"ppo.advantages": "playouts", "play.goal": "match", "play.targets": "[11, 21]"}
    assert train(tiny(league | play | {"steps": 1000}), tmp_path).steps >= 1000
