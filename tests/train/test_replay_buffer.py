import numpy as np
import pytest

from shkobba_agents.candidates import Candidates, starts_of
from shkobba_agents.models.inputs import Inputs
from shkobba_env import ShkobbaError
from shkobba_train.distributed.process_group import ProcessGroup
from shkobba_train.updates.replay_buffer import ReplayBuffer

RANDOM = np.random.default_rng(0)


def add(buffer, *sizes, mark=0):
    """Every number in a turn is that turn's count of moves, plus the mark."""
    rows = np.repeat(sizes, sizes)
    candidates = Candidates(starts_of(np.array(sizes)), rows)
    turns = Inputs(candidates, {"observations": np.array(sizes) + mark}, {})
    buffer.add(turns, RANDOM, returns=rows + mark)


def test_the_replay_buffer_keeps_only_the_latest_turns_and_each_whole():
    first, buffer = ReplayBuffer(3, ProcessGroup()), ReplayBuffer(3, ProcessGroup())
    add(first, 1, 2, 3)
    buffer.load_state_dict(first.state_dict())
    add(buffer, 4)
    assert buffer.turns.candidates.sizes.tolist() == [2, 3, 4]
    candidates, by_turn, by_move = buffer.sample(20, RANDOM)
    assert by_turn["observations"].tolist() == candidates.sizes.tolist()
    assert by_move["returns"].tolist() == candidates.sizes[candidates.turns].tolist()


def test_a_reservoir_keeps_as_much_of_the_first_turns_as_of_the_last():
    buffer = ReplayBuffer(1000, ProcessGroup(), reservoir=True)
    for mark in range(10):
        add(buffer, *[1] * 500, mark=mark)
    kept = np.bincount(buffer.turns.by_move["returns"] - 1)
    assert kept.sum() == 1000
    assert kept == pytest.approx([100] * 10, abs=30)


def test_a_mistake_with_a_buffer_is_explained():
    buffer = ReplayBuffer(3, ProcessGroup())
    with pytest.raises(ShkobbaError, match="is empty"):
        buffer.sample(1, RANDOM)
    turns = Inputs(Candidates(np.array([0, 2]), np.zeros(2)), {}, {})
    with pytest.raises(ShkobbaError, match='"returns" must have an entry for each of the 2 rows'):
        buffer.add(turns, RANDOM, returns=np.zeros(1))
