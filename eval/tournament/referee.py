"""One process's share of a tournament: it holds the agents, and plays the chunks it is handed."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from shkobba_agents.agent import Agent
from shkobba_agents.external.command_bot import LONGEST_STOP, CommandBot
from shkobba_agents.specs import AgentSpec, Kind
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.positions import view_of
from shkobba_env.game import Game
from shkobba_eval.batches import DuelBatch
from shkobba_eval.parallel import Worker
from shkobba_eval.records.recorder import Recorder
from shkobba_eval.schedule import Schedule
from shkobba_eval.scores import Scorer
from shkobba_eval.tournament.entrants import AgentSetup, Entrant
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
        self._entrants, self._setups, self._schedule = entrants, setups, schedule
        self._move_timeout, self._recording = move_timeout, recording
        self._teams: list[list[Agent]] = []
        self._loaded: list[Agent] = []
        kinds = [AgentSpec.parse(spec).kind for entrant in entrants for spec in entrant.specs]
        self.seconds_to_close = LONGEST_STOP * kinds.count(Kind.COMMAND)

    def run(self, fixture: Fixture) -> Played:
        if not self._teams:
            self._teams = [list(map(self._load, self._setups[e.name])) for e in self._entrants]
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

    def _load(self, setup: AgentSetup) -> Agent:
        spec = AgentSpec.parse(setup.spec)
        agent = spec.load(self._schedule.seed)
        self._loaded.append(agent)
        if spec.kind in (Kind.WEIGHTS, Kind.ONNX) and spec.digests() != setup.sha256:
            raise ShkobbaError(
                f'the weights of "{setup.spec}" changed as the tournament began, so its workers '
                "might play different ones. Run it again, or on a copy if they are being trained."
            )
        if isinstance(agent, CommandBot):
            agent.timeout = self._move_timeout
        # One move before any game: it fails early, and takes start-up out of the timings.
        agent.act(view_of(Game(self._schedule.rules, seed=0).records[0], 0))
        return agent

    def _watch(self, batch: DuelBatch) -> tuple[Totals, str]:
        timed = TIMED_MATCH_SHUFFLES if self._schedule.whole_match else TIMED_ROUND_SHUFFLES
        singly = batch.chunk.start < timed
        scorer, habits = Scorer(batch), (Habits(), Habits())
        recorder = Recorder(batch) if self._recording else None
        kept = []
        for turn in batch.turns(singly=singly):
            scorer.watch(turn)
            habits[turn.team].watch(turn, singly=singly)
            if recorder:
                recorder.watch(turn)
            if self._schedule.remove_luck:
                kept.append(turn)
        score = scorer.score(self._meter.in_games(batch, kept) if kept else 0.0)
        return Totals(score, *habits), recorder.lines() if recorder else ""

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
