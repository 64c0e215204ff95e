"""Runs in processes of their own: workers, launchers and signals."""

import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from ipaddress import ip_address

import psutil
import pytest
from command_line import SHKOBBA
from tiny_runs import LEAGUE, checkpoints, final_state, logged, overrides, stopped_at, tiny

from shkobba_agents.models.weights import read_weights
from shkobba_train import train
from shkobba_train.distributed.workers import assembled

pytestmark = pytest.mark.slow

ENDLESS = {"steps": 10**9, "checkpoints.seconds": 0, "evaluation.every": 10**9}
TIMEOUT = 300  # seconds; a first start may have to compile


@contextmanager
def running(*command):
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def training(folder, changes):
    return running(
        *SHKOBBA, "train", "quickstart", *overrides(changes), "--out", folder, "--resume"
    )


def wait_for(condition, process):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.0005)


def saved_steps(folder):
    return max((int(path.stem[5:]) for path in checkpoints(folder)), default=0)


def test_sigkill_at_any_moment_loses_only_the_work_since_the_last_checkpoint(tmp_path):
    changes = LEAGUE | {"steps": 100_000, "checkpoints.seconds": 0}
    whole, killed, chance = tmp_path / "whole", tmp_path / "killed", random.Random(0)
    train(tiny(changes), whole)
    for during_a_save in (False, True, False):
        before = saved_steps(killed)
        with training(killed, changes) as process:
            wait_for(lambda before=before: saved_steps(killed) > before, process)
            if during_a_save:
                wait_for(lambda: any(killed.glob("checkpoints/*.partial")), process)
            else:
                time.sleep(chance.uniform(0, 0.1))
        assert process.returncode == -signal.SIGKILL
        read_weights(checkpoints(killed)[-1])
    train(tiny(changes), killed, resume=True)
    assert final_state(killed) == final_state(whole)
    assert logged(killed)["charts/SPS"] == logged(whole)["charts/SPS"]


def test_workers_stay_on_loopback_and_stop_together_whichever_is_hit(tmp_path):
    for victim, number in [("follower", "SIGKILL"), ("leader", "SIGKILL"), ("leader", "SIGINT")]:
        before = saved_steps(tmp_path)
        with training(tmp_path, ENDLESS | {"workers": 2}) as process:
            wait_for(lambda before=before: saved_steps(tmp_path) > before, process)
            leader = psutil.Process(process.pid)
            [follower] = leader.children()
            addresses = [c.laddr.ip for each in (leader, follower) for c in each.net_connections()]
            assert addresses
            assert all(ip_address(address).is_loopback for address in addresses)

            {"leader": leader, "follower": follower}[victim].send_signal(getattr(signal, number))
            _, errors = process.communicate(timeout=60)  # The follower holds the pipe too.
        assert "Traceback" not in errors
        if victim == "follower":
            assert (process.returncode, "another worker has died" in errors) == (1, True)
        if number == "SIGINT":
            assert process.returncode == 130
            assert f"saved at {saved_steps(tmp_path):,} moves" in errors

    steps = saved_steps(tmp_path) + 1000
    assert (
        train(tiny(ENDLESS | {"steps": steps, "workers": 1}), tmp_path, resume=True).steps >= steps
    )


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's scheduling policies")
def test_only_the_threads_that_exchange_gradients_wait_their_turn():
    def threads():
        return {thread.id for thread in psutil.Process().threads()}

    before, policy = threads(), os.sched_getscheduler(0)
    with assembled(2):
        assert {os.sched_getscheduler(each) for each in threads() - before} == {os.SCHED_BATCH}
        assert os.sched_getscheduler(0) == policy


@pytest.mark.parametrize("method", ["ppo", "search"])
def test_two_workers_resume_bit_for_bit(method, tmp_path):
    config = tiny(LEAGUE | {"workers": 2, "method": method})
    train(config, tmp_path / "whole")
    assert stopped_at(2000, config, tmp_path / "broken").steps < config.steps
    train(config, tmp_path / "broken", resume=True)
    assert final_state(tmp_path / "broken") == final_state(tmp_path / "whole")


def test_two_torchrun_launchers_train_as_two_local_workers_do(tmp_path, monkeypatch):
    train(tiny({"workers": 2}), tmp_path / "local")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")

    def host(rank):
        return running(
            *(sys.executable, "-m", "torch.distributed.run", "--nnodes=2", f"--node-rank={rank}"),
            *("--master-addr=127.0.0.1", f"--master-port={port}", "--local-addr=127.0.0.1"),
            *("-m", "shkobba_app", "train", "quickstart", *overrides()),
            *("--out", tmp_path / f"host-{rank}"),
        )

    with host(0) as first, host(1) as second:
        outputs = [each.communicate(timeout=TIMEOUT) for each in (first, second)]
    assert (first.returncode, second.returncode) == (0, 0), outputs
    assert ["Margin" in out for out, _ in outputs] == [True, False]
    assert not (tmp_path / "host-1").exists()
    assert final_state(tmp_path / "host-0") == final_state(tmp_path / "local")
