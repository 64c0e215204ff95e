"""An agent's exact exploitability in the fifth deal of two players, over some positions."""

import os
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from typing import Any, NamedTuple, Self

import numpy as np

from shkobba_agents.endgame.fifth_deal import (
    FifthDeal,
    in_fifth_deal,
    read_opening,
    require_two_players,
)
from shkobba_agents.specs import load_agent
from shkobba_env.engine.matches import new_games
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines, located, parse_json
from shkobba_env.formats.positions import position_to_dict
from shkobba_env.inputs import whole_number
from shkobba_env.rules import Rules
from shkobba_env.stepping import play_moves
from shkobba_eval.parallel import imap
from shkobba_eval.schedule import Schedule
from shkobba_eval.stats.intervals import Estimate
from shkobba_eval.stats.tallies import Tally
from shkobba_eval.yardsticks.playouts import moves_of
from shkobba_eval.yardsticks.subject import WORKER_BYTES, Subject, SubjectWorker

POSITIONS = 40
MAX_POSITIONS = 10_000

DRAWS = 8
"""How often an agent is asked at each turn, if it chooses at random and can't say how."""

_OPENER = "hard:release=2,goal=round"  # It never changes, so neither do the usual positions.
_TRIAL_TURNS = 200

Position = Mapping[str, Any]


class Solved(NamedTuple):
    """One position's figures, in points. `value` is the starter's margin in the equilibrium."""

    exploitability: float
    loss: float
    value: float
    is_exact: bool
    """False if the agent's chances were estimated by draws, which overstates its exploitability."""


class ExactExploitation(NamedTuple):
    """The results so far. The intervals are over the positions."""

    rounds: int
    exploitability: Estimate
    loss: Estimate
    """What the agent loses to the equilibrium."""
    is_exact: bool
    positions: tuple[Solved, ...]

    @classmethod
    def of(cls, positions: tuple[Solved, ...]) -> Self:
        gains, losses, _, exact = zip(*positions, strict=True)
        means = Tally.of(np.ones(len(positions)), {"gain": gains, "loss": losses})
        return cls(len(positions), means["gain"], means["loss"], all(exact), positions)


def usual_positions(rules: Rules, size: int = POSITIONS, seed: int = 0) -> list[Position]:
    """The fifth deal's openings in some rounds that `hard:release=2` plays against itself."""
    require_two_players(rules.players)
    size, agent = whole_number(size, "the positions", 1, MAX_POSITIONS), load_agent(_OPENER)
    shuffles = range(2 * size)  # Ten diamonds end a few rounds early.
    games = new_games(rules, Schedule.of(rules, 2, None, seed).shuffle_seeds(shuffles))
    while len(live := np.flatnonzero(~in_fifth_deal(games) & ~games["state"]["round_over"])):
        play_moves(games, live, moves_of((agent, agent), games, live), whole_match=False)
    return [position_to_dict(game) for game in games[in_fifth_deal(games)][:size]]


def read_positions(path: str | os.PathLike[str]) -> list[Position]:
    """The positions of a JSON Lines file, each checked to be the opening of a fifth deal."""
    positions: list[Position] = []
    for line, text in json_lines(path):
        with located(f"{file_name(path)}, line {line}"):
            if len(positions) == MAX_POSITIONS:
                raise ShkobbaError(f"at most {MAX_POSITIONS:,} positions can be solved at once.")
            positions.append(parse_json(text))
            read_opening(positions[-1])
    if not positions:
        raise ShkobbaError(f"there is no position in {file_name(path)}.")
    return positions


def exploit_exactly(
    subject: Subject, positions: Sequence[Position], workers: int | None = None
) -> Generator[ExactExploitation, None, None]:
    """Solve each position, and yield the results so far."""
    found: tuple[Solved, ...] = ()
    with closing(imap(_Solver(subject), positions, workers, bytes_each=WORKER_BYTES)) as outcomes:
        for _, solved in outcomes:
            yield ExactExploitation.of(found := (*found, solved))


class _Solver(SubjectWorker[Position, Solved]):
    def run(self, job: Position) -> Solved:
        deal, agent = FifthDeal(read_opening(job)), self.agent(0)
        turns = len(deal.tree.turns)
        some = deal.views(np.arange(0, turns, -(-turns // _TRIAL_TURNS)))
        is_exact = np.array_equal(agent.chances(some), agent.chances(some))
        strategy = deal.strategy_of(agent, 1 if is_exact else DRAWS)
        return Solved(deal.exploitability(strategy), deal.loss(strategy), deal.value, is_exact)
