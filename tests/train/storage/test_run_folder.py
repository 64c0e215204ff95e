"""Nothing of the user's is deleted or replaced."""

import shutil
from pathlib import Path

import pytest
from tiny_runs import checkpoints, contents, tiny

from shkobba_agents.models.weights import read_header
from shkobba_env import ShkobbaError
from shkobba_train import load_config, train
from shkobba_train.config.reading import config_to_yaml
from shkobba_train.trainer import Trainer

RELEASED_RUN = Path(__file__).parents[2] / "data" / "releases" / "1" / "runs" / "ppo"
SHORT = {"steps": 1000, "checkpoints.seconds": 0}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["new", "released"])
def run(request):
    """A run of today's, and one of the first release, which has no mark."""
    if request.param == "new":
        return train(tiny(SHORT), "a").folder
    return Path(shutil.copytree(RELEASED_RUN, "a"))


def go_on(folder, *overrides):
    return train(load_config(folder, ["steps=4500", *overrides]), folder, resume=True)


def test_a_run_never_overwrites_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [train(tiny({"steps": 1}), name="mine").folder for _ in range(2)]
    assert folders == [Path("runs/mine"), Path("runs/mine-2")]
    with pytest.raises(ShkobbaError, match="already holds a run"):
        train(tiny(), "runs/mine")
    with pytest.raises(ShkobbaError, match="holds other files"):
        train(tiny(), tmp_path, resume=True)
    assert train(tiny({"steps": 1000}), name="mine", resume=True).folder == folders[1]


def test_a_second_run_on_the_same_folder_is_refused(tmp_path):
    refusals = []

    def intrude(*_):
        with pytest.raises(ShkobbaError, match="another process is training") as refusal:
            train(tiny({"steps": 1000}), tmp_path, resume=True)
        refusals.append(refusal)

    assert train(tiny({"steps": 1000}), tmp_path, observer=intrude).steps >= 1000
    assert refusals


@pytest.mark.parametrize(
    ("deleted", "advice"),
    [
        (["checkpoints/step-*"], "init=./a$"),
        (["checkpoints/*"], "init=./a$"),
        (["checkpoints/step-*", "weights.*"], "init=a/checkpoints/best.safetensors$"),
        (["checkpoints/*", "weights.*"], "another folder"),
    ],
)
def test_a_run_whose_checkpoints_were_deleted_is_left_as_it_is(run, deleted, advice):
    for path in (path for pattern in deleted for path in list(run.glob(pattern))):
        path.unlink()
    before = contents(run)
    with pytest.raises(ShkobbaError, match=f"no checkpoint left.*{advice}"):
        go_on(run)
    assert contents(run) == before | {run / ".lock": b""}


@pytest.mark.parametrize("resume", [False, True])
@pytest.mark.parametrize("other", ["", "versions.json", "shkobba-run.json", "weights.safetensors"])
def test_a_folder_with_a_config_of_the_users_own_is_no_run(other, resume, tmp_path):
    for name in filter(None, ("config.yaml", other)):
        Path(name).write_text(config_to_yaml(tiny()) if name == "config.yaml" else "{}")
    before = contents(tmp_path)
    with pytest.raises(ShkobbaError, match="is not a run") as refusal:
        train(tiny(), tmp_path, resume=resume)
    assert "--resume" not in str(refusal.value)
    assert contents(tmp_path) == before


def test_what_the_user_keeps_in_a_run_folder_stays(run):
    names = [
        "events.out.tfevents.1700000000.host.1.0",
        "download.partial",
        "notes/weights.safetensors.partial",
        "checkpoints/mine.partial",
        "checkpoints/step-000000000000001 copy.safetensors",
    ]
    (run / "notes").mkdir()
    for name in names:
        (run / name).write_text("mine")
    go_on(run, "checkpoints.kept=1")
    names.append("events.out.tfevents.1700000000000000000")  # Named as ours are.
    (run / names[-1]).write_text("mine")
    with (run / "config.yaml").open("a") as config:
        config.write("# My remark.")
    go_on(run)
    assert [(run / name).read_text() for name in names] == ["mine"] * len(names)
    assert (run / "config.yaml").read_text().endswith("# My remark.")


def test_weights_that_are_newer_than_every_checkpoint_are_kept():
    run = train(tiny(SHORT), "a")
    weights = (run.folder / "weights.safetensors").read_bytes()
    checkpoints(run.folder)[-1].unlink()
    go_on(run.folder)
    assert (run.folder / f"weights-at-{run.steps}.safetensors").read_bytes() == weights


def test_resuming_where_there_is_no_run_says_so_and_starts(caplog):
    train(tiny({"steps": 1}), "runs/first")
    assert not caplog.text
    assert train(tiny({"steps": 1}), "runs/frist", resume=True).steps > 0
    assert "no run to resume in runs/frist" in caplog.text
    assert "Did you mean runs/first?" in caplog.text


def test_a_run_that_fails_before_its_first_update_leaves_no_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "update", lambda _: 1 / 0)
    for out in ("deep/down", None):
        with pytest.raises(ZeroDivisionError):
            train(tiny(), out)
    assert not list(tmp_path.iterdir())


def test_the_best_checkpoint_follows_a_new_opponent_and_the_earlier_one_is_kept():
    def best_after(steps, opponent):
        def observe(steps, figures):
            if f"margin/{opponent}" in figures:
                margins[steps] = figures[f"margin/{opponent}"]

        changes = {"steps": steps, "evaluation.opponents": opponent, "evaluation.rounds": 60}
        train(tiny(changes | {"evaluation.every": 1}), "a", resume=True, observer=observe)
        return read_header(Path("a/checkpoints/best.safetensors"))["progress"]

    margins = {}
    easy = best_after(1000, "random")
    margins.clear()
    best_after(2000, "counter")
    hard = best_after(3000, "counter")
    assert hard["best_margin"] == max(margins.values()) == margins[hard["steps"]]
    assert hard["best_margin"] < easy["best_margin"]
    assert Path(f"a/checkpoints/best-at-{easy['steps']}.safetensors").exists()
    assert best_after(3000, "random")["best_margin"] > hard["best_margin"]
