"""One process's share of a tournament: it holds the agents, and plays the chunks it is handed."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from shkobba_agents.agent import Agent
from shkobba_env.formats.positions import view_of
from shkobba_env.game import Game
from shkobba_eval.batches import DuelBatch
from shkobba_eval.parallel import Worker
from shkobba_eval.records.recorder import Recorder
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import Scorer
from shkobba_eval.tournament.entrants import AgentSetup, Entrant
from shkobba_eval.tournament.pairing import Habits, Totals
from shkobba_eval.yardsticks.subject import Subject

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


class Referee(Worker[Fixture, Played]):
    """Plays fixtures. It loads the agents only then, so that it can be sent to a process first."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        setups: Mapping[str, Sequence[AgentSetup]],
        schedule: Schedule,
        move_timeout: float,
        recording: bool,
    ) -> None:
        self._entrants, self._schedule, self._recording = entrants, schedule, recording
        self._sides = [
            [Subject(setup.spec, move_timeout, setup.sha256) for setup in setups[entrant.name]]
            for entrant in entrants
        ]
        self._teams: list[list[Agent]] = []
        self._loaded: list[Agent] = []
        self.seconds_to_close = sum(each.seconds_to_close for side in self._sides for each in side)

    def run(self, fixture: Fixture) -> Played:
        if not self._teams:
            self._teams = [list(map(self._load, side)) for side in self._sides]
        a, b = fixture.pair
        names = self._entrants[a].players + self._entrants[b].players
        with _one_torch_thread():
            teams = self._teams[a], self._teams[b]
            totals, records = self._watch(DuelBatch(teams, self._schedule, fixture.chunk, names))
        players = self._schedule.rules.players
        seedless = not any(agent.uses_seed(players) for team in teams for agent in team)
        return Played(totals, seedless, records)

    def close(self) -> None:
        """Close every agent, also if one fails to, or is loaded meanwhile by another thread."""
        while self._loaded:
            with ExitStack() as stack:
                while self._loaded:
                    stack.callback(self._loaded.pop().close)

    def _load(self, subject: Subject) -> Agent:
        agent = subject.load(self._schedule.seed, "tournament")
        self._loaded.append(agent)
        # One move before any game: it fails early, and takes start-up out of the timings.
        agent.act(view_of(Game(self._schedule.rules, seed=0).records[0], 0))
        return agent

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
        score = scorer.score(self._meter.in_games(batch, kept) if kept else 0.0)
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
