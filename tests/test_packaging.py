"""The package as it is installed from a wheel, away from this checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOLDERS = {
    "shkobba_env": "shkobba_env",
    "agents": "shkobba_agents",
    "js": "shkobba_agents/js",
    "eval": "shkobba_eval",
    "train": "shkobba_train",
    "configs": "shkobba_train/configs",
    "app": "shkobba_app",
}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    source, target = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("installed")
    for folder in FOLDERS:
        shutil.copytree(ROOT / folder, source / folder, ignore=lambda *_: ["__pycache__"])
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    [wheel] = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(target)
    return target


@pytest.mark.slow
def test_the_wheel_holds_every_file_of_the_packages(installed):
    for folder, package in FOLDERS.items():
        for path in (ROOT / folder).rglob("*"):
            if path.is_file() and "__pycache__" not in path.parts:
                assert (installed / package / path.relative_to(ROOT / folder)).is_file()
    assert {each.name for each in installed.iterdir() if not each.suffix} <= {*FOLDERS.values()}


@pytest.mark.slow
def test_the_installed_package_finds_its_configs_and_weights(installed, tmp_path):
    script = (
        "from shkobba_agents.loading.stored import load_networks;"
        "from shkobba_agents.paths import SHIPPED;"
        "from shkobba_train.config.reading import find_config;"
        "load_networks(SHIPPED); print(SHIPPED); print(find_config('quickstart'))"
    )
    environment = os.environ | {"PYTHONPATH": str(installed)}
    paths = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment)
    assert [Path(path).is_relative_to(installed) for path in paths.decode().splitlines()] == [1, 1]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "shkobba_app", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "torch", "pydantic", "shkobba_env"}
    assert all(name in run.stdout for name in ("train", "eval", "export", "play"))
