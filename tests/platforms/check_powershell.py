"""Commands reach a program through PowerShell as they are meant. `make test-windows` runs this."""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from shkobba_env.system.shell import quoted

ROOT = Path(__file__).parents[2]
WALKTHROUGHS = sorted(ROOT.glob("docs/walkthroughs/*.md"))
PROGRAMS = ("shkobba", "python", "node", "npm", "pip", "cd")


def as_received(lines, tmp_path):
    """The words that each line, typed into PowerShell, gives to a program."""
    (echo := tmp_path / "echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    typed = "".join(f"& '{sys.executable}' '{echo}' {line}\n" for line in lines)
    (script := tmp_path / "typed.ps1").write_text(typed, encoding="utf-8")
    printed = subprocess.check_output(["pwsh", "-NoProfile", "-File", script], text=True)
    return list(map(json.loads, printed.splitlines()))


@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_a_walkthroughs_commands_mean_the_same_as_in_bash(page, tmp_path):
    blocks = re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text("utf-8"))
    lines = [line for block in blocks for line in block.splitlines() if line.strip()]
    meant = [shlex.split(line, comments=True) for line in lines]
    assert {words[0] for words in meant} <= {*PROGRAMS}
    assert as_received(lines, tmp_path) == meant != []


def test_a_printed_command_can_be_pasted(tmp_path):
    words = ["hard:a=1,b=2", "Ali's R&D", 'cmd:python "my bot.py"', "$HOME `a` “b”", "@a", "(a);#"]
    assert as_received([quoted(*words, windows=True)], tmp_path) == [words]
