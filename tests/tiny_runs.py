"""Training runs that take a moment."""

import os
import signal
import sys
import time
import traceback
from contextlib import contextmanager, suppress

import psutil
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_file_loader import LegacyEventFileLoader

from shkobba_app.cli import main
from shkobba_train import load_config, train

TINY = {
    "steps": 6000,
    "network.hidden": "[16]",
    "network.averaging": 0,
    "play.rounds": 16,
    "ppo.learning_rate": 0.002,
    "ppo.minibatches": 2,
    "ppo.value_weight": 0.5,
    "ppo.entropy": 0.03,
    "search.simulations": 4,
    "search.batch": 32,
    "search.batches": 2,
    "search.buffer": 600,
    "evaluation.opponents": "greedy",
    "evaluation.rounds": 8,
    "evaluation.every": 2000,
    "evaluation.final_opponents": "greedy",
    "evaluation.final_rounds": 8,
}

LEAGUE = {
    "league.share": 0.5,
    "league.opponents": "[past, counter]",
    "league.past_every": 1000,
    "league.past_kept": 2,
    "network.averaging": 0.9,
    "network.reader": "[8]",
}


ENDLESS = {"steps": 10**9, "evaluation.every": 10**9}
TIMEOUT = 300  # seconds; a first start may have to compile


def overrides(changes=None):
    return [f"{key}={value}" for key, value in (TINY | (changes or {})).items()]


def tiny(changes=None):
    return load_config("quickstart", overrides(changes))


def stopped_at(steps, config, folder, number=signal.SIGTERM, **keywords):
    """Train, and send this process a signal once the run is past these steps."""

    def observe(done, _):
        if done >= steps:
            signal.raise_signal(number)

    with handling(number):
        return train(config, folder, observer=observe, **keywords)


@contextmanager
def handling(number):
    """`train` passes a signal on, and returns if the handler does. An ignored one stays ignored."""
    before = signal.getsignal(number)
    signal.signal(number, before if before == signal.SIG_IGN else lambda *_: None)
    try:
        yield
    finally:
        signal.signal(number, before)


def checkpoints(folder):
    return sorted((folder / "checkpoints").glob("step-*.safetensors"))


def final_state(folder):
    """The bytes of every tensor in the last checkpoint."""
    tensors = load_file(checkpoints(folder)[-1])
    return {name: tensor.numpy().tobytes() for name, tensor in tensors.items()}


def logged(folder):
    """By tag, the steps of all that the event files hold, with nothing filtered out."""
    steps = {}
    for path in sorted(folder.glob("events.out.*")):
        for event in LegacyEventFileLoader(str(path)).Load():
            for value in event.summary.value:
                steps.setdefault(value.tag, []).append(event.step)
    return steps


def saved_steps(folder):
    return max((int(path.stem[5:]) for path in checkpoints(folder)), default=0)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def wait_for(condition, is_alive=lambda: True):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert is_alive()
        assert time.monotonic() < deadline
        time.sleep(0.001)


class Training(psutil.Process):
    """`shkobba train` in a fork of this process, so that it has nothing to import or to load."""

    def __init__(self, folder, changes):
        reading, writing = os.pipe()
        if not (pid := os.fork()):
            os.close(reading)
            _run_command(writing, "train", "quickstart", *overrides(changes), "--out", folder)
        os.close(writing)
        super().__init__(pid)
        self.output = os.fdopen(reading)

    def until(self, condition):
        wait_for(condition, lambda: self.status() != psutil.STATUS_ZOMBIE)

    def until_it_says(self, words):
        assert any(words in line for line in self.output)

    def ending(self):
        """The exit status and the rest of the output, once its workers too have gone."""
        status = self.wait(TIMEOUT)
        return status, "" if self.output.closed else self.output.read()


def _run_command(output, *arguments):
    status = 70
    try:
        for descriptor in (1, 2):
            os.dup2(output, descriptor)
        sys.stdout, sys.stderr = (os.fdopen(each, "w", buffering=1) for each in (1, 2))
        main([*map(str, arguments), "--resume"])
    except SystemExit as ending:
        status = ending.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


@contextmanager
def training(folder, changes):
    process = Training(folder, changes)
    with process.output:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()
                process.wait()
