"""A run can be stopped at any moment, and a fault loses nothing that was saved."""

import errno
import os
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
from tiny_runs import LEAGUE, checkpoints, contents, final_state, logged, stopped_at, tiny

from shkobba_agents import load_agent
from shkobba_agents.models.weights import VERSIONS, load_network, read_header, weights_to_bytes
from shkobba_env import Game, ShkobbaError
from shkobba_train import load_config, train
from shkobba_train.updates import arena

STORED_RUNS = Path(__file__).parents[2] / "data" / "runs"
SAMPLING = {"league.opponents": "past:sample=true", "evaluation.settings": "sample=true"}
EVERY_UPDATE = {"checkpoints.seconds": 0}


@pytest.mark.parametrize(
    "changes",
    [
        {},
        LEAGUE | {"play.goal": "match", "play.solver": True, "ppo.advantages": "playouts"},
        LEAGUE | {"rules.players": 4, "league.as_partner": 0.5, "play.no_history": 0.5},
        LEAGUE | {"method": "search"},
        {"ppo.magnet": 0.1, "ppo.proximal": 0.1, "league.share": 0.5} | SAMPLING,
    ],
    ids=["plain", "league", "four", "search", "magnet"],
)
def test_a_resumed_run_ends_bit_for_bit_as_one_never_stopped(changes, tmp_path):
    config, whole, broken = tiny(changes), tmp_path / "whole", tmp_path / "broken"
    train(config, whole)
    first = stopped_at(1000, config, broken, signal.SIGINT)
    second = stopped_at(3000, config, broken, resume=True)
    assert (first.stopped_by, second.stopped_by) == (signal.SIGINT, signal.SIGTERM)
    assert first.steps < second.steps < train(config, broken, resume=True).steps
    assert final_state(broken) == final_state(whole)
    for tag in ("losses/entropy", "margin/greedy"):
        assert logged(broken)[tag] == logged(whole)[tag]


def test_a_run_folder_holds_its_config_its_log_and_the_latest_few_and_best_checkpoints(tmp_path):
    config = tiny(EVERY_UPDATE | {"checkpoints.kept": 2})
    run = train(config, tmp_path)
    assert load_config(tmp_path) == config
    assert "torch" in (tmp_path / "versions.json").read_text()
    assert len(checkpoints(tmp_path)) == 2
    assert read_header(checkpoints(tmp_path)[-1])["progress"]["steps"] == run.steps
    load_agent(tmp_path / "checkpoints" / "best.safetensors")
    assert set(logged(tmp_path)) >= {
        *(f"losses/{name}" for name in ("policy_loss", "value_loss", "entropy", "approx_kl")),
        *("charts/SPS", "margin/greedy", "margin/past", "lead_over_greedy/karta"),
        *("config/text_summary", "_hparams_/session_start_info"),
    }


def test_more_steps_extend_a_finished_run_and_stretch_its_schedules(tmp_path):
    done = train(tiny(), tmp_path).steps
    assert train(tiny(), tmp_path, resume=True).steps == done
    rates = []
    longer = tiny({"steps": 2 * done})
    train(longer, tmp_path, resume=True, observer=lambda _, figures: rates.append(figures))
    halfway = (longer.ppo.learning_rate + longer.ppo.final_learning_rate) / 2
    assert rates[0]["charts/learning_rate"] == pytest.approx(halfway)
    assert load_config(tmp_path).steps == 2 * done


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("seed", 1),
        ("league.opponents", "greedy"),
        ("init", "hard"),
        ("ppo.clip", 0.1),
        ("network.hidden", "[8]"),
        ("steps", 10),
    ],
)
def test_a_change_that_cannot_be_honoured_is_refused_by_name(key, value, tmp_path):
    train(tiny({"steps": 1000}), tmp_path)
    with pytest.raises(ShkobbaError, match=f'cannot resume .*"{key}"'):
        train(tiny({"steps": 1000, key: value}), tmp_path, resume=True)
    assert load_config(tmp_path) == tiny({"steps": 1000})


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    train(tiny(EVERY_UPDATE), folder)
    return folder


