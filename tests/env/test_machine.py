import os
import resource
import sys

import pytest

from shkobba_env import ShkobbaError, machine
from shkobba_env.machine import check_memory


def test_work_that_fits_once_may_not_fit_in_many_processes():
    check_memory("this", 1e8)
    with pytest.raises(ShkobbaError, match=r"this needs about 100,000\.0 GB.* Use fewer\."):
        check_memory("this", 1e8, processes=10**6, advice="Use fewer.")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_limit_on_the_process_counts_with_what_it_already_holds(monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (10**9, 10**9))
    with pytest.raises(ShkobbaError, match=r"needs about 1\.0 GB"):
        check_memory("this", 0.99e9)


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def set_up(memberships, files):
        for name, text in {"self": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)

    monkeypatch.setattr(machine, "_MEMBERSHIPS", tmp_path / "self")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    return set_up


@pytest.mark.parametrize(
    ("memberships", "files", "cores"),
    [
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/a/b\n", {"a/cpu.max": "400000 100000", "a/b/cpu.max": "max 100000"}, 4),
        ("1:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (
            "3:cpu,cpuacct:/docker/abc\n",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            1,
        ),
    ],
)
def test_a_cpu_quota_limits_the_cores(cgroups, memberships, files, cores):
    cgroups(memberships, files)
    assert len(machine.usable_cores()) == cores


@pytest.mark.parametrize(
    ("memberships", "limit"),
    [
        ("0::/system.slice/job_7/step_0\n", "system.slice/job_7/memory.max"),
        ("4:memory:/slurm/job_7/step_0\n1:cpu:/\n", "memory/slurm/job_7/memory.limit_in_bytes"),
    ],
)
def test_a_job_has_only_its_share_of_the_memory(cgroups, memberships, limit):
    cgroups(memberships, {limit: "500000000\n"})
    with pytest.raises(ShkobbaError, match=r"at most 0\.5 GB"):
        check_memory("this", 3e8, processes=2)
