"""Learning from game records."""

import json
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from tiny_runs import final_state, stopped_at, tiny

from shkobba_agents import load_agent
from shkobba_agents.models.description import OWN_MODELS
from shkobba_env import ShkobbaError
from shkobba_eval import Tournament, duel, read_records
from shkobba_train import train
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.methods.recorded_turns import recorded_turns
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import first_network

DATA = Path(__file__).parents[2] / "data"
SMALL = {"imitation.batch": 64, "imitation.batches": 8, "evaluation.every": 10**9, "steps": 1500}
ON_OBSERVATIONS = {"network.hidden": "null", "network.model": OWN_MODELS[0]}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    path = tmp_path_factory.mktemp("records") / "games.jsonl"
    with path.open("w") as file:
        Tournament(["greedy", "random"], rounds=200).play(workers=1, on_records=file.write)
    return path


def imitating(records, changes=None):
    return tiny({"method": "imitation", "imitation.records": records} | SMALL | (changes or {}))


def trainer_for(config):
    return Trainer(config, first_network(config), ProcessGroup())


def first_lines(records, count, path):
    path.write_text("".join(records.read_text().splitlines(keepends=True)[:count]))
    return path


@pytest.mark.parametrize("network", [{}, ON_OBSERVATIONS], ids=["features", "observations"])
def test_it_learns_the_named_players_moves_and_serves_as_init_and_opponent(
    records, network, tmp_path
):
    changes = {"imitation.players": "greedy", "imitation.learning_rate": 0.01, "steps": 8000}
    figures = {}
    config = imitating(records, changes | network | {"imitation.held_out": 0.15})
    train(config, tmp_path / "a", observer=lambda _, latest: figures.update(latest))
    assert figures["held_out/choices"] > 200
    assert figures["held_out/agreement"] > 0.8
    assert duel(load_agent(tmp_path / "a"), load_agent("random"), rounds=400).margin.low > 1.3

    league = {"league.share": 1, "league.opponents": tmp_path / "a", "steps": 1}
    assert train(tiny(network | league | {"init": tmp_path / "a"}), tmp_path / "b").steps > 0


def test_a_random_player_cannot_be_foretold_in_games_held_out(records):
    changes = {"imitation.players": "random", "imitation.held_out": 0.3}
    trainer = trainer_for(imitating(records, changes))
    for _ in range(8):
        trainer.update()
    assert 0.3 < trainer.method.evaluate()["held_out/agreement"] < 0.5


def test_an_example_is_a_recorded_turn_and_its_rounds_margin(records):
    turns = recorded_turns(imitating(records, {"imitation.players": "random"}).imitation, 2)
    game = list(read_records(records))[7]
    seat, points = game.players.index("random"), game.rounds[0].result.points
    examples = turns.read(np.array([7]), with_histories=True)
    own_actions = {turn.action for turn in game.turns() if turn.seat == seat}
    assert set(examples.states["turn"]) == {seat}
    assert set(examples.margins) == {points[seat] - points[1 - seat]}
    assert set(examples.actions) <= own_actions
    assert not examples.states["hands"][:, 1 - seat].any()
    assert (np.diff(examples.histories["size"]) >= 0).all()
    assert examples.histories["size"][-1] > 28


def test_a_game_that_stops_early_teaches_its_known_turns_and_no_value():
    dropout = DATA / "dropout.jsonl"
    (game,) = read_records(dropout)
    config = imitating(dropout, {"rules.players": game.rules.players})
    trainer = trainer_for(config)
    examples = recorded_turns(config.imitation, game.rules.players).read(np.array([0]), False)
    assert 0 < len(examples.actions) <= game.arrays.known.sum() < len(game.arrays.known)
    assert np.isnan(examples.margins[-1])
    assert np.isfinite(list(trainer.update().values())).all()


def test_a_game_that_is_there_twice_is_never_both_learnt_and_held_out(records, tmp_path):
    few = first_lines(records, 20, tmp_path / "few.jsonl")
    turns = recorded_turns(imitating(f"[{few}, {few}]", {"imitation.held_out": 0.2}).imitation, 2)
    assert len(turns.held_out) == 8
    assert not set(turns.held_out % 20) & set(turns.training % 20)


