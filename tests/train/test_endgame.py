"""Training on the fifth deal from one position."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from command_line import shkobba
from tiny_runs import final_state, stopped_at

from shkobba_agents import load_agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.strategies import value_of
from shkobba_agents.models.description import OWN_MODELS
from shkobba_env import Game, ShkobbaError
from shkobba_env.episodes import Episode
from shkobba_train import load_config, train
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.evaluation.agent import trained_agent
from shkobba_train.storage.measurements import read_curves
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import first_network

REINFORCE = f"{Path(__file__).parents[2] / 'examples' / 'own_method.py'}:Reinforce"
BRIEF = ["play.rounds=100", "ppo.minibatches=4", "evaluation.every=1e9"]


def endgame(*overrides):
    return load_config("endgame", ["steps=1800", *BRIEF, *overrides])


@pytest.fixture(scope="module")
def deal():
    return FifthDeal(Episode.of("endgame").opening)


def test_episodes_pay_on_average_what_the_solved_tree_says_of_the_same_policy(deal):
    config, random = endgame("network.features=0"), np.random.default_rng(0)
    trainer = Trainer(config, first_network(config), ProcessGroup())
    arena = trainer.method.arena
    rounds = arena.play(arena.deal(random, 10_000), random)
    strategy = deal.strategy_of(trained_agent(config, trainer.published.frozen()))
    paid = rounds.rewards[:, 0].astype(float)
    assert paid.mean() == pytest.approx(
        value_of(deal.tree, strategy, strategy), abs=paid.std() / 30
    )
    assert set(rounds.experience.states["deck_size"]) == {6}


@pytest.mark.slow
def test_the_log_has_the_exploitability_of_the_sampled_policy_and_it_falls(deal, tmp_path):
    run = shkobba("train", "endgame", *BRIEF, "steps=20000", "--out", tmp_path)
    first, last = (row["exploitability"] for row in read_curves(tmp_path))
    sampled = deal.exploitability(deal.strategy_of(load_agent(f"{tmp_path}:sample=true")))
    assert last == pytest.approx(sampled, abs=1e-5)
    assert last < first / 2
    assert f"wins {last:.4f} points" in run.out


@pytest.mark.slow
@pytest.mark.parametrize(
    "overrides",
    [
        ["method=search", "search.simulations=4", "search.batch=32", "search.batches=2"],
        [f"method={REINFORCE}", f"network.model={OWN_MODELS[0]}", "league.share=0.5"],
    ],
    ids=["search", "own method and model"],
)
def test_any_method_and_model_trains_and_resumes(overrides, tmp_path):
    train(config := endgame(*overrides), tmp_path / "whole")
    stopped_at(1, config, tmp_path / "broken")
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")


@pytest.mark.slow
def test_compare_gives_the_exploitability_across_seeds_in_every_form(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    logged = {}
    for magnet, seed in product((0, 0.1), range(2)):
        run = train(endgame(f"ppo.magnet={magnet}", f"seed={seed}"), f"runs/{magnet}-{seed}")
        logged.setdefault(magnet, []).append(run.figures["exploitability"])
    options = ["--exploit", "exact", "--label", "MMD=ppo.magnet=0.1", "--report", "paper"]
    assert "less exploitable than" in " ".join(shkobba("compare", "runs", *options).out.split())
    data = json.loads(Path("paper/comparison.json").read_text())
    for group, seeds in zip(data["groups"], logged.values(), strict=True):
        assert group["exploitability"] == pytest.approx(np.mean(seeds), abs=1e-5)
        assert group["by_moves"][-1]["exploitability"] == pytest.approx(np.mean(seeds), abs=1e-5)
        assert group["exploitability_ci95"][0] < group["exploitability"]
        assert f"${np.mean(seeds):.4f} \\pm" in Path("paper/table.tex").read_text()
    for axis in ("", "-by-moves", "-by-simulated-moves", "-by-time"):
        assert Path(f"paper/exploitability{axis}.pdf").is_file()


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("play.position=first.json", '"play.position": .*start of the fifth deal'),
        ("play.position=missing.json", "cannot read missing.json"),
        ("rules.last_card_shkobba=false", "the position has other rules"),
        ("evaluation.opponents=greedy", "needs whole rounds"),
    ],
)
def test_a_mistake_is_explained_before_a_folder_is_made(override, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("first.json").write_text(json.dumps(Game(seed=0).position()))
    with pytest.raises(ShkobbaError, match=message):
        train(endgame(override), "run")
    assert not Path("run").exists()
