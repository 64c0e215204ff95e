"""An agent that is measured, as the processes that share the work hold it."""

from collections.abc import Iterator, Mapping
from math import inf

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT, LONGEST_STOP, CommandBot
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_eval.parallel import Job, Outcome, Worker
from shkobba_eval.schedule import growing_chunks

MAX_WORLDS = 4096
WORKER_BYTES = 200e6

_LARGEST_CHUNK = 16  # shuffles


class Subject:
    """A spec from which each process loads its own agent. `digests` are those of its files."""

    def __init__(
        self, spec: str, move_timeout: float | None = None, digests: Mapping[str, str] | None = None
    ) -> None:
        self._timeout = DEFAULT_TIMEOUT if move_timeout is None else check_timeout(move_timeout)
        self.name, self._spec = spec, AgentSpec.parse(spec)
        self._digests = self._spec.digests() if digests is None else digests
        self.seconds_to_close = LONGEST_STOP * (self._spec.kind is Kind.COMMAND)

    def load(self, seed: int, occasion: str = "measurement") -> Agent:
        agent = self._spec.load(seed)
        if self._spec.kind in (Kind.WEIGHTS, Kind.ONNX) and self._spec.digests() != self._digests:
            raise ShkobbaError(
                f'the weights of "{self.name}" changed as the {occasion} began, so its workers '
                "might play different ones. Run it again, or on a copy if they are being trained."
            )
        if isinstance(agent, CommandBot):
            agent.timeout = self._timeout
        return agent


class SubjectWorker(Worker[Job, Outcome]):
    """A worker that loads a subject when it first needs it, and closes it."""

    def __init__(self, subject: Subject) -> None:
        self.subject, self.seconds_to_close = subject, subject.seconds_to_close
        self._agent: Agent | None = None

    def agent(self, seed: int) -> Agent:
        if self._agent is None:
            self._agent = self.subject.load(0)
        self._agent.reseed(seed)
        return self._agent

    def close(self) -> None:
        agent, self._agent = self._agent, None
        if agent is not None:
            agent.close()


def check_timeout(seconds: float) -> float:
    if not 0 < seconds < inf:
        raise ShkobbaError(f"the time for a move must be above 0 seconds, not {seconds}.")
    return seconds


def small_chunks(shuffles: int) -> Iterator[range]:
    """The shuffles' numbers in chunks. The first are single, so that a slow agent shows results."""
    return growing_chunks(shuffles, 1, _LARGEST_CHUNK, growth=1 / 2)
