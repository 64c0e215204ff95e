"""The agent that a yardstick measures, as the processes that share the work hold it."""

from collections.abc import Iterator
from typing import TypeVar

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT, LONGEST_STOP, CommandBot
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_eval.parallel import Worker

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

MAX_WORLDS = 4096
WORKER_BYTES = 200e6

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


class SubjectWorker(Worker[Job, Outcome]):
    """A worker that measures a subject, and closes it."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.seconds_to_close = subject, subject.seconds_to_close

    def close(self) -> None:
        self.subject.close()


def small_chunks(shuffles: int) -> Iterator[range]:
    """The shuffles' numbers in chunks. The first are single, so that a slow agent shows results."""
    start = 0
    while start < shuffles:
        stop = min(shuffles, start + min(_LARGEST_CHUNK, max(1, start // 2)))
        yield range(start, stop)
        start = stop
