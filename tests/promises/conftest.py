"""Every test here runs once for each release in tests/data/releases."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[1] / "data" / "releases").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: f"release {folder.name}")
def release(request, tmp_path, monkeypatch):
    """A copy of what the release wrote, which is also the current folder."""
    folder = shutil.copytree(request.param, tmp_path / "release")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def recorded(release):
    return lambda name: json.loads((release / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def released_views(release):
    return json.loads(gzip.decompress((release / "views.json.gz").read_bytes()))
