"""One process's share of a tournament: it holds the agents, and plays the chunks it is handed."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from shkobba_agents.agent import Agent
from shkobba_env.engine.views import views_to_move
from shkobba_eval.batches import DuelBatch
from shkobba_eval.records.recorder import Recorder
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import Scorer
from shkobba_eval.sides import SidesWorker, Subject
from shkobba_eval.tournament.entrants import Entrant
from shkobba_eval.tournament.pairing import Habits, Totals

if TYPE_CHECKING:
    from shkobba_eval.yardsticks.luck import LuckMeter

TIMED_ROUND_SHUFFLES, TIMED_MATCH_SHUFFLES = 32, 8
"""On a pairing's first shuffles, agents are asked for one move at a time, as an app would ask."""


class Fixture(NamedTuple):
    """One chunk of the shuffles of one pairing."""

    pair: tuple[int, int]  # indices of entrants
    chunk: range


class Played(NamedTuple):
    """A fixture's results. `records` holds its games as JSON Lines, if they were asked for."""

    totals: Totals
    is_seedless: bool
    records: str


class Referee(SidesWorker[Fixture, Played]):
    """Plays fixtures. It loads the agents only then, so that it can be sent to a process first."""

    def __init__(
        self, entrants: Sequence[Entrant], schedule: Schedule, move_timeout: float, recording: bool
    ) -> None:
        super().__init__([Subject(each.recipe, move_timeout) for each in entrants], schedule.seed)
        self._players = [each.players for each in entrants]
        self._schedule, self._recording = schedule, recording

    def run(self, fixture: Fixture) -> Played:
        everyone, (a, b) = list(map(self.team, range(len(self.sides)))), fixture.pair
        teams, names = (everyone[a], everyone[b]), self._players[a] + self._players[b]
        with _one_torch_thread():
            totals, records = self._watch(DuelBatch(teams, self._schedule, fixture.chunk, names))
        players = self._schedule.rules.players
        seedless = not any(agent.uses_seed(players) for team in teams for agent in team)
        return Played(totals, seedless, records)

    def on_load(self, agent: Agent) -> None:
        """One move before any game: it fails early, and takes start-up out of the timings."""
        games = self._schedule.episode.deal(np.zeros(1, dtype=np.uint64))
        agent.act(views_to_move(games, np.arange(1)))

    def _watch(self, batch: DuelBatch) -> tuple[Totals, str]:
        timed = TIMED_MATCH_SHUFFLES if self._schedule.whole_match else TIMED_ROUND_SHUFFLES
        singly = batch.chunk.start < timed
        scorer, habits = Scorer(batch), (Habits(), Habits())
        recorder = Recorder(batch.games, self._schedule.rules) if self._recording else None
        kept = []
        for turn in batch.turns(singly=singly):
            scorer.watch(turn)
            habits[turn.team].watch(turn, singly=singly)
            if recorder:
                recorder.watch(turn.rows, turn.moves, turn.ended)
            if self._schedule.remove_luck:
                kept.append(turn)
        score = scorer.score(self._meter.in_games(batch, kept) if kept else None)
        return Totals(score, *habits), recorder.lines(batch) if recorder else ""

    @cached_property
    def _meter(self) -> "LuckMeter":
        from shkobba_eval.yardsticks.luck import LuckMeter  # It loads the networks' code.

        return LuckMeter("hard")


@contextmanager
def _one_torch_thread() -> Iterator[None]:
    """Keep torch, if an agent has imported it, to one thread: its rounding depends on how many."""
    with ExitStack() as stack:
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        yield