def test_an_epoch_meets_every_turn_once_however_small_the_buffer(records, tmp_path):
    config = imitating(first_lines(records, 40, tmp_path / "few.jsonl"), {"imitation.buffer": 400})
    trainer, turns, met = trainer_for(config), recorded_turns(config.imitation, 2), []
    losses = trainer.method._losses
    trainer.method._losses = lambda batch: met.extend(map(bytes, batch.states)) or losses(batch)
    while trainer.update()["charts/epochs"] < 1:
        pass
    assert sorted(met) == sorted(map(bytes, turns.read(turns.training, False).states))


def test_memory_is_bounded_by_the_buffer_and_not_by_the_file(records, tmp_path):
    peaks = []
    for games in (10, 20, 200):  # The first loads what is compiled.
        path = first_lines(records, games, tmp_path / f"{games}.jsonl")
        trainer = trainer_for(imitating(path, {"imitation.buffer": 500, "network.features": 0}))
        tracemalloc.start()
        trainer.update()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_resumes_bit_for_bit_unless_a_file_has_changed(records, workers, tmp_path):
    path = first_lines(records, 50, tmp_path / "few.jsonl")
    config = imitating(path, {"imitation.buffer": 700, "workers": workers, "steps": 2000})
    train(config, tmp_path / "whole")
    stopped_at(1, config, tmp_path / "broken")
    shutil.copytree(tmp_path / "broken", tmp_path / "changed")
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")

    first_lines(records, 51, path)
    with pytest.raises(ShkobbaError, match=r"few\.jsonl, which has changed"):
        train(config, tmp_path / "changed", resume=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"imitation.records": "faulty.jsonl"}, r"faulty\.jsonl, line 3: round 1: move \d"),
        ({"imitation.records": "empty.jsonl"}, "no turn to learn from"),
        ({"imitation.records": "missing.jsonl"}, r"read missing\.jsonl"),
        ({"imitation.records": "."}, "takes files"),
        ({"imitation.records": "[]"}, 'needs "imitation.records"'),
        ({"imitation.players": "gready"}, 'no game has a player "gready".*greedy, random'),
        ({"rules.players": 4}, "line 1: this game has 2 players"),
        ({"method": "ppo"}, '"imitation.records" needs method: imitation'),
        ({"league.share": 0.5}, '"league.share" needs self-play'),
        ({"network.reader": "[8]"}, '"network.reader" needs self-play'),
    ],
)
def test_a_mistake_is_explained_before_a_folder_is_made(
    records, changes, message, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    games = [
        json.loads(line)
        for line in first_lines(records, 3, Path("few.jsonl")).read_text().splitlines()
    ]
    games[2]["rounds"][0]["moves"].reverse()
    Path("faulty.jsonl").write_text("\n".join(map(json.dumps, games)))
    Path("empty.jsonl").touch()
    with pytest.raises(ShkobbaError, match=message):
        train(imitating("few.jsonl", changes), "run")
    assert not Path("run").exists()


def test_keep_going_skips_and_counts_bad_lines_and_learns_from_the_others(
    records, tmp_path, caplog
):
    clean, mixed = first_lines(records, 20, tmp_path / "clean"), tmp_path / "mixed"
    lines = clean.read_text().splitlines(keepends=True)
    mixed.write_text("".join([*lines[:3], '{"version": \n', *lines[3:], "[]\n"]))
    with pytest.raises(ShkobbaError, match=r"(?s)mixed, line 4: .*keep_going=true"):
        trainer_for(imitating(mixed))
    plain, going = (
        trainer_for(imitating(path, {"imitation.keep_going": True})) for path in (clean, mixed)
    )
    assert "2 of 22 lines were skipped" in caplog.text
    assert going.update() == plain.update() | {"charts/skipped_lines": 2}
    mixed.write_text("[]\n")
    with pytest.raises(ShkobbaError, match="every line was skipped"):
        trainer_for(imitating(mixed, {"imitation.keep_going": True}))
