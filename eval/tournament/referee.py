"""One process's share of a tournament: it holds the agents, and plays the chunks it is handed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import LONGEST_STOP, CommandBot
from shkobba_agents.specs import load_agent
from shkobba_env.errors import IllegalMoveError
from shkobba_env.formats.positions import view_of
from shkobba_env.game import Game
from shkobba_eval.batches import DuelBatch
from shkobba_eval.records.recorder import Recorder
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import Score, Scorer
from shkobba_eval.tournament.entrants import Entrant
from shkobba_eval.tournament.habits import Habits

TIMED_ROUND_DEALS, TIMED_MATCH_DEALS = 32, 8
"""In a pairing's first deals the agents are asked for one move at a time, as an app would ask."""


class Job(NamedTuple):
    pair: tuple[int, int]  # indices of entrants
    chunk: range


class Outcome(NamedTuple):
    score: Score
    habits: tuple[Habits, Habits]
    records: str


class Referee:
    """Made in the parent process, where it holds no agent yet."""

    def __init__(
        self, entrants: Sequence[Entrant], schedule: Schedule, move_timeout: float, recording: bool
    ) -> None:
        self._entrants, self._schedule = entrants, schedule
        self._move_timeout, self._recording = move_timeout, recording
        self._teams: list[list[Agent]] = []
        self._loaded: list[Agent] = []
        specs = [spec for entrant in entrants for spec in entrant.specs]
        self.seconds_to_close = LONGEST_STOP * sum(spec.startswith("cmd:") for spec in specs)

    def run(self, job: Job) -> Outcome:
        if not self._teams:
            self._teams = [list(map(self._load, entrant.specs)) for entrant in self._entrants]
        a, b = job.pair
        batch = DuelBatch((self._teams[a], self._teams[b]), self._schedule, job.chunk)
        try:
            with _one_torch_thread():
                return self._watch(batch, self._entrants[a], self._entrants[b])
        except IllegalMoveError as error:
            pairing = f'"{self._entrants[a].name}" against "{self._entrants[b].name}"'
            raise IllegalMoveError(f"in {pairing}: {error}") from None

    def close(self) -> None:
        """Close every agent, also if one fails to, or is loaded meanwhile by another thread."""
        while self._loaded:
            with ExitStack() as stack:
                while self._loaded:
                    stack.callback(self._loaded.pop().close)

    def _load(self, spec: str) -> Agent:
        agent = load_agent(spec, seed=self._schedule.seed)
        self._loaded.append(agent)
        if isinstance(agent, CommandBot):
            agent.timeout = self._move_timeout
        # One move before any game: it fails early, and takes start-up out of the timings.
        agent.act(view_of(Game(self._schedule.rules, seed=0).records[0], 0))
        return agent

    def _watch(self, batch: DuelBatch, a: Entrant, b: Entrant) -> Outcome:
        timed = TIMED_MATCH_DEALS if self._schedule.whole_match else TIMED_ROUND_DEALS
        singly = batch.chunk.start < timed
        scorer, habits = Scorer(batch), (Habits(), Habits())
        recorder = Recorder(batch, a.players + b.players) if self._recording else None
        for turn in batch.turns(singly=singly):
            scorer.watch(turn)
            habits[turn.team].watch(turn, singly=singly)
            if recorder:
                recorder.watch(turn)
        return Outcome(scorer.score(), habits, recorder.lines() if recorder else "")


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Sums, and so moves, must not depend on the number of cores. Only agents import torch."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
