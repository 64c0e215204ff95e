"""Policy-space response oracles (Lanctot and others, 2017) on the endgame, with PPO as the oracle.

python examples/psro.py psro    # and then: shkobba compare psro/curves.csv
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from shkobba_agents import mixture
from shkobba_eval import duel, exploit
from shkobba_train import train


def equilibrium(margins: NDArray[np.float64]) -> NDArray[np.float64]:
    """Weights that no member beats. The game is symmetric, so its value is zero."""
    size = len(margins)
    solved = linprog(np.zeros(size), margins, np.zeros(size), np.ones((1, size)), [1])
    return solved.x.clip(0)


def main(out: Path, iterations: int, steps: int, rounds: int, seed: int) -> None:
    population, margins, moves = ["random"], np.zeros((1, 1)), 0
    lines = ["moves,exploitability"]
    for number in range(iterations + 1):
        weights = dict(zip(population, equilibrium(margins), strict=True))
        meta = mixture({member: weight for member, weight in weights.items() if weight})
        found = exploit(meta, method="exact", episode="endgame", workers=1, quiet=True)
        lines.append(f"{moves},{found.exploitability.mean}")
        print(f"{moves:>10,} moves: {meta.name} is exploited for {found.exploitability.mean:.3f}")
        if number == iterations:
            break

        # Train a best response to the mixture, starting from the last one.
        settings = {"league.share": 1, "league.opponents": [meta], "ppo.advantages": "gae"}
        settings |= {"steps": steps, "seed": seed + number, "evaluation.every": steps}
        settings |= {"play.rounds": 1024, "init": out / str(number - 1) if number else None}
        run = train("endgame", out / str(number), overrides=settings, quiet=True)

        # Add it to the population, with its margin over each member.
        margins = np.pad(margins, (0, 1))
        for column, member in enumerate(population):
            result = duel(
                run.agent, member, episode="endgame", rounds=rounds, seed=seed, quiet=True
            )
            margins[-1, column], margins[column, -1] = result.margin.mean, -result.margin.mean
        moves += run.steps + 6 * rounds * len(population)
        population.append(run.agent)
    (out / "curves.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    for name, default in {"iterations": 6, "steps": 100_000, "rounds": 4000, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    main(**vars(parser.parse_args()))
