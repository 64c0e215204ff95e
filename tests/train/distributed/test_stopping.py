"""However a run is stopped, it saves soon, and goes on as if it never had been."""

import os
import random
import signal
import sys
import time

import pytest
from safetensors.torch import load_file
from tiny_runs import (
    ENDLESS,
    LEAGUE,
    checkpoints,
    final_state,
    handling,
    logged,
    saved_steps,
    stopped_at,
    tiny,
    training,
)

from shkobba_agents.models.weights import read_header
from shkobba_env.system import signals
from shkobba_train import train
from shkobba_train.evaluation.duels import Monitor
from shkobba_train.updates.learner import Learner

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these tests fork")


@pytest.fixture(scope="module", autouse=True)
def unbroken(tmp_path_factory):
    """Training it also loads the kernels, which the forks then have."""
    folder = tmp_path_factory.mktemp("unbroken")
    train(tiny(LEAGUE), folder)
    return folder


def assert_resumes_to_the_same_end(folder, unbroken, changes=LEAGUE):
    seen = []
    train(tiny(changes), folder, resume=True, observer=lambda _, each: seen.append(each))
    assert all("losses/entropy" in figures for figures in seen)
    assert final_state(folder) == final_state(unbroken)
    for tag in ("charts/SPS", "margin/greedy"):
        assert logged(folder)[tag] == logged(unbroken)[tag]


@pytest.mark.slow
def test_sigkill_at_any_moment_loses_only_the_work_since_the_last_checkpoint(tmp_path, monkeypatch):
    changes = LEAGUE | {"steps": 20_000, "checkpoints.seconds": 0}
    whole, killed, chance = tmp_path / "whole", tmp_path / "killed", random.Random(0)
    train(tiny(changes), whole)

    def die_at(last):
        def fsync(_):
            if next(writes) == last:
                signal.raise_signal(signal.SIGKILL)

        writes = iter(range(1000))
        return fsync

    for write in (0, 1, 4, 5, 9, 10):  # The mark, the config, and the first and later saves.
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", die_at(write))
            with training(killed, changes) as process:
                assert process.ending()[0] == -signal.SIGKILL
        assert any(killed.rglob("*.partial"))
    for _ in range(3):
        before = saved_steps(killed)
        with training(killed, changes) as process:
            process.until(lambda before=before: saved_steps(killed) > before)
            time.sleep(chance.uniform(0, 0.02))
        read_header(checkpoints(killed)[-1])
        load_file(checkpoints(killed)[-1])
    assert_resumes_to_the_same_end(killed, whole, changes)
    assert not any(killed.rglob("*.partial"))


def test_sighup_saves_unless_nohup_ignores_it(tmp_path, unbroken):
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    try:
        assert stopped_at(1000, tiny(LEAGUE), tmp_path, signal.SIGHUP).stopped_by == signal.SIGHUP
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        assert not stopped_at(0, tiny(LEAGUE), tmp_path, signal.SIGHUP, resume=True).stopped_by
    finally:
        signal.signal(signal.SIGHUP, before)
    assert final_state(tmp_path) == final_state(unbroken)


def test_ctrl_c_saves_the_run_and_then_stops_a_loop_over_seeds(tmp_path):
    def observe(*_):
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            [train(tiny({"seed": n}), tmp_path / f"{n}", observer=observe) for n in range(2)]
    finally:
        signal.signal(signal.SIGINT, before)
    assert [(path.name, saved_steps(path) > 0) for path in tmp_path.iterdir()] == [("0", True)]


def test_a_closed_pipe_saves_and_stops(tmp_path):
    with training(tmp_path, ENDLESS) as process:
        process.until_it_says("moves/s")
        process.output.close()
        assert process.ending()[0] == 128 + signal.SIGPIPE
    assert saved_steps(tmp_path) > 0


def test_an_error_in_the_observer_saves_the_update_that_it_was_told_of(tmp_path, unbroken):
    def observe(steps, _):
        if steps > 1000:
            raise BrokenPipeError(steps)

    with pytest.raises(BrokenPipeError) as error:
        train(tiny(LEAGUE), tmp_path, observer=observe)
    assert error.value.args == (saved_steps(tmp_path),)
    assert_resumes_to_the_same_end(tmp_path, unbroken)


def hang_after(calls, kind, method, monkeypatch):
    """After it has done its work so many times, a method gets SIGTERM and then never returns."""

    def hanging(*arguments, **keywords):
        result = healthy(*arguments, **keywords)
        if next(counter) == calls:
            signal.raise_signal(signal.SIGTERM)
            time.sleep(3600)
        return result

    healthy, counter = getattr(kind, method), iter(range(1, 10**6))
    monkeypatch.setattr(kind, method, hanging)
    monkeypatch.setattr(signals, "GRACE_SECONDS", 0.01)


@pytest.mark.parametrize(
    ("kind", "method", "calls", "least"),
    [
        (Learner, "step", 1, 0),
        (Learner, "step", 3, 1),
        (Monitor, "evaluate", 1, 0),
        (Monitor, "evaluate", 2, 2000),
        (Monitor, "evaluate", 4, 6000),
    ],
    ids=["first update", "second update", "step 0", "next evaluation", "last evaluation"],
)
def test_a_signal_cuts_long_work_short(kind, method, calls, least, tmp_path, unbroken, monkeypatch):
    hang_after(calls, kind, method, monkeypatch)
    with handling(signal.SIGTERM):
        run = train(tiny(LEAGUE), tmp_path)
    assert run.stopped_by == signal.SIGTERM
    assert checkpoints(tmp_path)
    assert run.steps == saved_steps(tmp_path) >= least
    monkeypatch.undo()
    assert_resumes_to_the_same_end(tmp_path, unbroken)


@pytest.mark.slow
def test_a_signal_cuts_the_long_evaluation_of_two_workers_short(tmp_path, monkeypatch):
    changes = {"workers": 2, "steps": 3000}
    train(tiny(changes), tmp_path / "whole")
    with monkeypatch.context() as patch, handling(signal.SIGTERM):
        hang_after(2, Monitor, "evaluate", patch)
        assert 2000 <= train(tiny(changes), tmp_path / "broken").steps < 3000
    assert_resumes_to_the_same_end(tmp_path / "broken", tmp_path / "whole", changes)


@pytest.mark.slow
def test_the_command_saves_and_exits_although_native_code_never_returns(tmp_path, monkeypatch):
    def evaluate(_, trainer):
        if trainer.steps:
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # As deaf as a kernel.
            print("evaluating")
            time.sleep(3600)
        return {}

    monkeypatch.setattr(Monitor, "evaluate", evaluate)
    monkeypatch.setattr(signals, "GRACE_SECONDS", 0.01)
    with training(tmp_path, {}) as process:
        process.until_it_says("evaluating")
        process.terminate()
        status, said = process.ending()
    assert (status, saved_steps(tmp_path) >= 2000) == (128 + signal.SIGTERM, True)
    assert f"saved at {saved_steps(tmp_path):,} moves" in said


def test_a_signal_in_the_final_duels_says_how_to_get_them(tmp_path):
    with training(tmp_path, {"steps": 1, "evaluation.final_rounds": 10**8}) as process:
        process.until_it_says("final duels")
        process.send_signal(signal.SIGINT)
        status, said = process.ending()
    assert (status, saved_steps(tmp_path) > 0) == (130, True)
    assert said.endswith(f"shkobba train {tmp_path} --resume\n")
