"""Runs under torchrun, on two hosts that are network namespaces of this machine."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from select import select

import psutil
import pytest
from command_line import shkobba
from tiny_runs import TIMEOUT, final_state, overrides, saved_steps, tiny, wait_for

from shkobba_train import train

HOST = Path(__file__).with_name("host.py")
ADDRESSES = ("10.231.0.1", "10.231.0.2")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ("RANK=1 WORLD_SIZE=2", "not MASTER_ADDR and MASTER_PORT"),
        ("RANK=0 WORLD_SIZE=2 MASTER_ADDR=localhost", "not MASTER_PORT"),
        ("RANK=2 WORLD_SIZE=2 MASTER_ADDR=localhost MASTER_PORT=0", "RANK must be .* 0 to 1"),
        ("RANK=0 WORLD_SIZE=2 MASTER_ADDR=localhost MASTER_PORT=x", "MASTER_PORT must be"),
    ],
)
def test_half_a_launchers_variables_are_refused_by_name(variables, message, tmp_path, monkeypatch):
    for variable in variables.split():
        monkeypatch.setenv(*variable.split("="))
    with pytest.raises(ValueError, match=message):
        train(tiny(), tmp_path / "run")
    assert shkobba("train", "quickstart", "--out", tmp_path / "run").status == 2
    assert not (tmp_path / "run").exists()


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True)


class Host:
    """A folder and a name of its own. As on stock Debian, that name is 127.0.1.1 to itself."""

    def __init__(self, rank, namespace, folder):
        self.rank, self.folder = rank, folder / f"host{rank}"
        self.folder.mkdir()
        names = f"127.0.0.1 localhost\n127.0.1.1 host{rank}\n{ADDRESSES[1 - rank]} host{1 - rank}\n"
        (self.folder / "hosts").write_text(names)
        setup = f'hostname host{rank} && mount --bind hosts /etc/hosts && exec "$@" 2>errors'
        inside = ["ip", "netns", "exec", namespace, "unshare", "--uts", "--mount"]
        self.process = subprocess.Popen(
            [*inside, "sh", "-c", setup, "sh", sys.executable, HOST],
            cwd=self.folder,
            env={key: value for key, value in os.environ.items() if key != "GLOO_SOCKET_IFNAME"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )

    def launch(self, port, restarts, arguments):
        launcher = f"--nnodes 2 --node-rank {self.rank} --master-addr host0 --master-port {port}"
        line = f"{launcher} --max-restarts {restarts} -- {arguments}"
        print(line, file=self.process.stdin, flush=True)

    def output(self):
        """What the launch printed, once it has ended."""
        return "".join(iter(lambda: self.process.stdout.readline() or "ended\n", "ended\n"))

    def is_busy(self):
        return not select([self.process.stdout], [], [], 0)[0]

    def errors(self):
        return (self.folder / "errors").read_text()

    def worker(self):
        [_, worker] = psutil.Process(self.process.pid).children(recursive=True)
        return worker

    def close(self):
        with suppress(psutil.NoSuchProcess):
            for process in psutil.Process(self.process.pid).children(recursive=True):
                process.kill()
        self.process.kill()
        self.process.communicate(timeout=TIMEOUT)


@pytest.fixture
def hosts(tmp_path):
    names = [f"shkobba-test-{os.getpid()}-{rank}" for rank in range(2)]
    with ExitStack() as stack:
        try:
            for name in names:
                ip(f"netns add {name}")
                stack.callback(ip, f"netns delete {name}")
            ip(f"link add wire netns {names[0]} type veth peer name w netns {names[1]}")
            for name, address, wire in zip(names, ADDRESSES, ("wire", "w"), strict=True):
                ip(f"-n {name} address add {address}/24 dev {wire}")
                for link in (wire, "lo"):
                    ip(f"-n {name} link set {link} up")
            ip(f"netns exec {names[0]} unshare --uts --mount true")
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("needs iproute2, and the right to make network namespaces")
        both = [Host(rank, name, tmp_path) for rank, name in enumerate(names)]
        for host in both:
            stack.callback(host.close)
        yield both


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("unshare"), reason="needs Linux")
def test_two_hosts_recover_from_a_kill_stop_and_resume_as_two_local_workers_train(
    hosts, tmp_path, monkeypatch
):
    first, second = hosts
    changes = {"steps": 30_000, "checkpoints.seconds": 0, "evaluation.every": 10_000}
    folder = first.folder / "runs" / "quickstart"
    train(tiny(changes | {"workers": 2}), tmp_path / "local")

    def wait_for_progress():
        before = saved_steps(folder)
        wait_for(lambda: saved_steps(folder) > before, first.is_busy)

    for host in hosts:
        host.launch(29500, 1, shlex.join(["train", "quickstart", *overrides(changes)]))
    wait_for_progress()
    threads = [os.sched_getscheduler(thread.id) for thread in second.worker().threads()]
    assert (threads[0], os.SCHED_BATCH in threads) == (os.SCHED_OTHER, True)  # Only gloo's.
    second.worker().kill()
    wait_for(lambda: "Resuming runs/quickstart" in first.errors(), first.is_busy)
    wait_for_progress()
    second.worker().send_signal(signal.SIGTERM)
    assert [host.output() for host in hosts] == ["", ""]

    *_, stopped = [line for line in first.errors().splitlines() if "To go on: " in line]
    assert stopped.startswith(f"Stopped and saved at {saved_steps(folder):,} moves")
    for host in hosts:
        host.launch(29501, 0, stopped.partition("To go on: shkobba ")[2])
    assert ["Margin" in host.output() for host in hosts] == [True, False]
    assert [path.name for path in folder.parent.iterdir()] == ["quickstart"]
    assert not (second.folder / "runs").exists()
    assert final_state(folder) == final_state(tmp_path / "local")
