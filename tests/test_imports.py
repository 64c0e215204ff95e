"""Imports run one way, and the game needs none of the heavy libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = {
    "shkobba_env": "shkobba_env",
    "agents": "shkobba_agents",
    "eval": "shkobba_eval",
    "train": "shkobba_train",
    "app": "shkobba_app",
}
"""By folder. Each may import those before it."""


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


@pytest.mark.parametrize("folder", list(LAYERS)[:-1])
def test_no_package_imports_a_later_one(folder):
    forbidden = set(list(LAYERS.values())[list(LAYERS).index(folder) + 1 :])
    if folder == "shkobba_env":
        forbidden.add("torch")
    found = {path.name: forbidden & set(imported_by(path)) for path in (ROOT / folder).glob("*.py")}
    assert found
    assert {name: packages for name, packages in found.items() if packages} == {}


@pytest.mark.slow
def test_playing_a_move_does_not_import_torch(tmp_path):
    script = (
        "import sys, gymnasium\n"
        "env = gymnasium.make('shkobba_env:Shkobba-v0')\n"
        "env.reset()\n"
        "env.step(env.action_masks().argmax())\n"
        "print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert "shkobba_env" in modules.split()
    assert not {"torch", "shkobba_agents", "matplotlib"} & set(modules.split())
