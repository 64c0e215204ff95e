"""How a yardstick's work on one agent is shared among processes."""

from collections.abc import Iterator

from shkobba_agents.agent import Agent
from shkobba_agents.wrappers.split import SplitAgent, is_second_partner
from shkobba_eval.parallel import Job, Outcome
from shkobba_eval.schedule import growing_chunks
from shkobba_eval.sides import SidesWorker, Subject

MAX_WORLDS = 4096
WORKER_BYTES = 200e6

_LARGEST_CHUNK = 16  # shuffles


class SubjectWorker(SidesWorker[Job, Outcome]):
    """A worker that measures one side."""

    def __init__(self, subject: Subject) -> None:
        super().__init__([subject])
        self.subject = subject

    def agent(self, seed: int) -> Agent:
        agent, *partner = self.team(0)
        agent = SplitAgent(agent, partner[0], is_second_partner) if partner else agent
        agent.reseed(seed)
        return agent


def small_chunks(shuffles: int) -> Iterator[range]:
    """The shuffles' numbers in chunks. The first are single, so that a slow agent shows results."""
    return growing_chunks(shuffles, 1, _LARGEST_CHUNK, growth=1 / 2)
