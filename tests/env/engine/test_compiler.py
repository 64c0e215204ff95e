"""The kernel cache, tried on a two-file package in fresh processes."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba import njit

from shkobba_env.engine.compiler import compiled

ROOT = Path(__file__).parents[3]

CALLEE = """\
from shkobba_toy.compiler import compiled

@compiled
def bonus():
    return {}
"""
CALLER = """\
from shkobba_toy.callee import bonus
from shkobba_toy.compiler import kernel

@kernel
def score(points):
    return points + bonus()
"""
RUN = "from shkobba_toy.caller import score; print(score(1), len(score.stats.cache_hits))"


@pytest.fixture
def toy(tmp_path):
    package = tmp_path / "shkobba_toy"
    package.mkdir()
    (package / "compiler.py").write_bytes((ROOT / "shkobba_env/engine/compiler.py").read_bytes())
    (package / "callee.py").write_text(CALLEE.format(10))
    (package / "caller.py").write_text(CALLER)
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


def test_files_with_compiled_code_import_in_the_form_that_the_cache_follows():
    unwatched = []
    for folder in ("shkobba_env", "agents", "eval", "train", "app"):
        for path in (ROOT / folder).glob("*.py"):
            source = path.read_text(encoding="utf-8")
            if "\n@kernel" not in source and "\n@compiled" not in source:
                continue
            for node in ast.parse(source).body:
                if isinstance(node, ast.Import):
                    missed = any(alias.name.startswith("shkobba_") for alias in node.names)
                elif isinstance(node, ast.ImportFrom):
                    missed = node.level or (
                        node.module[:8] == "shkobba_" and "." not in node.module
                    )
                else:
                    continue
                if missed:
                    unwatched.append(f"{path}:{node.lineno}")
    assert unwatched == []


def test_calling_an_inner_function_from_python_is_an_error_and_no_crash():
    inner = compiled(lambda: 1)
    outer = njit(lambda: inner())
    for _ in ("before it is compiled", "and after"):
        with pytest.raises(TypeError, match="mark it @kernel"):
            inner()
        assert outer() == 1
