"""The scripts that train many runs of the endgame, at a tiny budget."""

import runpy
from pathlib import Path

import numpy as np
import pytest

from shkobba_train import compare

PSRO = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "psro.py"))


def test_psros_weights_solve_rock_paper_scissors_with_a_double_stake():
    margins = np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])
    assert PSRO["equilibrium"](margins) == pytest.approx([1 / 4, 1 / 2, 1 / 4])


@pytest.mark.slow
def test_psro_halves_the_exploitability_of_its_first_member(tmp_path):
    PSRO["main"](tmp_path, iterations=1, steps=40_000, rounds=200, seed=0)
    (group,) = compare(tmp_path / "curves.csv", quiet=True).groups
    first, last = (point.exploitability.mean for point in group.by_moves)
    assert last < first / 2


@pytest.mark.slow
def test_mccfr_counts_the_moves_of_its_traversals():
    pyspiel = pytest.importorskip("pyspiel")
    from benchmarks.equilibrium import Mccfr

    solver = Mccfr(pyspiel.load_game("python_shkobba_endgame"))
    solver.iteration()
    # Each seat's traversal plays at least one line of six moves, and then its other choices.
    assert 12 < solver.moves < 200
