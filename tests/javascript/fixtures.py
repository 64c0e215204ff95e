"""One export of `hard` for the whole session, and the programs that run it."""

import os
import shutil
from pathlib import Path

import pytest
from command_line import shkobba
from filelock import FileLock
from javascript.running import CHROMIUM, ROOT, served

from shkobba_agents.export.bundle import Destination, describe
from shkobba_agents.export.contents import contents_of
from shkobba_agents.models.on_observations.onnx_file import read_model


def repackage(earlier, folder, spec="hard", name=None, version=None, **options):
    """An agent's package around an earlier export's graph, which spares converting one."""
    contents, model = contents_of([spec], **options), read_model(earlier / "policy.onnx")
    describe(model, contents)
    return Destination(folder, name, version).write(contents, model)


def require(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """The export's folder. Parallel workers share it.

    When only the JavaScript has changed, SHKOBBA_TEST_EXPORT may name an export whose graph to use.
    """
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder = base / "an app" / "bot"
    with FileLock(base / "export.lock"):
        if not folder.exists() and (earlier := os.environ.get("SHKOBBA_TEST_EXPORT")):
            repackage(Path(earlier), folder)
        if not folder.exists():
            run = shkobba("export", "hard", "--out", folder)
            assert run.status == 0, run.err
            assert "agrees with Python on 2,000 positions" in run.out
            assert "Loading hard" in run.err  # Standard error is no terminal here.
    return folder


@pytest.fixture(scope="session")
def needs_node():
    require(shutil.which("node"), "Node is not installed")
    require((ROOT / "node_modules").exists(), "the Node packages are not installed: run npm ci")


@pytest.fixture(scope="session")
def needs_chromium(needs_node):
    require(CHROMIUM, "Chromium is not on the PATH, and the variable CHROMIUM does not name it")


@pytest.fixture(scope="session")
def table_url(needs_node, exported):
    with served(exported) as url:
        yield url
