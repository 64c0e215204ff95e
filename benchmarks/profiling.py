"""make bench ARGS="profile CONFIG [KEY=VALUE ...]": where a training update's time goes."""

import argparse
import cProfile
import pstats
from pathlib import Path
from time import perf_counter
from timeit import repeat

import torch
from torch.profiler import profile

from shkobba_train.config.reading import load_config
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import tuned_for_one_core
from shkobba_train.trainer import Trainer
from shkobba_train.updates.starting import first_network

_ROUNDS = 5120  # Timed in whole updates, at least one.
_MOST_UPDATES = 10

_FUNCTIONS = {
    "features": {("blocks.py", "compute"), ("model.py", "observe_turns")},
    "the compiled network, in play": {("perceptron.py", "__call__")},
    "optimiser": {("optimisers.py", "step")},
}
"""The parts that Python's profiler times, by file and function."""

_PRODUCTS = ("aten::addmm", "aten::mm", "aten::bmm")


def measure(config: Config, updates: int | None = None) -> dict[str, float]:
    """The shares of an update's time, and the matrix products' speed beside this CPU's best.

    The same updates run three times: on their own, under Python's profiler and under torch's.
    The last share is what the others leave, so the profilers' overhead comes out of it.
    """
    updates = updates or min(max(1, _ROUNDS // config.play.rounds), _MOST_UPDATES)
    with tuned_for_one_core():
        trainer = _warm(config)
        started = perf_counter()
        for _ in range(updates):
            trainer.update()
        total = perf_counter() - started

        seconds = _profile_functions(_warm(config), updates)
        products, others, flops = _profile_tensors(_warm(config), updates)
        network = trainer.learner.network
        peak = _peak_flops(torch.bfloat16 if network.low_precision else torch.float32)

    seconds["matrix products"] = products
    seconds["other tensor operations"] = max(0.0, others - seconds["optimiser"])
    seconds["engine, numpy and Python"] = total - sum(seconds.values())
    return {f"{part}, %": 100 * spent / total for part, spent in seconds.items()} | {
        "an update, ms": 1000 * total / updates,
        "a gradient, kB": sum(each.nbytes for each in network.parameters()) / 1e3,
        "products, GFLOPS": flops / products / 1e9 if products else 0.0,
        "peak, GFLOPS": peak / 1e9,
    }


def _warm(config: Config) -> Trainer:
    trainer = Trainer(config, first_network(config), ProcessGroup())
    trainer.update()
    return trainer


def _profile_functions(trainer: Trainer, updates: int) -> dict[str, float]:
    with cProfile.Profile() as python:
        for _ in range(updates):
            trainer.update()
    seconds = dict.fromkeys(_FUNCTIONS, 0.0)
    for (file, _, name), (*_, within, _) in pstats.Stats(python).stats.items():  # type: ignore[attr-defined]
        for part, functions in _FUNCTIONS.items():
            seconds[part] = max(seconds[part], within * ((Path(file).name, name) in functions))
    return seconds


def _profile_tensors(trainer: Trainer, updates: int) -> tuple[float, float, int]:
    """The seconds in matrix products and in torch's other operations, and the products' FLOPs."""
    products, others, flops = 0.0, 0.0, 0
    for _ in range(updates):  # One at a time: the profiler keeps every call, at kilobytes each.
        with profile(with_flops=True) as tensors:
            trainer.update()
        for operation in tensors.key_averages():
            if operation.key in _PRODUCTS:
                products += operation.self_cpu_time_total / 1e6
                flops += operation.flops
            elif operation.key.startswith("aten::"):
                others += operation.self_cpu_time_total / 1e6
    return products, others, flops


def _peak_flops(precision: torch.dtype, size: int = 1024) -> float:
    """The speed of a product that is large enough to keep the arithmetic units busy."""
    square = torch.ones(size, size, dtype=precision)
    return 2 * size**3 / min(repeat(lambda: square @ square, number=1, repeat=5))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("make bench", usage=__doc__)
    parser.add_argument("config")
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    for label, figure in measure(load_config(options.config, options.overrides)).items():
        print(f"{label:34}{figure:8.1f}")
