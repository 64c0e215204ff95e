"""PPO, magnetic mirror descent, NFSP and OpenSpiel's MCCFR on the endgame, with equal budgets.

python -m benchmarks.equilibrium FOLDER

Every run simulates the same number of moves. Each network method tries four settings on one seed,
and its best is then run on five other seeds. Runs that are in the folder are kept.
"""

import argparse
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyspiel
from matplotlib.figure import Figure
from open_spiel.python.algorithms.external_sampling_mccfr import ExternalSamplingSolver

from shkobba_agents import openspiel_agent
from shkobba_agents.endgame.fifth_deal import FifthDeal
from shkobba_env.openspiel.endgame import ENDGAME_TYPE
from shkobba_train import compare, train
from shkobba_train.experiments.comparison import Comparison
from shkobba_train.experiments.wording import compact

TUNING_SEED, POINTS = 100, 5
NFSP = f"{Path(__file__).parents[1] / 'examples' / 'nfsp.py'}:Nfsp"

SHARED = {"play.rounds": 1024, "ppo.advantages": "gae", "ppo.minibatches": 16}
"""Without playouts, all the moves that a network's run simulates count towards its steps."""

RATES = (0.002, 0.008)
"""Every network tries both learning rates, with both values of its method's main setting."""

METHODS: dict[str, list[dict[str, Any]]] = {
    "PPO": [{"ppo.entropy": each, "ppo.final_entropy": each / 2} for each in (0.05, 0.15)],
    "MMD": [
        {"ppo.magnet": each, "ppo.proximal": each, "ppo.entropy": 0.05, "ppo.final_entropy": 0.025}
        for each in (0.05, 0.2)
    ],
    "NFSP": [{"method": NFSP, "options.anticipation": each} for each in (0.1, 0.4)],
}


class Mccfr(ExternalSamplingSolver):  # type: ignore[misc]
    """OpenSpiel's own solver, counting the moves that it makes. It has no setting to tune."""

    moves = 0

    def _update_regrets(self, state: Any, player: int) -> float:
        self.moves += state.move_number() > 2  # The first two deal the hands.
        return super()._update_regrets(state, player)


def run_mccfr(curves: Path, moves: int, seeds: int) -> None:
    game = pyspiel.load_game(ENDGAME_TYPE.short_name)
    deal, lines = FifthDeal(game.episode.opening), ["seed,moves,exploitability"]
    for seed in range(seeds):
        np.random.seed(seed)  # noqa: NPY002 (the solver draws from the global generator)
        solver = Mccfr(game)
        for budget in range(moves // POINTS, moves + 1, moves // POINTS):
            while solver.moves < budget:
                solver.iteration()
            strategy = deal.strategy_of(openspiel_agent(solver.average_policy()), every_suit=False)
            lines.append(f"{seed},{budget},{deal.exploitability(strategy)}")
    curves.write_text("\n".join(lines) + "\n")


def run_network(settings: dict[str, Any], folder: Path, moves: int, seed: int) -> float:
    every = moves if seed == TUNING_SEED else moves // POINTS
    overrides = SHARED | settings | {"steps": moves, "seed": seed, "evaluation.every": every}
    run = train("endgame", folder, overrides=overrides, resume=folder.exists(), quiet=True)
    assert run is not None
    assert run.exploitability is not None
    return run.exploitability


def tuned(name: str, folder: Path, moves: int) -> dict[str, Any]:
    trials = [own | {"ppo.learning_rate": rate} for own, rate in product(METHODS[name], RATES)]
    results = []
    for number, settings in enumerate(trials):
        results.append(run_network(settings, folder / f"{name}-{number}", moves, TUNING_SEED))
        print(f"{name} {results[-1]:.4f} with {settings}")
    return trials[np.argmin(results)]


def draw(comparison: Comparison, picture: Path) -> None:
    figure = Figure((5, 3.2), layout="constrained")
    axes = figure.subplots()
    for group in comparison.groups:
        curve = [(p.at, p.exploitability) for p in group.by_moves if p.at and p.exploitability]
        moves = [at for at, _ in curve]
        axes.plot(moves, [each.mean for _, each in curve], marker=".", label=group.name)
        axes.fill_between(moves, [e.low for _, e in curve], [e.high for _, e in curve], alpha=0.2)
    axes.set(xlabel="Moves simulated", ylabel="Exploitability (points)", ylim=0)
    axes.xaxis.set_major_formatter(lambda moves, _: compact(moves))
    axes.legend(frameon=False)
    figure.savefig(picture, dpi=130)


def main(folder: Path, moves: int, seeds: int) -> None:
    labels: dict[str, dict[str, Any]] = {"MCCFR": {"method": "MCCFR"}}
    for name in METHODS:
        labels[name] = best = tuned(name, folder / "tuning", moves)
        for seed in range(seeds):
            run_network(best, folder / name / f"seed-{seed}", moves, seed)
    if not (curves := folder / "MCCFR.csv").exists():
        run_mccfr(curves, moves, seeds)
    labels["PPO"] = labels["PPO"] | {"method": "ppo", "ppo.magnet": 0}
    comparison = compare(*(folder / name for name in METHODS), curves, label=labels)
    draw(comparison, folder / "equilibrium.png")
    print(comparison)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--moves", type=int, default=400_000)
    parser.add_argument("--seeds", type=int, default=5)
    main(**vars(parser.parse_args()))
