"""What a build does with a toolchain other than ours."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def test_make_names_a_python_that_is_too_old_and_leaves_no_environment(tmp_path):
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    old = "import sys; sys.version_info, sys.version = (3, 9), '3.9.6'; exec(sys.argv[-1])"
    (tmp_path / "old.py").write_text(old)
    command = ["make", "quickstart", f"PYTHON={sys.executable} old.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "needs Python 3.11 or later" in done.stderr
    assert "is 3.9.6" in done.stderr
    assert done.returncode
    assert not (tmp_path / ".venv").exists()


@pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler")
@pytest.mark.parametrize(("flag", "mark"), [("-D_WIN32", "dllexport"), ("-U_WIN32", '"default"')])
def test_the_native_header_exports_its_three_functions(flag, mark):
    header = ROOT / "examples/native/shkobba.h"
    command = ["cc", "-E", "-P", flag, "-DSHKOBBA_IMPLEMENTATION", header]
    declared = [
        line
        for line in subprocess.check_output(command, text=True).splitlines()
        if "shkobba_" in line
    ]
    assert [mark in line for line in declared] == [True] * 3
