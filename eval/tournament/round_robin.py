"""A round robin on the same duplicate deals, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import combinations
from math import inf
from time import perf_counter
from typing import TypeAlias

from shkobba_agents.external.command_bot import DEFAULT_TIMEOUT
from shkobba_env.errors import ShkobbaError
from shkobba_env.inputs import whole_number
from shkobba_env.machine import usable_cores
from shkobba_env.rules import Rules, as_rules
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import Score
from shkobba_eval.stats.sequential import SequentialTest, Verdict
from shkobba_eval.tournament.agent_setup import AgentSetup
from shkobba_eval.tournament.entrants import read_entrants
from shkobba_eval.tournament.habits import Habits
from shkobba_eval.tournament.referee import Job, Outcome, Referee
from shkobba_eval.tournament.workers import InProcess, Processes

MAX_WORKERS = 1024

_LOOKAHEAD = 64  # How many finished chunks may wait for a slow one before them.

OnRecords: TypeAlias = Callable[[str], object]


@dataclass
class Pairing:
    """What two entrants have played so far."""

    score: Score = field(default_factory=Score)
    verdict: Verdict | None = None


class Tournament:
    """Every entrant against every other. The results so far outlast an error or Ctrl-C.

    >>> tournament = Tournament(["greedy", "counter", "pimc"], rounds=2000)
    >>> tournament.play()
    >>> summarise(tournament).standings[0].name
    'pimc'
    """

    def __init__(
        self,
        agents: Sequence[str | os.PathLike[str]],
        *,
        rules: Rules = Rules(),  # noqa: B008
        rounds: int | None = None,
        matches: int | None = None,
        seed: int = 0,
        sprt: SequentialTest | None = None,
        move_timeout: float = DEFAULT_TIMEOUT,
    ) -> None:
        if not 0 < move_timeout < inf:
            raise ShkobbaError(f"the time for a move must be above 0 seconds, not {move_timeout}.")
        rules = as_rules(rules)
        self.schedule = Schedule.of(rules, rounds, matches, seed)
        self.entrants = read_entrants(agents, rules)
        # Now, since a run that is still training may have other weights by the end.
        self.setups = {each.name: list(map(AgentSetup.of, each.specs)) for each in self.entrants}
        self.sprt = sprt and sprt.settled(self.schedule.whole_match)
        self.move_timeout = move_timeout
        self.pairings = {pair: Pairing() for pair in combinations(range(len(agents)), 2)}
        self.habits = [Habits() for _ in agents]
        self.workers, self.seconds = 0, 0.0

    @property
    def games(self) -> int:
        """How many have been played."""
        return sum(2 * pairing.score.sample.deals for pairing in self.pairings.values())

    @property
    def games_left(self) -> int:
        """How many are still to play, at most."""
        open_pairings = (pairing for pairing in self.pairings.values() if not pairing.verdict)
        return sum(2 * (self.schedule.deals - each.score.sample.deals) for each in open_pairings)

    def play(
        self,
        *,
        workers: int | None = None,
        on_records: OnRecords | None = None,
        on_progress: Callable[[], object] = lambda: None,
    ) -> None:
        """Play in this many processes, by default one a core.

        `on_records`, such as a file's `write`, gets the finished games as JSON Lines.
        """
        if self.games:
            raise ShkobbaError("this tournament has been played. Make a new one.")
        wanted = len(usable_cores()) if workers is None else workers
        jobs = zip(range(whole_number(wanted, "workers", 1, MAX_WORKERS)), self._jobs())  # noqa: B905
        self.workers = len(list(jobs))

        referee = Referee(self.entrants, self.schedule, self.move_timeout, on_records is not None)
        started = perf_counter()
        pool = Processes(referee, self.workers) if self.workers > 1 else InProcess(referee)
        # Outcomes count in the order of their jobs, whichever process finishes first.
        waiting: deque[Job] = deque()
        finished: dict[Job, Outcome] = {}
        with closing(pool):
            try:
                upcoming = self._jobs()
                while self.games_left:
                    while pool.has_room() and len(finished) < _LOOKAHEAD:
                        if (job := next(upcoming, None)) is None:
                            break
                        waiting.append(job)
                        pool.submit(job)
                    finished.update([pool.collect()])
                    while waiting and waiting[0] in finished:
                        job = waiting.popleft()
                        self._count(job, finished.pop(job), on_records)
                    on_progress()
            finally:
                self.seconds = perf_counter() - started
                for job in filter(finished.__contains__, waiting):
                    self._count(job, finished[job], on_records)

    def _jobs(self) -> Iterator[Job]:
        """All pairings advance together, so that partial results are on the same deals too."""
        for chunk in self.schedule.chunks():
            for pair, pairing in self.pairings.items():
                if not pairing.verdict:
                    yield Job(pair, chunk)

    def _count(self, job: Job, outcome: Outcome, on_records: OnRecords | None) -> None:
        pairing = self.pairings[job.pair]
        if pairing.verdict:
            return
        pairing.score += outcome.score
        for entrant, habits in zip(job.pair, outcome.habits, strict=True):
            self.habits[entrant] += habits
        if self.sprt:
            pairing.verdict = self.sprt.verdict(pairing.score.sample, self.schedule.whole_match)
        if on_records:
            on_records(outcome.records)
