"""Playing one chunk of duplicate shuffles, with all its games in step."""

import json
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.external.bots import ExternalBot, actions_of
from shkobba_env.encoding.actions import NO_MOVE
from shkobba_env.engine.records import Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.errors import IllegalMoveError
from shkobba_env.formats.json_input import located
from shkobba_env.formats.legality import why_not_action
from shkobba_env.formats.positions import view_to_dict
from shkobba_env.inputs import action_array
from shkobba_env.stepping import find_moves, play_moves
from shkobba_eval.schedule import Schedule

Team: TypeAlias = Sequence[Agent]
"""The agents of one entrant: one for all its seats, or with four players one for each."""

_OVER = -1


class Turn(NamedTuple):
    """The moves that one agent has just made, one in each of some games of a batch."""

    team: int  # 0 for A, 1 for B
    rows: Ints  # the games; the other arrays have one entry for each
    views: Records  # as they were before the moves
    actions: Ints
    moves: Ints
    seconds: float  # that the agent took for all of them
    ended: NDArray[np.bool_]  # where the move ended a round


class DuelBatch:
    """The games of one chunk between teams A and B.

    Rows `2n` and `2n + 1` of `games` hold the chunk's shuffle n, and A is side 0 in the first of
    the two. `names` has a name for each agent, A's first. By default, each has that of its class.
    """

    def __init__(
        self, teams: tuple[Team, Team], schedule: Schedule, chunk: range, names: Sequence[str] = ()
    ) -> None:
        self.schedule, self.chunk = schedule, chunk
        self.games = schedule.episode.deal(schedule.shuffle_seeds(chunk).repeat(2))
        self._agents = [(team, agent) for team in range(2) for agent in teams[team]]
        self.names = names or [type(agent).__name__ for _, agent in self._agents]

        rows, seats = np.ogrid[: len(self.games), : schedule.rules.players]
        team, partner = (rows ^ seats) & 1, (chunk.start + rows // 2 + seats // 2) & 1
        self.seating = np.where(
            team == 0, partner % len(teams[0]), len(teams[0]) + partner % len(teams[1])
        )
        """Which agent sits where, `(games, seats)`. Partners change seats with each shuffle."""

    def turns(self, *, singly: bool = False) -> Iterator[Turn]:
        """Play every game to its end. With `singly`, an agent is asked for one move at a time."""
        for place, (_, agent) in enumerate(self._agents):
            agent.reseed(self.schedule.agent_seed(self.chunk, place))
        seat, every_row = self.games["state"]["turn"], np.arange(len(self.games))
        while not (over := self.schedule.episode.is_over(self.games)).all():
            to_move = np.where(over, _OVER, self.seating[every_row, seat])
            for place in range(len(self._agents)):
                rows = np.flatnonzero(to_move == place)
                if len(rows):
                    for some in rows[:, None] if singly else [rows]:
                        yield self._play(place, some)

    def _play(self, place: int, rows: Ints) -> Turn:
        (team, agent), views = self._agents[place], views_to_move(self.games, rows)
        started = perf_counter()
        answers = (
            agent.moves(views) if isinstance(agent, ExternalBot) else agent.act_in(views, rows // 2)
        )
        seconds = perf_counter() - started
        if isinstance(agent, ExternalBot):
            actions, moves = actions_of(answers), answers
        else:
            with located(f'the agent "{self.names[place]}" gave no legal action'):
                actions = action_array(answers)
                moves = self._legal_moves(rows, actions)
        ended = play_moves(self.games, rows, moves, whole_match=self.schedule.whole_match)
        return Turn(team, rows, views, actions, moves, seconds, ended)

    def _legal_moves(self, rows: Ints, actions: Ints) -> Ints:
        moves = find_moves(self.games, rows, actions)
        if len(illegal := np.flatnonzero(moves == NO_MOVE)):
            (view,) = views_to_move(self.games, rows[illegal[:1]])
            reason = why_not_action(view["state"], int(actions[illegal[0]]))
            raise IllegalMoveError(f"{reason}\nThe view was:\n{json.dumps(view_to_dict(view))}")
        return moves
