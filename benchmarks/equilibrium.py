"""Draw the exploitability of `endgame` runs beside the solver's, in the same position.

python -m benchmarks.equilibrium PICTURE SWEEP NAME=KEY=VALUE...
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from shkobba_agents.endgame.fifth_deal import FifthDeal, read_opening
from shkobba_agents.endgame.strategies import RegretMinimiser
from shkobba_train.endgame import position_of
from shkobba_train.experiments.comparison import compare_groups
from shkobba_train.experiments.games import Games
from shkobba_train.experiments.grouping import arranged, grouped_runs
from shkobba_train.experiments.wording import compact


def main(picture: str, sweep: str, *labels: str) -> None:
    figure = Figure((5, 3.2), layout="constrained")
    axes, most = figure.subplots(), 0.0
    groups = arranged(grouped_runs([Path(sweep)], [], []), [], labels)
    for group in compare_groups(groups, None, None, Games(), []).groups:
        curve = [(p.at, p.exploitability) for p in group.by_moves[1:] if p.exploitability]
        moves, most = [at for at, _ in curve], max(most, curve[-1][0])
        axes.plot(moves, [each.mean for _, each in curve], label=group.name)
        axes.fill_between(moves, [e.low for _, e in curve], [e.high for _, e in curve], alpha=0.2)
        print(f"{group.name}: {curve[-1][1]:.4f} after {moves[-1]:,.0f} moves")

    deal = FifthDeal(read_opening(position_of(groups[0].runs[0].config) or {}))
    solver, visited, left = RegretMinimiser(deal.tree), [], []
    while solver.iterations * deal.tree.rows < most:
        solver.iterate()
        visited.append(solver.iterations * deal.tree.rows)
        left.append(deal.exploitability(solver.average()))
    axes.plot(visited, left, "k--", label="CFR+")
    print(f"CFR+: {left[-1]:.4f} after {solver.iterations} iterations of {deal.tree.rows:,} moves")
    axes.set(yscale="log", ylabel="Exploitability (points)")
    axes.set_xlabel("Moves played, or updated by the solver")
    axes.xaxis.set_major_formatter(lambda moves, _: compact(moves))
    axes.legend(frameon=False)
    figure.savefig(picture, dpi=130)


if __name__ == "__main__":
    main(*sys.argv[1:])
