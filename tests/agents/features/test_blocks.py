import numpy as np
import pytest
from numba import typeof

from shkobba_agents.candidates import Candidates
from shkobba_agents.features import FEATURE_SETS, feature_set
from shkobba_agents.features.blocks import FeatureSet


@pytest.mark.parametrize("version", FEATURE_SETS)
def test_a_single_move_needs_no_kernel_of_its_own(version):
    types = set()
    blocks = [
        block._replace(write=lambda *arguments: types.add(typeof(arguments[-1])))
        for block in feature_set(version).blocks
    ]
    for rows in (0, 1, 5):
        candidates = Candidates(np.array([0, rows]), np.zeros(rows, dtype=np.int64))
        assert len(FeatureSet(blocks).compute(None, None, candidates)) == rows
    assert len(types) == len(blocks)
