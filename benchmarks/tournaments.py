"""The benchmark's figures for a tournament: what it costs beyond playing its games.

Each figure is of `greedy` against `counter`, in a fresh process. It needs Linux or macOS.
"""

import resource
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from time import perf_counter, process_time
from typing import Any, NamedTuple

from benchmarks.process import Figures, megabytes
from shkobba_agents.loading.recipes import load_agent
from shkobba_env.rules import Rules
from shkobba_eval.batches import DuelBatch
from shkobba_eval.schedule import Schedule
from shkobba_eval.tournament.round_robin import Tournament, summarise

_A, _B = "greedy", "counter"
_ROUNDS_A_SECOND = 50_000  # For each of the benchmark's `--seconds`.


class _Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # of the main process alone
    megabytes: float  # likewise, at its peak
    result: Any


def tournament_costs(seconds: float) -> Figures:
    """A tournament's costs, beside those of its bare games, of a tenth of it and of two workers."""
    rounds = 2 * max(1, round(_ROUNDS_A_SECOND * seconds / 2))
    _cost(_tournament, 4)  # Compiling, if it is needed, must not count as a later process's memory.
    bare = _cost(_bare_games, rounds)
    tenth = _cost(_tournament, max(2, rounds // 20 * 2))
    one, two = _cost(_tournament, rounds), _cost(_tournament, rounds, 2)
    if one.result != two.result:
        raise RuntimeError("one worker and two gave different results.")
    return {
        "bare_playouts_cpu_seconds": bare.cpu_seconds,
        "tournament_cpu_seconds": one.cpu_seconds,
        "peak_megabytes": one.megabytes,
        "peak_megabytes_for_a_tenth": tenth.megabytes,
        "one_worker_seconds": one.seconds,
        "two_workers_seconds": two.seconds,
    }


def _bare_games(rounds: int) -> None:
    """The same games, with nobody keeping the score or studying the moves."""
    schedule, teams = Schedule.of(Rules(), rounds, None, 0), ([load_agent(_A)], [load_agent(_B)])
    for chunk in schedule.chunks():
        for _ in DuelBatch(teams, schedule, chunk).turns():
            pass


def _tournament(rounds: int, workers: int = 1) -> Any:
    tournament = Tournament([_A, _B], rounds=rounds)
    tournament.play(quiet=True, workers=workers)
    return summarise(tournament).pairings


def _cost(work: Callable[..., Any], *arguments: int) -> _Cost:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_timed, work, *arguments).result()


def _timed(work: Callable[..., Any], rounds: int, *arguments: int) -> _Cost:
    work(4)  # This process loads libraries and kernels untimed. Workers' start-up does count.
    started, cpu_started = perf_counter(), process_time()
    result = work(rounds, *arguments)
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return _Cost(perf_counter() - started, process_time() - cpu_started, peak, result)
