"""Playing a batch of rounds to their end, all in step, and recording the learner's turns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shkobba_agents.agent import Agent
from shkobba_agents.candidates import Assessment, Candidates, join, starts_of, states_of
from shkobba_agents.payoffs import ROUND_ONLY
from shkobba_agents.search.playouts import forced_move
from shkobba_agents.search.solver import Solver
from shkobba_agents.wrappers.handicaps import forget_history
from shkobba_env.engine.compiler import kernel
from shkobba_env.engine.matches import play_in_round
from shkobba_env.engine.random import draw_seeds
from shkobba_env.engine.records import Floats, Ints, Records
from shkobba_env.engine.views import views_to_move
from shkobba_env.stepping import moves_for, play_moves

Flags: TypeAlias = NDArray[np.bool_]


@dataclass(frozen=True)
class Seating:
    """Who plays which seat of each game."""

    forgetful: Flags  # (games, 2): the side is shown no history
    opponent_seats: Flags  # (games, seats): the opponent plays this seat, not the learner
    opponent: Agent
    target: int  # what the opponent is told where the learner plays for the round alone
    solver: Solver | None  # plays the learner's last deal

    def opponent_actions(self, games: Records, rows: Ints) -> Ints:
        views = views_to_move(games, rows)
        targets = views["state"]["rules"]["target"]
        targets[targets == ROUND_ONLY] = self.target
        return self.opponent.act(views)


class Experience(NamedTuple):
    """The learner's turns, each game's in order, and its assessment of each.

    A forced move is no turn, unless it ends a deal: the critic must know what that leaves.
    """

    games: Ints
    states: Records  # the whole truth
    seen: Records  # the state of the learner's view
    solved: Flags
    chosen: Ints  # the row that was played
    candidates: Candidates
    probabilities: Floats
    values: Floats

    def next_turns(self, owners: Ints) -> Ints:
        """For each turn, the next that has the same owner, or -1."""
        order = np.argsort(owners, kind="stable")
        following = np.full(len(order), -1)
        same = owners[order[1:]] == owners[order[:-1]]
        following[order[:-1][same]] = order[1:][same]
        return following


def play_rounds(
    games: Records,
    seating: Seating,
    assess: Callable[[Records], Assessment],
    random: np.random.Generator,
) -> Experience:
    """Finish the games' rounds. The learner draws its moves from what `assess` says."""
    steps = []
    live = np.arange(len(games))
    seats = games["state"]["turn"]
    while len(live := live[: _play_forced_moves(games, live)]):
        by_opponent = seating.opponent_seats[live, seats[live]]
        by_solver = ~by_opponent & (games["state"]["deck_size"][live] == 0) & bool(seating.solver)
        if len(rows := live[by_opponent]):
            actions = seating.opponent_actions(games, rows)
            play_moves(games, rows, moves_for(games, rows, actions), whole_match=False)
        if seating.solver and len(rows := live[by_solver]):
            steps.append(_take_turns(games, rows, seating, seating.solver.assess, random, True))
        if len(rows := live[~by_opponent & ~by_solver]):
            steps.append(_take_turns(games, rows, seating, assess, random, False))
    return _joined(steps)


def _take_turns(
    games: Records,
    rows: Ints,
    seating: Seating,
    assess: Callable[[Records], Assessment],
    random: np.random.Generator,
    solved: bool,
) -> Experience:
    states, views = states_of(games, rows), views_to_move(games, rows)
    forget_history(views, seating.forgetful[rows, states["turn"] & 1])
    candidates, probabilities, values = assess(views)
    chosen = candidates.sample(probabilities, draw_seeds(random, len(rows)))
    play_moves(games, rows, candidates.moves[chosen], whole_match=False)
    flags = np.full(len(rows), solved)
    return Experience(
        rows, states, states_of(views), flags, chosen, candidates, probabilities, values
    )


def _joined(steps: list[Experience]) -> Experience:
    games, states, seen, solved, chosen, candidates, probabilities, values = zip(
        *steps, strict=True
    )
    offsets = starts_of(np.array([len(step) for step in values]))[:-1]
    return Experience(
        np.concatenate(games),
        join(states),
        join(seen),
        np.concatenate(solved),
        np.concatenate([rows + offset for rows, offset in zip(chosen, offsets, strict=True)]),
        Candidates.joined(candidates),
        np.concatenate(probabilities),
        np.concatenate(values),
    )


@kernel
def _play_forced_moves(games: Records, live: Ints) -> int:
    """Play on to each game's next turn, and gather the games that have one in front of `live`."""
    going_on = 0
    for index in range(len(live)):
        game = games[live[index]]
        move = forced_move(game.state)
        while move >= 0:
            play_in_round(game, move)
            move = forced_move(game.state)
        if not game.state.round_over:
            live[going_on] = live[index]
            going_on += 1
    return going_on
