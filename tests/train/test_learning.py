"""Training makes an agent better."""

from pathlib import Path

import numpy as np
import pytest
import torch
from sample_turns import games_in_play, views_of
from tiny_runs import final_state, tiny

from shkobba_agents import load_agent
from shkobba_agents.models.weights import load_network, read_weights
from shkobba_env import Rules, ShkobbaError
from shkobba_eval.duels import duel
from shkobba_train import load_config, train
from shkobba_train.config.exploit import exploit_config
from shkobba_train.dealing import deal_rounds
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.profiling import measure
from shkobba_train.reader_loss import reading_loss
from shkobba_train.starting import first_network
from shkobba_train.trainer import Trainer

EXAMPLES = Path(__file__).parents[2] / "examples"
BRIEF = {"steps": 100_000, "play.rounds": 128, "ppo.minibatches": 8, "evaluation.every": 10**9}
SEARCH = {"method": "search", "steps": 40_000, "search.batch": 256, "search.batches": 32}


def against(opponent, spec, players=2, rounds=1000):
    return duel(load_agent(spec), load_agent(opponent), rules=Rules(players), rounds=rounds)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        pytest.param({"rules.players": 4}, marks=pytest.mark.slow),
        pytest.param({"ppo.advantages": "playouts", "play.goal": "match"}, marks=pytest.mark.slow),
        pytest.param(SEARCH | {"search.buffer": 10_000}, marks=pytest.mark.slow),
    ],
    ids=["gae", "four", "playouts", "search"],
)
def test_a_few_seconds_of_training_beat_random_clearly(changes, tmp_path):
    config = tiny(BRIEF | changes)
    train(config, tmp_path)
    assert against("random", tmp_path, config.rules.players).margin.low > 1.3


@pytest.mark.slow
def test_a_best_response_to_greedy_wins_more_than_self_play_does(tmp_path):
    budget = ["steps=8e5", "network.hidden=[32, 32]", "play.rounds=256", "evaluation.every=1e9"]
    train(exploit_config("greedy", Rules(), budget), tmp_path / "response")
    train(load_config("quickstart", budget), tmp_path / "self-play")
    response, self_play = (
        against("greedy", tmp_path / name, rounds=20_000) for name in ("response", "self-play")
    )
    assert response.margin.mean > self_play.margin.high


@pytest.mark.parametrize("players", [2, pytest.param(4, marks=pytest.mark.slow)])
def test_a_reader_learns_to_guess_the_other_hands_better(players, tmp_path):
    changes = {"network.reader": "[32]", "rules.players": players, "ppo.learning_rate": 0.005}
    config = tiny(BRIEF | changes | {"league.share": 1, "league.opponents": "greedy"})
    train(config, tmp_path)
    trainer = Trainer(config, load_network(tmp_path), ProcessGroup())
    random = np.random.default_rng(123)
    fresh = trainer.play(deal_rounds(config, 300, random), random).experience
    turns = np.arange(len(fresh.games))
    with_reader = reading_loss(trainer.learner, fresh, turns)
    trainer.learner.network.reader = None
    assert with_reader < reading_loss(trainer.learner, fresh, turns) - 0.01


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_weights_are_float32_whatever_the_precision_of_training(precision, tmp_path):
    train(tiny({"precision": precision, "play.rounds": 64}), tmp_path)
    _, tensors = read_weights(tmp_path / "weights.safetensors")
    assert {tensor.dtype for tensor in tensors.values()} == {torch.float32}


def test_a_seed_decides_the_run(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        train(tiny({"seed": seed, "steps": 1500}), tmp_path / name)
    assert final_state(tmp_path / "a") == final_state(tmp_path / "b") != final_state(tmp_path / "c")


def test_the_published_weights_are_the_running_average(tmp_path):
    train(tiny({"network.averaging": 0.9}), tmp_path)
    state = final_state(tmp_path)
    published = read_weights(tmp_path / "weights.safetensors")[1]["network.body.0.weight"]
    assert state["network.body.0.weight"] == published.numpy().tobytes()
    assert state["network.body.0.weight"] != state["learner.live.body.0.weight"]


def test_search_training_goes_on_from_a_ppo_run(tmp_path):
    train(tiny(), tmp_path / "ppo")
    config = tiny({"method": "search", "init": tmp_path / "ppo", "steps": 1})
    earlier = load_network(tmp_path / "ppo").state_dict()
    torch.testing.assert_close(first_network(config).state_dict(), earlier)
    assert train(config, tmp_path / "search").steps > 0


def test_two_player_weights_start_a_four_player_run_as_they_are(tmp_path):
    train(tiny(), tmp_path / "two")
    still = {"ppo.learning_rate": 1e-30, "steps": 1}
    train(tiny({"rules.players": 4, "init": tmp_path / "two"} | still), tmp_path / "four")
    views = views_of(games_in_play(Rules(4), 30))
    two, four = (load_agent(tmp_path / name).assess(views).values for name in ("two", "four"))
    assert four == pytest.approx(two, abs=1e-5)


def test_init_of_another_shape_is_refused_before_a_folder_is_made(tmp_path):
    with pytest.raises(ShkobbaError, match='Make "network" the same'):
        train(tiny({"init": "hard"}), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_researchers_network_trains_and_loads_only_when_trusted(tmp_path):
    body = f"{EXAMPLES / 'own_network.py'}:Residual"
    train(tiny(BRIEF | {"network.body": body, "network.hidden": "[16, 16]"}), tmp_path)
    with pytest.raises(ShkobbaError, match="trust=true"):
        load_agent(tmp_path)
    with pytest.raises(ShkobbaError, match="would run that code"):
        first_network(tiny({"init": tmp_path}))
    assert against("random", f"{tmp_path}:trust=true").margin.low > 1.3


def test_a_researchers_reward_decides_what_is_learnt(tmp_path):
    train(
        tiny(BRIEF | {"steps": 200_000, "play.reward": f"{EXAMPLES / 'own_reward.py'}:misere"}),
        tmp_path,
    )
    assert against("random", tmp_path).margin.high < -1


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"play.reward": "no_such_module:f"}, "cannot import the reward"),
        ({"network.body": "no_such_file.py:Net"}, "cannot import the network body"),
        ({"network.body": "torch.nn:Identity"}, r"the shape \(3, 2\)"),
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


@pytest.mark.slow
def test_the_profile_finds_every_part():
    figures = measure(tiny({"play.rounds": 256}))
    for part in ("features", "matrix products", "optimiser", "other tensor operations"):
        assert figures[f"{part}, %"] > 0
    assert figures["products, GFLOPS"] > 0
