import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing
from itertools import islice, repeat

import pytest
from parallel_workers import Sleeper, Survivor

from shkobba_env import ShkobbaError
from shkobba_eval.parallel import Pool, imap


def test_one_worker_is_this_process():
    assert list(imap(Sleeper(), [0, 0], 1)) == [(0, os.getpid())] * 2


@pytest.mark.slow
def test_outcomes_come_in_order_or_as_they_finish_and_a_death_can_cost_only_its_job():
    with closing(Pool(Survivor(), 2)) as pool:
        first = list(pool.imap([0.3, 0, 0.01]))
        assert [job for job, _ in first] == [0.3, 0, 0.01]
        second = list(pool.imap([1, 0], ordered=False))
        assert [job for job, _ in second] == [0, 1]
        assert len({process for _, process in first + second} - {os.getpid()}) == 2
        assert list(pool.imap(["die", "die", 0]))[:2] == [("die", 7)] * 2
        with pytest.raises(ShkobbaError, match="a mistake"):
            list(pool.imap(["fail"]))
    assert not multiprocessing.active_children()


@pytest.mark.slow
def test_endless_jobs_are_drawn_as_needed_and_closing_ends_the_processes():
    with closing(imap(Sleeper(), repeat(0), 2)) as outcomes:
        assert len(list(islice(outcomes, 5))) == 5
    assert not multiprocessing.active_children()


@pytest.mark.slow
def test_ctrl_c_while_a_worker_starts_is_not_lost(monkeypatch, capfd):
    start = multiprocessing.context.SpawnProcess.start

    def interrupted(process):
        start(process)
        for each in (process.pid, os.getpid()):
            os.kill(each, signal.SIGINT)

    monkeypatch.setattr(multiprocessing.context.SpawnProcess, "start", interrupted)
    with pytest.raises(KeyboardInterrupt):
        list(imap(Sleeper(), [0, 0], 2))
    assert not multiprocessing.active_children()
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.slow
def test_a_script_needs_no_guard_and_its_classes_reach_the_workers(tmp_path):
    (script := tmp_path / "script.py").write_text("""
import threading
from shkobba_eval.parallel import Worker, imap

class Doubler(Worker):
    def run(self, job):
        return 2 * job

class Stuck(Doubler):
    lock = threading.Lock()

print([outcome for _, outcome in imap(Doubler(), [1, 2, 3], 2)])
try:
    list(imap(Stuck(), [1, 2], 2))
except ValueError as error:
    print(error)
""")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout.startswith("[2, 4, 6]\ncannot send Stuck to a worker process")
    assert not done.stderr


def test_a_pool_on_windows_waits_for_at_most_63_pipes(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert Pool(Sleeper(), 64)._size == 63
