"""Playing one chunk of duplicate deals, all its games in step."""

from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.external.bots import Bot, actions_of
from shkobba_env.engine.matches import new_games
from shkobba_env.engine.records import Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import moves_for, play_moves
from shkobba_eval.schedule import Schedule

Team: TypeAlias = Sequence[Agent]
"""Who plays a side: one agent, or with four players one for each seat."""

_OVER = -1


class Turn(NamedTuple):
    """The moves that one agent has just made, one in each of some games."""

    team: int  # 0 for A, 1 for B
    rows: Ints
    views: Records
    actions: Ints
    moves: Ints
    seconds: float
    ended: NDArray[np.bool_]  # where the move ended a round


class DuelBatch:
    """Rows `2n` and `2n + 1` hold the chunk's deal n. Team A is side 0 in the first of the two."""

    def __init__(self, teams: tuple[Team, Team], schedule: Schedule, chunk: range) -> None:
        self.schedule, self.chunk = schedule, chunk
        self.games = new_games(schedule.rules, schedule.deal_seeds(chunk).repeat(2))
        self._agents = [(team, agent) for team in range(2) for agent in teams[team]]

        # By row and seat, an index into `_agents`. Partners change seats from deal to deal.
        rows, seats = np.ogrid[: len(self.games), : schedule.rules.players]
        team, partner = (rows ^ seats) & 1, (chunk.start + rows // 2 + seats // 2) & 1
        self.seating = np.where(
            team == 0, partner % len(teams[0]), len(teams[0]) + partner % len(teams[1])
        )

    def turns(self, *, singly: bool = False) -> Iterator[Turn]:
        """Play every game to its end. With `singly`, an agent is asked for one move at a time."""
        for place, (_, agent) in enumerate(self._agents):
            agent.reseed(self.schedule.agent_seed(self.chunk, place))
        seat, over = self.games["state"]["turn"], self.games["state"]["round_over"]
        every_row = np.arange(len(self.games))
        while not over.all():
            to_move = np.where(over, _OVER, self.seating[every_row, seat])
            for place, (team, agent) in enumerate(self._agents):
                rows = np.flatnonzero(to_move == place)
                if len(rows):
                    for some in rows[:, None] if singly else [rows]:
                        yield self._play(team, agent, some)

    def _play(self, team: int, agent: Agent, rows: Ints) -> Turn:
        views = views_to_move(self.games, rows)
        started = perf_counter()
        answers = agent.moves(views) if isinstance(agent, Bot) else np.asarray(agent.act(views))
        seconds = perf_counter() - started
        if isinstance(agent, Bot):
            actions, moves = actions_of(answers), answers
        else:
            actions, moves = answers, moves_for(self.games, rows, answers)
        ended = play_moves(self.games, rows, moves, whole_match=self.schedule.whole_match)
        return Turn(team, rows, views, actions, moves, seconds, ended)
