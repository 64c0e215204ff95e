"""What a run keeps of its measurements: final margins, curves and snapshots."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import pytest
from command_line import shkobba
from hypothesis import given
from hypothesis import strategies as st
from tiny_runs import checkpoints, contents, final_state, overrides, stopped_at, tiny

from shkobba_agents.models.weights import read_header
from shkobba_env import ShkobbaError
from shkobba_train import load_config, train
from shkobba_train.evaluation.duels import Milestones, evaluation_steps
from shkobba_train.experiments.stored_runs import StoredRun
from shkobba_train.migrations import logged_curves
from shkobba_train.storage.measurements import read_curves
from shkobba_train.updates.arena import Arena

RELEASED = Path(__file__).parents[2] / "data" / "releases" / "1" / "runs" / "ppo"
KEEPING = {"checkpoints.every": 1500, "evaluation.every": "null", "checkpoints.seconds": 0}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return train(tiny(KEEPING), tmp_path_factory.mktemp("run"))


def untimed(folder):
    return [row | {"seconds": 0, "charts/SPS": 0} for row in read_curves(folder)]


def snapshots(folder):
    return {path.name: data for path, data in contents(folder / "snapshots").items()}


def test_the_final_margins_are_returned_kept_and_printed_alike(run, tmp_path):
    kept = json.loads((run.folder / "results.json").read_text())
    margin = run.duels["greedy"].margin
    assert (kept["version"], kept["steps"]) == (1, run.steps)
    assert kept["opponents"]["greedy"]["margin_ci95"] == [margin.low, margin.high]
    printed = shkobba("train", "quickstart", *overrides(), "--out", tmp_path, "--json").out
    assert json.loads(printed) == json.loads((tmp_path / "results.json").read_text())
    assert json.loads(printed)["opponents"] == kept["opponents"]


def test_a_short_runs_curve_starts_at_zero_and_has_ten_points_with_intervals(run):
    rows = read_curves(run.folder)
    assert [row["step"] for row in rows] == list(range(0, 6001, 600))
    assert (rows[0]["moves"], rows[0]["seconds"], rows[-1]["moves"]) == (0, 0, run.steps)
    assert all(a["seconds"] < b["seconds"] for a, b in pairwise(rows))
    for row in rows[1:]:
        assert row["margin_low/greedy"] <= row["margin/greedy"] <= row["margin_high/greedy"]
        assert -1 < row["losses/explained_variance"] < 1
    logged = [row["margin/greedy"] for row in logged_curves(run.folder)]
    assert logged == [row["margin/greedy"] for row in rows]
    assert evaluation_steps(load_config("quickstart", ["steps=3e5"])).every == 30_000


@given(st.integers(1, 3000), st.integers(1, 8000), st.randoms())
def test_the_steps_are_the_same_however_many_rounds_end_early(every, steps, random):
    milestones = Milestones.of(tiny({"steps": steps}), every)

    def reached(shortfall):
        moves = [0]
        while moves[-1] < steps:
            moves.append(moves[-1] + 16 * 37 - shortfall())
        return [milestones.latest(b) for a, b in pairwise(moves) if milestones.lies_between(a, b)]

    assert reached(lambda: random.randint(0, 99)) == reached(lambda: 0)
    assert reached(lambda: 0)[-1] == steps


def test_a_critic_that_foretells_every_reward_explains_all_the_variance(tmp_path, monkeypatch):
    def play(*arguments):
        rounds = healthy(*arguments)
        turns = rounds.experience
        turns.values[turns.chosen] = rounds.rewards[turns.games, turns.states["turn"] & 1]
        return rounds

    healthy = Arena.play
    monkeypatch.setattr(Arena, "play", play)
    assert train(tiny({"steps": 1}), tmp_path).figures["losses/explained_variance"] == 1


def test_snapshots_are_kept_by_step_whatever_they_score(run):
    names = [f"step-{step:015}.safetensors" for step in range(0, 6001, 1500)]
    assert sorted(snapshots(run.folder)) == names
    assert snapshots(run.folder)[names[-1]] == (run.folder / "weights.safetensors").read_bytes()
    assert 3000 <= read_header(run.folder / "snapshots" / names[2])["steps"] < 3000 + 16 * 37


def test_what_is_evaluated_or_kept_leaves_the_weights_alone(run, tmp_path):
    train(tiny({"evaluation.opponents": "[random]", "evaluation.every": 10**9}), tmp_path)
    assert final_state(tmp_path) == final_state(run.folder)


def test_resuming_repeats_no_row_also_from_an_older_checkpoint(run, tmp_path):
    assert stopped_at(1000, tiny(KEEPING), tmp_path).duels == {}
    stopped_at(4000, tiny(KEEPING), tmp_path, resume=True)
    checkpoints(tmp_path)[-1].unlink()  # As after a kill between the curves and the checkpoint.
    assert not (tmp_path / "results.json").exists()
    for _ in range(2):
        assert train(tiny(KEEPING), tmp_path, resume=True).duels == run.duels
        assert untimed(tmp_path) == untimed(run.folder)
    assert snapshots(tmp_path) == snapshots(run.folder)


def test_the_results_of_earlier_weights_are_not_taken_for_the_runs(run, tmp_path):
    folder = shutil.copytree(run.folder, tmp_path / "run")
    assert StoredRun.read(folder).duels
    stopped_at(7000, tiny(KEEPING | {"steps": 9000}), folder, resume=True)
    assert StoredRun.read(folder).duels is None


def test_a_released_run_gains_its_curves_and_the_users_files_of_those_names_are_kept(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "run")
    for name in ("curves.csv", "results.json"):
        (folder / name).write_text("my own")
    train(load_config(folder, ["steps=4000"]), folder, resume=True)
    assert [row["step"] for row in read_curves(folder)] == [3552, 4000]
    assert StoredRun.read(folder).duels.keys() == {"random", "greedy", "counter"}
    assert {(folder / name).read_text() for name in ("curves-2.csv", "results-2.json")} == {
        "my own"
    }


def test_a_run_that_fails_in_its_first_update_leaves_no_snapshot(tmp_path):
    with pytest.raises(ShkobbaError, match="must return an array"):
        train(tiny(KEEPING | {"play.reward": "builtins:len"}), tmp_path / "run")
    assert not list(tmp_path.iterdir())
