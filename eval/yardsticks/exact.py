"""An agent's exact exploitability in the fifth deal of two players, over some positions."""

import os
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from typing import Any, TypeAlias

import numpy as np

from shkobba_agents.endgame.fifth_deal import FifthDeal, Solved
from shkobba_agents.loading.recipes import load_agent
from shkobba_env.endgame.positions import in_fifth_deal, read_opening, require_two_players
from shkobba_env.engine.matches import new_games
from shkobba_env.errors import ShkobbaError
from shkobba_env.formats.json_input import file_name, json_lines, located, parse_json
from shkobba_env.formats.positions import position_to_dict
from shkobba_env.inputs import whole_number
from shkobba_env.rules import Rules
from shkobba_env.stepping import play_moves
from shkobba_eval.parallel import imap
from shkobba_eval.schedule import Schedule
from shkobba_eval.sides import Subject
from shkobba_eval.yardsticks.playouts import moves_of
from shkobba_eval.yardsticks.sharing import WORKER_BYTES, SubjectWorker

POSITIONS = 40
MAX_POSITIONS = 10_000

_OPENER = "hard:release=2,goal=round"  # It never changes, so neither do the usual positions.

Position: TypeAlias = Mapping[str, Any]
GivenPositions: TypeAlias = str | os.PathLike[str] | Sequence[Position]


def usual_positions(rules: Rules, size: int = POSITIONS, seed: int = 0) -> list[Position]:
    """The fifth deal's openings in some rounds that `hard:release=2` plays against itself."""
    require_two_players(rules.players)
    size, agent = whole_number(size, "the positions", 1, MAX_POSITIONS), load_agent(_OPENER)
    shuffles = range(2 * size)  # Ten diamonds end a few rounds early.
    games = new_games(rules, Schedule.of(rules, 2, None, seed).shuffle_seeds(shuffles))
    while len(live := np.flatnonzero(~in_fifth_deal(games) & ~games["state"]["round_over"])):
        play_moves(games, live, moves_of((agent, agent), games, live), whole_match=False)
    return [position_to_dict(game) for game in games[in_fifth_deal(games)][:size]]


def read_positions(given: GivenPositions) -> dict[str, Position]:
    """Those of a list or a JSON Lines file, by their places. Each must open a fifth deal."""
    listed: Iterable[tuple[str, Position | str]]
    if isinstance(given, str | os.PathLike):
        source = file_name(given)
        listed = ((f"{source}, line {line}", text) for line, text in json_lines(given))
    elif isinstance(given, Mapping):
        raise ShkobbaError("`positions` is a file or a list of them. For one, give `position`.")
    else:
        source, listed = "the list", ((f"position {n}", each) for n, each in enumerate(given, 1))
    positions: dict[str, Position] = {}
    for place, each in listed:
        with located(place):
            if len(positions) == MAX_POSITIONS:
                raise ShkobbaError(f"at most {MAX_POSITIONS:,} positions can be solved at once.")
            positions[place] = parse_json(each) if isinstance(each, str) else each
            read_opening(positions[place])
    if not positions:
        raise ShkobbaError(f"there is no position in {source}.")
    return positions


def exploit_exactly(
    subject: Subject, positions: Mapping[str, Position], workers: int | None = None
) -> Generator[tuple[Solved, ...], None, None]:
    """Solve each position, and yield the results so far. An error names the position's key."""
    found: tuple[Solved, ...] = ()
    jobs = positions.items()
    with closing(imap(_Solver(subject), jobs, workers, bytes_each=WORKER_BYTES)) as outcomes:
        for _, solved in outcomes:
            yield (found := (*found, solved))


class _Solver(SubjectWorker[tuple[str, Position], Solved]):
    def run(self, job: tuple[str, Position]) -> Solved:
        place, position = job
        agent = self.agent(0)
        with located(place):
            return FifthDeal(read_opening(position)).measure(agent)
