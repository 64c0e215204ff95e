"""Every test here runs once for each release in tests/data/releases."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

RELEASES = sorted((Path(__file__).parents[1] / "data" / "releases").iterdir())


@pytest.fixture(params=[folder.name for folder in RELEASES], ids="release {}".format)
def release_number(request):
    return request.param


@pytest.fixture
def release(release_number, tmp_path, monkeypatch):
    """A copy of what the release wrote, which is also the current folder."""
    folder = shutil.copytree(RELEASES[0].with_name(release_number), tmp_path / "release")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def recorded(release):
    return lambda name: json.loads((release / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def released_views(release):
    return json.loads(gzip.decompress((release / "views.json.gz").read_bytes()))
