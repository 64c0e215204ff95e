"""Draw the exploitability of `endgame` runs beside the solver's, in the same position.

python -m benchmarks.equilibrium FIGURE.svg NAME=FOLDER...
"""

import sys
from pathlib import Path

from matplotlib.figure import Figure

from shkobba_agents.endgame.fifth_deal import FifthDeal, read_opening
from shkobba_agents.endgame.strategies import RegretMinimiser
from shkobba_train.endgame import position_of
from shkobba_train.experiments.comparison import compare_groups
from shkobba_train.experiments.games import Games
from shkobba_train.experiments.grouping import grouped_runs


def main(picture: str, *named_folders: str) -> None:
    figure = Figure((5, 3.2), layout="constrained")
    axes, most = figure.subplots(), 0.0
    for name, _, folder in (each.partition("=") for each in named_folders):
        [runs] = grouped_runs([Path(folder)], [], [])
        [group] = compare_groups([runs], None, None, Games(), []).groups
        curve = [(p.at, p.exploitability) for p in group.by_moves[1:] if p.exploitability]
        moves, most = [at for at, _ in curve], max(most, curve[-1][0])
        axes.plot(moves, [each.mean for _, each in curve], label=f"{name}, {group.seeds} seeds")
        axes.fill_between(moves, [e.low for _, e in curve], [e.high for _, e in curve], alpha=0.2)
        print(f"{name}: {curve[-1][1]:.4f} after {moves[-1]:,.0f} moves")

    deal = FifthDeal(read_opening(position_of(runs.runs[0].config) or {}))
    solver, visited, left = RegretMinimiser(deal.tree), [], []
    while solver.iterations * deal.tree.rows < most:
        solver.iterate()
        visited.append(solver.iterations * deal.tree.rows)
        left.append(deal.exploitability(solver.average()))
    axes.plot(visited, left, "k--", label="CFR+")
    print(f"CFR+: {left[-1]:.4f} after {solver.iterations} iterations of {deal.tree.rows:,} moves")
    axes.set(yscale="log", ylabel="Exploitability (points)")
    axes.set_xlabel("Moves played, or moves of the tree that the solver has updated")
    axes.legend(frameon=False)
    figure.savefig(picture, metadata={"Date": None} if picture.endswith(".svg") else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
