import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from command_line import shkobba

from shkobba_app import compiling

ROOT = Path(__file__).parents[3]
LOADED_KERNELS = """
import gc
from shkobba_app import compiling
from shkobba_eval import parallel
parallel.usable_cores = lambda: [0]
list(compiling.compile_parts())
for each in gc.get_objects():
    if type(each).__name__ == "_Dispatcher" and each.signatures:
        print(each.__name__)
"""


@pytest.mark.slow
def test_no_kernel_is_left_out():
    """In a new process, a kernel that has machine code has been called by one of the parts."""
    called = subprocess.check_output([sys.executable, "-c", LOADED_KERNELS], text=True).split()
    packages = ("shkobba_env", "agents", "eval", "train")
    source = "".join(
        path.read_text("utf-8") for each in packages for path in (ROOT / each).rglob("*.py")
    )
    kernels = Counter(re.findall(r"^@kernel\ndef (\w+)", source, re.MULTILINE))
    assert kernels.total() > 50
    assert kernels - Counter(called) == Counter(), "call these in a part, or mark them @compiled"


def test_a_cache_that_cannot_be_written_is_an_error(monkeypatch):
    monkeypatch.setattr(compiling, "PARTS", {"levels": compiling.levels})
    assert shkobba("compile").out.startswith("Everything is compiled")
    monkeypatch.setattr(compiling.open_rounds, "_cache", None)
    run = shkobba("compile")
    assert (run.status, run.out) == (2, "")
    assert "NUMBA_CACHE_DIR" in run.err
