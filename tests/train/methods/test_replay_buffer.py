import numpy as np

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Inputs
from shkobba_train.methods.expert_iteration import ReplayBuffer, from_arrays, to_arrays


def turns(*sizes):
    """Every number in a turn is that turn's count of moves."""
    rows = np.repeat(sizes, sizes)
    candidates = Candidates(starts_of(np.array(sizes)), rows)
    return Inputs(candidates, {"observations": np.array(sizes)}, {"returns": rows})


def test_the_replay_buffer_keeps_only_the_latest_turns_and_each_whole():
    buffer = ReplayBuffer(capacity=3)
    buffer.extend([turns(1, 2), turns(3)])
    buffer.extend([from_arrays(to_arrays(turns(4)))])
    assert buffer.turns.candidates.sizes.tolist() == [2, 3, 4]
    candidates, by_turn, by_move = buffer.sample(20, np.random.default_rng(0))
    assert by_turn["observations"].tolist() == candidates.sizes.tolist()
    assert by_move["returns"].tolist() == candidates.sizes[candidates.turns].tolist()
