import numpy as np

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Inputs, KeptInputs


def batch(*sizes):
    rows = np.repeat(sizes, sizes)
    return Inputs(Candidates(starts_of(np.array(sizes)), rows), {"a": np.array(sizes)}, {"b": rows})


def test_kept_inputs_are_their_batches_joined_and_use_their_room_again():
    kept, taken = KeptInputs(), []
    for batches in ([batch(1), batch(2, 3), batch(4, 1, 5)], [batch(2), batch(3)]):
        for each in batches:
            kept.append(each)
        taken.append(kept.take())
        np.testing.assert_equal(taken[-1], Inputs.joined(batches))
    assert np.shares_memory(*(each.by_move["b"] for each in taken))
