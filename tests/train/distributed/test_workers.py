"""Several workers on one machine."""

import signal
import sys

import pytest
import torch
from tiny_runs import ENDLESS, LEAGUE, final_state, saved_steps, stopped_at, tiny, training

from shkobba_train import train
from shkobba_train.distributed import workers

pytestmark = [
    pytest.mark.slow,  # Each follower imports torch.
    pytest.mark.skipif(sys.platform != "linux", reason="these tests fork"),
]

TWO = {"workers": 2}


def test_three_workers_add_up_and_exchange_more_than_fits_their_slots():
    def numbers(rank):
        return torch.arange(600_000.0).view(1000, -1).T * (rank + 1)

    def work(group):
        total = group.add_up(numbers(group.rank))
        parts = group.exchange(bytes([group.rank]) * (1_500_000 * group.rank))
        is_right = torch.equal(total, 6 * numbers(0)) and parts == [
            b"",
            b"\1" * 1_500_000,
            b"\2" * 3_000_000,
        ]
        return group.totals({"right": is_right}), group.highest(10 * group.rank)

    with workers.local_group(3, work) as group:
        assert work(group) == ({"right": 3}, 20)


@pytest.mark.parametrize("method", ["ppo", "search"])
def test_two_workers_resume_bit_for_bit(method, tmp_path):
    config = tiny(LEAGUE | TWO | {"method": method, "steps": 4000})
    train(config, tmp_path / "whole")
    assert stopped_at(2000, config, tmp_path / "broken").steps < config.steps
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")


def test_workers_open_no_port_and_stop_together_whichever_is_hit(tmp_path):
    train(tiny(ENDLESS | {"steps": 1}), tmp_path)

    def ending_after(victim, number):
        before = saved_steps(tmp_path)
        with training(tmp_path, ENDLESS | TWO | {"checkpoints.seconds": 0}) as leader:
            leader.until(lambda: saved_steps(tmp_path) > before)
            [follower] = [each for each in leader.children() if "spawn_main" in str(each.cmdline())]
            assert leader.net_connections() == follower.net_connections() == []
            {"leader": leader, "follower": follower}[victim].send_signal(number)
            return leader.ending()

    status, said = ending_after("follower", signal.SIGKILL)
    assert status == 1
    assert "another worker has died of SIGKILL" in said.splitlines()[-1]
    status, said = ending_after("leader", signal.SIGKILL)
    assert (status, "Traceback" in said) == (-signal.SIGKILL, False)
    for victim, number in [("leader", signal.SIGINT), ("follower", signal.SIGTERM)]:
        status, said = ending_after(victim, number)
        assert status == 128 + number
        assert f"saved at {saved_steps(tmp_path):,} moves" in said

    steps = saved_steps(tmp_path) + 1000
    assert train(tiny(ENDLESS | {"steps": steps}), tmp_path, resume=True).steps >= steps


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_a_follower_that_runs_out_of_memory_gets_one_line_and_loses_nothing(library, tmp_path):
    (reward := tmp_path / "greedy_reward.py").write_text(
        f"""import itertools, multiprocessing, {library}
calls = itertools.count()
def reward(results):
    if multiprocessing.parent_process() and next(calls) > 3:
        {library}.empty(2**50)
    return results["points"].astype("float32")
"""
    )
    folder = tmp_path / "run"
    with training(folder, TWO | ENDLESS | {"play.reward": f"{reward}:reward"}) as process:
        process.until_it_says("moves/s")
        status, said = process.ending()
    [line] = [line for line in said.splitlines() if "moves/s" not in line]
    assert (status, "ran out of memory" in line) == (1, True)
    assert f"Saved at {saved_steps(folder):,} moves" in line