def assert_resumes_to_the_same_end(folder, unbroken):
    train(tiny(EVERY_UPDATE), folder, resume=True)
    assert final_state(folder) == final_state(unbroken)
    assert logged(folder)["charts/SPS"] == logged(unbroken)["charts/SPS"]


@pytest.mark.parametrize("failing_write", [10, 11])  # The weights, and a checkpoint.
def test_a_full_disk_leaves_the_last_checkpoint_whole(
    failing_write, tmp_path, unbroken, monkeypatch
):
    writes = []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) >= failing_write:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(ShkobbaError, match=r"cannot write .*No space left"):
        train(tiny(EVERY_UPDATE), tmp_path)
    assert checkpoints(tmp_path)
    assert not list(tmp_path.rglob("*.partial"))
    monkeypatch.undo()
    assert_resumes_to_the_same_end(tmp_path, unbroken)


def test_a_loss_that_is_not_finite_stops_the_run_before_it_is_saved(
    tmp_path, unbroken, monkeypatch
):
    def poison(steps, _):
        if steps > 2000:
            monkeypatch.setattr(arena, "payoff_tables", lambda *both: np.nan * healthy(*both))

    healthy = arena.payoff_tables
    with pytest.raises(ShkobbaError, match="no longer a finite number"):
        train(tiny(EVERY_UPDATE), tmp_path, observer=poison)
    monkeypatch.undo()
    assert_resumes_to_the_same_end(tmp_path, unbroken)


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        (lambda path: path.read_bytes()[:-100], "cut short"),
        (lambda path: (path.parents[1] / "weights.safetensors").read_bytes(), "not a checkpoint"),
        (lambda _: checkpoints(STORED_RUNS / "format-1-ppo")[-1].read_bytes(), "another run"),
    ],
)
def test_a_bad_checkpoint_is_set_aside_for_the_one_before(
    replacement, message, tmp_path, unbroken, caplog
):
    stopped_at(3000, tiny(EVERY_UPDATE), tmp_path)
    latest = checkpoints(tmp_path)[-1]
    latest.write_bytes(replacement(latest))
    assert_resumes_to_the_same_end(tmp_path, unbroken)
    assert message in caplog.text
    assert latest.with_suffix(".unusable").exists()


def test_without_a_good_checkpoint_nothing_is_touched(tmp_path):
    train(tiny({"steps": 1}), tmp_path)
    [only] = checkpoints(tmp_path)
    only.write_bytes(b"rubbish")
    before = contents(tmp_path)
    with pytest.raises(ShkobbaError, match="no checkpoint can be resumed"):
        train(tiny(), tmp_path, resume=True)
    assert contents(tmp_path) == before


def test_a_checkpoint_cannot_name_code_that_its_config_does_not(tmp_path):
    train(tiny({"steps": 1}), tmp_path)
    [only] = checkpoints(tmp_path)
    header = read_header(only)
    header["network"]["body"] = "os:abort"
    only.write_bytes(weights_to_bytes(load_network(only), header))
    with pytest.raises(ShkobbaError, match="would run that code"):
        train(tiny(), tmp_path, resume=True)


@pytest.mark.parametrize("method", ["ppo", "search"])
@pytest.mark.parametrize("version", range(1, VERSIONS["format"] + 1))
def test_a_stored_run_of_each_format_plays_as_it_did_and_goes_on(version, method, tmp_path):
    folder = shutil.copytree(STORED_RUNS / f"format-{version}-{method}", tmp_path / "run")
    recorded = (folder / "played.txt").read_text().split()
    for spec in (folder, folder / "weights.safetensors", checkpoints(folder)[-1]):
        game, agent = Game(seed=0), load_agent(spec)
        for move in recorded:
            assert str(agent.choose(game.view(game.turn))) == move
            game.play(move)
    before = load_config(folder).steps
    assert train(load_config(folder, [f"steps={2 * before}"]), folder, resume=True).steps > before
