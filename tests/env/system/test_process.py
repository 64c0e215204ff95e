"""Locks, signals, standard output and text."""

import errno
import fcntl
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from shkobba_env import ShkobbaError
from shkobba_env.system import locks
from shkobba_env.system.files import replace_file
from shkobba_env.system.locks import LostFolderError, locked
from shkobba_env.system.shell import quoted
from shkobba_env.system.signals import Abandoned, signals_held
from shkobba_env.system.text import decode


@pytest.mark.parametrize("failure", [None, errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, 524])
def test_a_folder_has_one_holder_with_or_without_flock(tmp_path, monkeypatch, failure):
    def flock(*_):
        raise OSError(failure, os.strerror(failure))

    (tmp_path / ".lock").touch()  # As a host that has flock leaves it.
    if failure:
        monkeypatch.setattr(fcntl, "flock", flock)
        monkeypatch.setattr(locks, "_LEASE_SECONDS", 0.6)
    with locked(tmp_path, "first"), pytest.raises(ShkobbaError, match="second"):  # noqa: SIM117
        with locked(tmp_path, "second"):
            pass
    with locked(tmp_path, "third"):
        pass


def test_a_holder_whose_lease_was_taken_over_writes_nothing_more(tmp_path, monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", flock)
    with locked(tmp_path, "taken"):
        replace_file(tmp_path / "a", b"first")
        (tmp_path / ".lease").unlink()
        (tmp_path / ".lease").write_text("another's claim")
        with pytest.raises(LostFolderError, match="took over"):
            replace_file(tmp_path / "a", b"second")
    assert (tmp_path / "a").read_bytes() == b"first"
    assert (tmp_path / ".lease").read_text() == "another's claim"


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"runs\a:sample=true", r"runs\a:sample=true"),
        ("hard:a=1,b=2", '"hard:a=1,b=2"'),
        ("Ali's R&D", '"Ali\'s R&D"'),
        ('cmd:python "my bot.py"', '"cmd:python ""my bot.py"""'),
        ("My Lab\\", '"My Lab\\\\"'),
        ("Ali's $HOME", "'Ali''s $HOME'"),
        ("", '""'),
    ],
)
def test_a_printed_word_is_quoted_for_windows(word, typed):
    assert quoted(word, windows=True) == typed


def test_a_signal_cuts_the_work_short_waits_for_the_saving_and_is_then_passed_on():
    done = []

    def work():
        with signals_held() as stop:
            with suppress(Abandoned), stop.abandonable():
                signal.raise_signal(signal.SIGINT)
                time.sleep(30)
                done.append("slept")
            signal.raise_signal(signal.SIGINT)
            done.append("saved")

    with pytest.raises(KeyboardInterrupt):
        work()
    assert done == ["saved"]


def test_only_results_reach_standard_output():
    script = (
        "import ctypes, os, sys\n"
        "from shkobba_env.system.output import prints_to_stderr\n"
        "print('before')\n"
        "with prints_to_stderr() as results:\n"
        "    print('python'); print('own', file=sys.__stdout__); os.system('echo child')\n"
        "    ctypes.CDLL(None).puts(b'native'); print('result', file=results)\n"
        "print('after')"
    )
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["before", "result", "after"]
    assert sorted(run.stderr.split()) == ["child", "native", "own", "python"]


def test_text_is_decoded_strictly():
    assert {decode("سامي\n".encode(each)) for each in ("utf-8", "utf-8-sig", "utf-16")} == {
        "سامي\n"
    }
    with pytest.raises(ShkobbaError, match=r"a\.txt is not valid UTF-8"):
        decode("سامي".encode("cp1256"), "a.txt")
