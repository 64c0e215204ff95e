"""A test that takes `release` runs in a copy of what that release stored: by default, for each."""

import gzip
import json
import shutil

import pytest
from promises.releases import RELEASES


@pytest.fixture(params=RELEASES, ids="release {}".format)
def number(request):
    return request.param


@pytest.fixture
def release(number, tmp_path, monkeypatch):
    """The copy, which is also the current folder."""
    folder = shutil.copytree(RELEASES[number], tmp_path / "release")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def recorded(release):
    return lambda name: json.loads((release / f"{name}.json").read_text("utf-8"))


@pytest.fixture
def released_views(release):
    return json.loads(gzip.decompress((release / "views.json.gz").read_bytes()))
