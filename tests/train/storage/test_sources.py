"""What a config names may move between two sessions of a run, but must not change unnoticed."""

import shutil
from pathlib import Path

import pytest
from command_line import shkobba
from tiny_runs import contents, final_state, stopped_at, tiny

from shkobba_agents import load_agent
from shkobba_env import ShkobbaError
from shkobba_train import load_config, train

ROOT = Path(__file__).parents[3]
RELEASED = ROOT / "tests" / "data" / "releases" / "1"
WEIGHTS = [RELEASED / "runs" / name / "weights.safetensors" for name in ("ppo", "search")]

FILES = {
    "opponent": (WEIGHTS[0], "league.opponents", "{}:goal=round"),
    "bot": (ROOT / "examples" / "bot.py", "league.opponents", "py:{}:Collector"),
    "reward": (ROOT / "examples" / "own_reward.py", "play.reward", "{}:misere"),
    "body": (ROOT / "examples" / "own_network.py", "network.body", "{}:Residual"),
    "records": (RELEASED / "two-players.jsonl", "imitation.records", "{}"),
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", FILES)
def test_a_file_may_move_but_not_change(kind):
    def config(path, steps=1500):
        imitation = {"method": "imitation", "imitation.batch": 32, "imitation.batches": 4}
        method = imitation if kind == "records" else {"league.share": 0.5}
        return tiny(method | {"steps": steps, key: pattern.format(path)})

    original, key, pattern = FILES[kind]
    old, new = (Path(shutil.copy(original, name + original.suffix)) for name in ("old", "new"))
    train(config(old), "whole")
    assert stopped_at(1, config(old), "broken").stopped_by
    old.write_bytes(WEIGHTS[1].read_bytes() if kind == "opponent" else old.read_bytes() + b"\n")
    other = shutil.copy(old, "other" + old.suffix)

    before = contents(Path("broken"))
    with pytest.raises(ShkobbaError, match=f'"{key}" names .*{old}.* has changed'):
        train(config(old), "broken", resume=True)
    with pytest.raises(ShkobbaError, match=f'another "{key}"'):
        train(config(other), "broken", resume=True)
    assert contents(Path("broken")) == before

    old.unlink()
    train(config(new), "broken", resume=True)
    assert final_state(Path("broken")) == final_state(Path("whole"))
    load_agent("broken:trust=true")


def test_a_change_that_is_accepted_once_stays_accepted(caplog):
    def resume(steps, **keywords):
        changes = {"steps": steps, "league.opponents": "rival.safetensors"}
        return train(tiny(changes), "run", resume=True, **keywords)

    shutil.copy(WEIGHTS[0], "rival.safetensors")
    resume(1)
    shutil.copy(WEIGHTS[1], "rival.safetensors")
    resume(1000, accept_changes=True)
    assert "rival.safetensors is not what the run was trained with" in caplog.text
    assert resume(1500).steps >= 1500


def test_a_run_needs_its_init_no_more_but_takes_no_other():
    def resume(init, steps):
        changes = {"init": init, "steps": steps, "network.hidden": "null"}
        return train(tiny(changes), "run", resume=True)

    resume(shutil.copy(WEIGHTS[0], "first.safetensors"), 1)
    Path("first.safetensors").unlink()
    resume("first.safetensors", 1000)
    with pytest.raises(ShkobbaError, match='another "init"'):
        resume(WEIGHTS[1], 1500)
    assert resume(WEIGHTS[0], 1500).steps >= 1500


def test_a_missing_opponent_is_told_how_to_give_its_new_place():
    opponent = shutil.copy(WEIGHTS[0], "old.safetensors")
    train(tiny({"steps": 1, "league.opponents": opponent}), "run")
    Path(opponent).rename("new.safetensors")
    assert "league.opponents=[...]" in shkobba("train", "run", "--resume").err
    assert shkobba("train", "run", "league.opponents=[new.safetensors]", "--resume").status == 0
    assert load_config("run").league.opponents == ("new.safetensors",)
