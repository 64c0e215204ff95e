"""The benchmark's figures for the solver of the fifth deal, and the peer's."""

import resource
from statistics import median
from time import perf_counter

from benchmarks.playing import speed_of
from benchmarks.process import Figures, measure_apart, megabytes
from shkobba_agents import load_agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_agents.endgame.strategies import RegretMinimiser
from shkobba_env import Game
from shkobba_env.endgame.positions import in_fifth_deal, read_opening
from shkobba_env.engine.records import Records

POSITIONS = 15
TOLERANCE = 0.001


def _openings() -> list[Records]:
    """The start of the fifth deal in the first rounds of `hard:release=2` against itself."""
    hard, openings = load_agent("hard:release=2"), []
    for seed in range(POSITIONS):
        game = Game(seed=seed)
        while not in_fifth_deal(game.records)[0]:
            game.play(hard.choose(game.view(game.turn)))
        openings.append(read_opening(game.position()))
    return openings


def fifth_deal_cfr(seconds: float) -> Figures:
    """Turns with a choice updated a second, in the tree of the median size."""
    trees = sorted((FifthDeal(each).tree for each in _openings()), key=lambda t: len(t.turns))
    tree = trees[len(trees) // 2]
    choices = int((tree.turns["stop"] - tree.turns["start"] > 1).sum())
    solver = RegretMinimiser(tree)

    def iterate() -> int:
        solver.iterate()
        return choices

    return speed_of(iterate, seconds)


def leduc_cfr(seconds: float) -> Figures:
    """Information states updated a second by OpenSpiel's C++ CFR+."""
    import pyspiel

    solver = pyspiel.CFRPlusSolver(pyspiel.load_game("leduc_poker"))
    states = len(solver.tabular_average_policy().policy_table())

    def iterate() -> int:
        solver.evaluate_and_update_policy()
        return states

    return speed_of(iterate, seconds)


def solved_positions(seconds: float) -> Figures:
    """The second of two processes, so that compiling does not count as memory."""
    return [measure_apart(f"{__name__}:solve_here", seconds, 1) for _ in range(2)][1]


def solve_here(_: float) -> Figures:
    """The median time to build a position's tree and solve it, and this process's peak memory."""
    times = []
    for opening in _openings():
        started = perf_counter()
        RegretMinimiser(FifthDeal(opening).tree).solve(TOLERANCE)
        times.append(perf_counter() - started)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"seconds": median(times), "megabytes": megabytes(peak)}
