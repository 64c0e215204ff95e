"""The kernel cache, tried on a two-file package in fresh processes."""

import errno
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from numba import config, njit

from shkobba_env.engine.compiler import compiled, kernel

ROOT = Path(__file__).parents[3]

CALLEE = """\
from shkobba_env.engine.compiler import compiled

@compiled
def bonus():
    return {}
"""
CALLER = """\
from {}.callee import bonus
from shkobba_env.engine.compiler import kernel

@kernel
def score(points):
    return points + bonus()
"""
RUN = "from shkobba_toy.caller import score; print(score(1), len(score.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    package = tmp_path / "shkobba_toy"
    package.mkdir()
    (package / "callee.py").write_text(CALLEE.format(10))
    (package / "caller.py").write_text(CALLER.format(package.name))
    return package


def run(toy):
    """The kernel's result, and whether it came from the cache."""
    home = str(toy.parent / "home")
    variables = {key: text for key, text in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    variables |= {"HOME": home, "XDG_CACHE_HOME": home, "PYTHONDONTWRITEBYTECODE": "1"}
    output = subprocess.check_output([sys.executable, "-c", RUN], cwd=toy.parent, env=variables)
    result, hits = map(int, output.split())
    return result, hits > 0


def make_unwritable(folder):
    """Permissions don't stop root, so a file takes the folder's place."""
    folder.touch()


@pytest.mark.slow
def test_the_cache_notices_an_edit_in_an_imported_file(toy):
    assert [run(toy), run(toy)] == [(11, False), (11, True)]
    (machine_code,) = toy.glob("__pycache__/*.nbc")
    stale = machine_code.read_bytes()

    (toy / "callee.py").write_text(CALLEE.format(20))
    assert run(toy) == (21, False)

    # As after a kill between the writing of the index and that of the code.
    machine_code.write_bytes(stale)
    assert run(toy) == (21, False)


@pytest.mark.slow
def test_kernels_are_cached_in_the_users_folder_if_the_install_is_read_only(toy):
    make_unwritable(toy / "__pycache__")
    assert [run(toy), run(toy)] == [(11, False), (11, True)]


@pytest.mark.slow
def test_kernels_work_where_nothing_can_be_written(toy):
    make_unwritable(toy / "__pycache__")
    make_unwritable(toy.parent / "home")
    assert run(toy) == (11, False)


def test_calling_an_inner_function_from_python_is_an_error_and_no_crash():
    inner = compiled(lambda: 1)
    outer = njit(lambda: inner())
    for _ in ("before it is compiled", "and after"):
        with pytest.raises(TypeError, match="mark it @kernel"):
            inner()
        assert outer() == 1


def test_a_function_is_compiled_once_for_every_width_of_integer_and_every_constant():
    double = compiled(lambda number: 2 * number)
    assert njit(lambda small: double(small) + double(3) + double(small + 1))(np.int8(100)) == 408
    assert len(double.signatures) == 1


def triple(number):
    return 3 * number


@pytest.fixture
def cached(tmp_path, monkeypatch):
    """Makes a kernel anew, as another process would, and says whether the cache had its code."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))

    def from_the_cache():
        made = kernel(triple)
        assert made(2) == 6
        return bool(made.stats.cache_hits)

    assert not from_the_cache()
    return from_the_cache


def with_a_bit_flipped(data):
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize(
    ("kind", "damage"),
    [
        *product(["nbi", "nbc"], [lambda _: b"", lambda data: data[:-40], lambda _: b"rubbish"]),
        ("nbc", with_a_bit_flipped),
    ],
)
def test_a_damaged_file_is_compiled_again_and_replaced(cached, tmp_path, kind, damage):
    (file,) = tmp_path.rglob(f"*.{kind}")
    file.write_bytes(damage(file.read_bytes()))
    assert [cached(), cached()] == [False, True]


def test_code_that_was_built_ahead_is_used_by_one_who_cannot_write_there(cached, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    assert cached()


def test_a_full_disk_only_costs_time(cached, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    next(tmp_path.rglob("*.nbi")).unlink()
    monkeypatch.setattr(os, "replace", full)
    assert [cached(), cached()] == [False, False]
