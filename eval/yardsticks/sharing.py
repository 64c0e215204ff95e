"""Sharing a measurement's jobs among the cores, with a result that is the same on any number."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import TypeVar

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT, LONGEST_STOP, CommandBot
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import whole_number
from shkobba_env.machine import check_memory, usable_cores
from shkobba_eval.tournament.round_robin import MAX_WORKERS
from shkobba_eval.tournament.workers import InProcess, Processes, Worker

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MAX_WORLDS = 4096

_WORKER_BYTES = 200e6
_LARGEST_CHUNK = 16  # shuffles


class Subject:
    """The agent that is measured. Each process loads its own, when it first needs it."""

    def __init__(self, spec: str, move_timeout: float | None = None) -> None:
        move_timeout = DEFAULT_TIMEOUT if move_timeout is None else move_timeout
        if not 0 < move_timeout < float("inf"):
            raise ShkobbaError(f"the time for a move must be above 0 seconds, not {move_timeout}.")
        self._spec, self._move_timeout = AgentSpec.parse(spec), move_timeout
        self.name, self._digests = spec, self._spec.digests()
        self._agent: Agent | None = None
        self.seconds_to_close = LONGEST_STOP * (self._spec.kind is Kind.COMMAND)

    def agent(self, seed: int) -> Agent:
        if self._agent is None:
            self._agent = self._spec.load(0)
            if self._spec.kind in (Kind.WEIGHTS, Kind.ONNX) and (
                self._spec.digests() != self._digests
            ):
                raise ShkobbaError(
                    f'the weights of "{self._spec}" changed as the measurement began. '
                    "Run it again, or on a copy if they are being trained."
                )
            if isinstance(self._agent, CommandBot):
                self._agent.timeout = self._move_timeout
        self._agent.reseed(seed)
        return self._agent

    def close(self) -> None:
        agent, self._agent = self._agent, None
        if agent is not None:
            agent.close()


def small_chunks(shuffles: int) -> Iterator[range]:
    """The shuffles' numbers in chunks. The first are single, so that a slow agent shows results."""
    start = 0
    while start < shuffles:
        stop = min(shuffles, start + min(_LARGEST_CHUNK, max(1, start // 2)))
        yield range(start, stop)
        start = stop


def in_order(
    worker: Worker[Job, Outcome], jobs: Iterable[Job], workers: int | None
) -> Generator[Outcome, None, None]:
    """The outcomes of the jobs in their order, from this many processes: by default, one a core."""
    cores, jobs = len(usable_cores()), iter(jobs)
    wanted = whole_number(cores if workers is None else workers, "workers", 1, MAX_WORKERS)
    first_jobs = list(islice(jobs, wanted))
    if (size := len(first_jobs)) > 1:
        advice = f"Give fewer workers: this machine has {cores} cores."
        check_memory(f"searching in {size} workers", _WORKER_BYTES, size, advice)
    pool = Processes(worker, size) if size > 1 else InProcess(worker)
    upcoming = chain(first_jobs, jobs)
    waiting: list[Job] = []
    finished: dict[Job, Outcome] = {}
    with closing(pool):
        while True:
            while pool.has_room() and (job := next(upcoming, None)) is not None:
                waiting.append(job)
                pool.submit(job)
            if not waiting:
                return
            finished.update([pool.collect()])
            while waiting and waiting[0] in finished:
                yield finished.pop(waiting.pop(0))
