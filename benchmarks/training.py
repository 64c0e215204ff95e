"""The benchmark's figures for training, which all use shipped configs."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep
from typing import Any

import gymnasium

from benchmarks.process import Figures, measure_apart
from shkobba_agents.loading.recipes import load_agent
from shkobba_eval.duels import duel

LONGER = 4
"""Training is timed for this many times as long as other work, since an update is slow."""

_WARM_UP_UPDATES = 3
_NEVER = 10**12
_AS_PEERS = "ppo.advantages=gae"


@contextmanager
def _trained(
    overrides: list[str],
    is_enough: Callable[[int, dict[str, float]], bool],
    config: str = "quickstart",
) -> Iterator[Path]:
    """A temporary run folder, trained until its budget is spent or `is_enough` after an update."""
    from shkobba_train import load_config, train

    stopping = False

    def observe(steps: int, figures: dict[str, float]) -> None:
        nonlocal stopping
        if not stopping and is_enough(steps, figures):
            stopping = True
            signal.raise_signal(signal.SIGTERM)  # The run saves, and its workers leave in order.

    with TemporaryDirectory() as parent:
        folder = Path(parent) / "run"
        settings = load_config(config, [*overrides, "evaluation.final_opponents=[]"])
        usual = signal.signal(signal.SIGTERM, lambda *_: None)  # `train` passes the signal on.
        try:
            train(settings, folder, observer=observe)
        finally:
            signal.signal(signal.SIGTERM, usual)
        yield folder


def _ppo_speed(seconds: float, config: str, *overrides: str) -> Figures:
    """Moves a second by the clock, with the logging but no evaluation."""
    marks: list[tuple[float, int]] = []

    def is_enough(steps: int, _: dict[str, float]) -> bool:
        marks.append((perf_counter(), steps))
        timed = marks[_WARM_UP_UPDATES - 1 :]
        return bool(timed) and timed[-1][0] - timed[0][0] >= LONGER * seconds

    endless = [*overrides, f"steps={_NEVER}", f"evaluation.every={_NEVER}"]
    with _trained(endless, is_enough, config):
        (started, first), (ended, last) = marks[_WARM_UP_UPDATES - 1], marks[-1]
    return {"speed": (last - first) / (ended - started)}


def one_worker(seconds: float) -> Figures:
    return _ppo_speed(seconds, "quickstart", "workers=1", "network.features=0", _AS_PEERS)


def with_lookahead(seconds: float) -> Figures:
    return _ppo_speed(seconds, "quickstart", "workers=1", _AS_PEERS)


def with_playouts(seconds: float) -> Figures:
    return _ppo_speed(seconds, "quickstart", "workers=1")


def two_workers(seconds: float) -> Figures:
    return _ppo_speed(seconds, "quickstart", "workers=2")


def two_over_gloo(seconds: float) -> Figures:
    """Two workers that meet as they do under `torchrun`."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address, port = free.getsockname()
    os.environ.update(MASTER_ADDR=address, MASTER_PORT=str(port), WORLD_SIZE="2", RANK="0")
    command = [sys.executable, "-m", "shkobba_app", "train", "quickstart"]
    with subprocess.Popen(command, env=os.environ | {"RANK": "1"}, stdout=sys.stderr):
        return two_workers(seconds)


def two_separate_runs(seconds: float) -> Figures:
    """What two runs of one worker make together, when they start at the same moment."""
    with ThreadPoolExecutor(2) as pool:
        runs = [
            pool.submit(measure_apart, f"{__name__}:with_playouts", seconds, 2) for _ in range(2)
        ]
    return {"speed": sum(run.result()["speed"] for run in runs)}


def on_observations(seconds: float) -> Figures:
    return _ppo_speed(seconds, "observations", "workers=1")


def maskable_ppo_with_our_layers(seconds: float, environments: int = 64) -> Figures:
    """MaskablePPO with the hidden layers of `observations`, shared by its policy and its critic."""
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from torch import Tensor

    from shkobba_agents.models.layers import perceptron
    from shkobba_agents.models.on_observations.card_scorer import HIDDEN

    class Trunk(BaseFeaturesExtractor):
        def __init__(self, space: gymnasium.spaces.Box) -> None:
            super().__init__(space, HIDDEN[-1])
            self.layers = perceptron(space.shape[0], HIDDEN)[:-1]  # Without the output layer.

        def forward(self, observations: Tensor) -> Tensor:
            return self.layers(observations)

    return maskable_ppo(seconds, environments, features_extractor_class=Trunk, net_arch=[])


def maskable_ppo(seconds: float, environments: int = 64, **layers: Any) -> Figures:
    """MaskablePPO with its defaults, but for rollouts of 128 steps: one of 2,048 takes minutes.

    The minibatches and epochs are the default ones, so a move costs the same work.
    """
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.vec_env import DummyVecEnv

    vector = DummyVecEnv([lambda: gymnasium.make("shkobba_env:Shkobba-v0")] * environments)
    build = partial(MaskablePPO, "MlpPolicy", vector, policy_kwargs=layers, seed=0, device="cpu")
    build(n_steps=2).learn(1)  # To warm up.
    model = build(n_steps=128)

    moves_before, started = sum(vector.get_attr("moves_played")), perf_counter()
    model.learn(1)  # One rollout and its epochs.
    while (elapsed := perf_counter() - started) < LONGER * seconds:
        model.learn(1, reset_num_timesteps=False)
    return {"speed": (sum(vector.get_attr("moves_played")) - moves_before) / elapsed}


def time_to_margin(
    _: float, margin: float = 0.30, rounds: int = 10_000, every: int = 200_000
) -> Figures:
    """The time in updates until a check shows the margin. Fresh deals then measure that agent."""
    with _trained(["steps=1", "evaluation.rounds=4"], lambda *_: False):
        pass  # This compiles, or loads what was compiled.
    seconds, moves, reached = 0.0, 0, False

    def is_enough(steps: int, figures: dict[str, float]) -> bool:
        nonlocal seconds, moves, reached
        seconds, moves = seconds + (steps - moves) / figures["charts/SPS"], steps
        reached = "margin/counter" in figures and figures["margin/counter"] >= margin
        return reached

    checks = [
        "evaluation.opponents=counter",
        f"evaluation.every={every}",
        f"evaluation.rounds={rounds}",
    ]
    with _trained(["workers=1", *checks], is_enough) as folder:
        fresh = duel(load_agent(folder), load_agent("counter"), rounds=2 * rounds, seed=1).margin
    return {
        "seconds": seconds if reached else None,
        "note": f"{'reached' if reached else 'not reached'} after {moves:,} moves. On "
        f"{2 * rounds:,} fresh rounds: {fresh.mean:+.2f} ({fresh.low:+.2f} to {fresh.high:+.2f}).",
    }


def quickstart_memory(_: float, overrides: Sequence[str] = ()) -> Figures:
    """Megabytes resident in all the processes of `shkobba train quickstart`, 20 times a second."""
    import psutil

    samples = []
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-P", "-m", "shkobba_app", "train", "quickstart", *overrides]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as run:
            leader = psutil.Process(run.pid)
            while run.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    processes = [leader, *leader.children(recursive=True)]
                    samples.append(sum(each.memory_info().rss for each in processes) / 1e6)
                sleep(0.05)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    quarter = len(samples) // 4
    return {
        "peak": max(samples),
        "early": median(samples[quarter : 2 * quarter]),
        "late": median(samples[-quarter:]),
    }
