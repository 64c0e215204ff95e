"""Where one worker's time goes: `python -m shkobba_train.profiling CONFIG [KEY=VALUE]...`."""

import cProfile
import pstats
import sys
from time import perf_counter
from timeit import repeat

import torch
from torch.profiler import profile

from shkobba_train.config.reading import load_config
from shkobba_train.config.schema import Config
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.distributed.workers import tuned_for_one_core
from shkobba_train.starting import first_network
from shkobba_train.trainer import Trainer

_ROUNDS = 5120  # Timed in whole updates, at least one.
_MOST_UPDATES = 10
_PARTS = {  # By the start of an operation's name in torch's profile. The first that fits counts.
    "aten::addmm": "matrix products",
    "aten::mm": "matrix products",
    "Optimizer.step": "optimiser",
    "aten::_fused_adam": "optimiser",
    "aten::": "other tensor operations",
}


def measure(config: Config) -> dict[str, float]:
    """The shares of an update's time, and the matrix products' speed beside this CPU's best.

    The same updates run three times: on their own, under Python's profiler and under torch's.
    The last share is what the others leave, so the profilers' overhead comes out of it.
    """
    updates = min(max(1, _ROUNDS // config.play.rounds), _MOST_UPDATES)
    with tuned_for_one_core():
        trainer = _warm(config)
        started = perf_counter()
        _run(trainer, updates)
        total = perf_counter() - started

        trainer = _warm(config)
        with cProfile.Profile() as python:
            _run(trainer, updates)
        seconds, flops = _profile_tensors(_warm(config), updates)
        low = trainer.learner.network.low_precision
        peak = _peak_flops(torch.bfloat16 if low else torch.float32)

    functions = pstats.Stats(python).get_stats_profile().func_profiles
    seconds["features"] = functions["compute"].cumtime
    seconds["engine, numpy and Python"] = total - sum(seconds.values())
    return {f"{part}, %": 100 * spent / total for part, spent in seconds.items()} | {
        "an update, ms": 1000 * total / updates,
        "a gradient, kB": sum(each.nbytes for each in trainer.learner.network.parameters()) / 1e3,
        "products, GFLOPS": flops / seconds["matrix products"] / 1e9,
        "peak, GFLOPS": peak / 1e9,
    }


def _warm(config: Config) -> Trainer:
    trainer = Trainer(config, first_network(config), ProcessGroup())
    trainer.update()
    return trainer


def _run(trainer: Trainer, updates: int) -> None:
    for _ in range(updates):
        trainer.update()


def _profile_tensors(trainer: Trainer, updates: int) -> tuple[dict[str, float], int]:
    """The seconds in each part, and the floating-point operations of the matrix products."""
    seconds, flops = dict.fromkeys(_PARTS.values(), 0.0), 0
    for _ in range(updates):  # One at a time: the profiler keeps every call, at kilobytes each.
        with profile(with_flops=True) as tensors:
            trainer.update()
        for operation in tensors.key_averages():
            if prefix := next(filter(operation.key.startswith, _PARTS), None):
                seconds[_PARTS[prefix]] += operation.self_cpu_time_total / 1e6
                flops += operation.flops * (_PARTS[prefix] == "matrix products")
    return seconds, flops


def _peak_flops(precision: torch.dtype, size: int = 1024) -> float:
    """Of a product large enough to keep the arithmetic units busy."""
    square = torch.ones(size, size, dtype=precision)
    return 2 * size**3 / min(repeat(lambda: square @ square, number=1, repeat=10))


if __name__ == "__main__":
    for label, figure in measure(load_config(sys.argv[1], sys.argv[2:])).items():
        print(f"{label:30}{figure:8.1f}")
